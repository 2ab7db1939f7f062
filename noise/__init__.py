"""Calibrated, reproducible noise for texts and their labels."""

from noise.api import apply, corrupt, prepare

__all__ = ["apply", "corrupt", "prepare"]
