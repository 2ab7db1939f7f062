"""The names that datasets give to their splits."""

import re

VALIDATION = ("validation", "valid", "val", "dev", "validation_matched")
SPLITS = ("train", "test", *VALIDATION)

_IN_A_NAME = re.compile(rf"(?:^|[^a-z])({'|'.join(SPLITS)})(?:ing)?(?:$|[^a-z])", re.I)


def split_in(name: str) -> str | None:
    """Give the split that a file's name mentions: "train" for tickets-training.csv."""
    found = _IN_A_NAME.search(name)
    return found[1] if found else None


def are_splits(names: set[str]) -> bool:
    """Whether these folders or keys are a training set and another split."""
    found = {name.lower() for name in names} & {*SPLITS}
    return "train" in found and len(found) > 1
