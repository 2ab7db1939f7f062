"""Labels as labelling tools export them: lists, several people's answers, and skipped items."""
