"""All that imports Ray. Enter `sweep.privacy.private()` before importing a module from here."""
