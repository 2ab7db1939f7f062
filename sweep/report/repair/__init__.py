"""The report of `repair`: its page, sentences and files, and the result that Python gets."""
