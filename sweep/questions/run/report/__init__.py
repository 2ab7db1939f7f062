"""The report of `run`: its page, sentences, tables and figures."""
