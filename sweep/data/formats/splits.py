"""The names that datasets give to their splits."""

import re
from collections.abc import Collection
from itertools import takewhile

# The splits that can stand in for "test", with the best first.
HELD_OUT = (
    *("holdout", "heldout", "validation", "valid", "val", "dev", "validation_matched"),
    *("eval", "evaluation"),
)
SPLITS = ("train", "test", *HELD_OUT)

_WORD = re.compile(r"(?i:h[eo]ld[-_ ]?out)|[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_SPLIT_WORD = re.compile(rf"({'|'.join(SPLITS)})(?:ing)?(?:set|data)?")


def splits_in(names: Collection[str]) -> dict[str, str]:
    """Give the split of each name that mentions one: "train" for tickets-training.csv.

    The words with which all the names begin tell none apart, as in train_test_split/test.csv.
    """
    words = {name: [re.sub("[-_ ]", "", x).lower() for x in _WORD.findall(name)] for name in names}
    shared = len([*takewhile(lambda each: len({*each}) == 1, zip(*words.values(), strict=False))])
    found = {
        x: next(filter(None, map(_SPLIT_WORD.fullmatch, words[x][shared:])), None) for x in names
    }
    return {name: split[1] for name, split in found.items() if split}


def are_splits(names: set[str]) -> bool:
    """Whether these folders or keys are a training set and another split."""
    found = {name.lower() for name in names} & {*SPLITS}
    return "train" in found and len(found) > 1
