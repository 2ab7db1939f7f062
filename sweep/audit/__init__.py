"""`audit`: how good a model really is, when all of its labels are dirty."""
