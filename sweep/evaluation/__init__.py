"""What a trial does: fit, predict and store. Nothing here knows of Ray."""
