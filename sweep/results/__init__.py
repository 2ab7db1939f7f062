"""Stored scores, read back as outcomes, a table and statistics."""
