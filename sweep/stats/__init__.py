"""Intervals and tests, each written once. They know nothing of studies."""
