"""The study of `run --data`."""

from typing import Any


def study_of(name: str, dataset: dict[str, Any]) -> dict[str, Any]:
    """Two quick models, under the three troubles that an old export most often has."""
    return {
        "name": name,
        "datasets": [dataset],
        "models": ["svm", "fasttext"],
        "noise": [
            {"kind": "historical", "levels": [0, 0.25, 0.5]},
            {"kind": "systematic", "levels": [0, 0.1, 0.3]},
            {"kind": "typos", "levels": [0, 0.05, 0.1]},
        ],
        "folds": 3,
    }
