"""A study's cells, their keys, and the work that the store still lacks."""
