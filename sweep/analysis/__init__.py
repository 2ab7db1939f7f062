"""Stored scores, turned into a table, statistics and findings. Nothing here draws or writes."""
