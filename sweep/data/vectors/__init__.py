"""Word vectors on their way into the store, from a file or from a corpus, and out again."""
