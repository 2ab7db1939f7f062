"""What to noise, shard by shard: a study's sets, or a user's file."""
