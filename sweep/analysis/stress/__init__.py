"""What the cells of `stress` show. The wording is in `sweep.report.stress`."""
