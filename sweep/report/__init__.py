"""The reports. `study`, `audit`, `repair` and `stress` each have a folder, and share the rest.

`templates/` has the HTML of each page, and the styles that they all use.
"""
