"""`results.csv`, the figures and `report.html`."""
