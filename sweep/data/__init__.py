"""Getting texts and labels in: the catalogue, file formats, the split, spelling and vectors."""
