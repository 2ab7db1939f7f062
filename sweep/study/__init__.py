"""The study file: its schema, and reading it."""
