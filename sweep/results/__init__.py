"""The scores of a plan, as they are read back from the store."""
