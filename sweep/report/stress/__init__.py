"""The wording, tables and page of `stress`."""
