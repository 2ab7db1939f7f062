"""Public corpora and word vectors, by name."""
