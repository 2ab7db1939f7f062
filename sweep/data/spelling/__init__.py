"""Offline spell-checking of a dataset, before any noise."""
