"""What a noise task and a fit do. Nothing here knows whether Ray is running it."""
