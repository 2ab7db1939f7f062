"""The output folder, and the saved models and spreadsheets that are written into it."""
