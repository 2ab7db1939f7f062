"""Models that users already have: finding one, keying it, loading it, and matching its classes."""
