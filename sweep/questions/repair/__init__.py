"""`repair`: better labels and a better model, from a few checked rows."""
