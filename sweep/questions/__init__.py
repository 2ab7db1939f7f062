"""One folder for each question that a user asks. Start at its `stages.py`."""
