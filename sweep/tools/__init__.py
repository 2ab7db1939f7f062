"""The commands that answer no question: `inject`, `predict`, `report` and `sync`."""
