"""From a study's dataset entry to a training set and a test set in the store."""
