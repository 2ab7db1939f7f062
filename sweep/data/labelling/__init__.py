"""Labels from several sources, and as labelling tools export them."""
