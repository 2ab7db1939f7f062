"""The store: everything that a study has computed, by the hash of all that it depends on."""
