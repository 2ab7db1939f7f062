"""The report of `repair`: its page, its sentences, and the result that Python gets."""
