"""Models that noisesweep saves, and existing models that users bring."""
