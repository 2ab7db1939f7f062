"""What each command prints when it is done. These modules import the heavy libraries."""
