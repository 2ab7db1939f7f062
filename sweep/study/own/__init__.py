"""Users' own classifiers and noise kinds, named as `module:name`."""
