"""The report of `audit`: its page, its sentences, and the result that Python gets."""
