"""Word and sentence vectors: reading or computing them, and keeping them in the store."""
