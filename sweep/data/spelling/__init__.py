"""Offline spell-checking: of a dataset before any noise, or as a remedy after it."""
