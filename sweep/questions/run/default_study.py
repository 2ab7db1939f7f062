"""The study of `run --data`."""

from typing import Any


def study_of(name: str, dataset: dict[str, Any]) -> dict[str, Any]:
    """Give a study of two quick models under three kinds of noise that old exports often have.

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
