"""The study of `run --data`."""

from typing import Any


def study_of(name: str, dataset: dict[str, Any]) -> dict[str, Any]:
    """Two quick models, under the three troubles that an old export most often has.

    Typos are put into the test text too, which tells what they do to a model that was trained
    without them.
    """
    return {
        "name": name,
        "datasets": [dataset],
        "models": ["svm", "fasttext"],
        "noise": [
            {"kind": "historical", "levels": [0, 0.25, 0.5]},
            {"kind": "systematic", "levels": [0, 0.1, 0.3]},
            {"kind": "typos", "levels": [0, 0.05, 0.1], "test_levels": [0, 0.05, 0.1]},
        ],
        "folds": 3,
    }
