"""Users' own classifiers, noise and remedies: named as `module:name`, or given as objects."""
