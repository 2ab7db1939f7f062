"""One file for each thing that a user asks. A command chooses cells and reads findings."""
