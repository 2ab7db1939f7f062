"""The report of `stress`: its page, sentences and tables, and the result that Python gets."""
