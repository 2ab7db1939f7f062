"""The stages that all questions share, from a plan to its results."""
