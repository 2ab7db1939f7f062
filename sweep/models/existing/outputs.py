"""Reading labels from whatever a model returns."""

import math
from collections.abc import Iterable, Mapping
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

_LABEL_NAMES = ("label", "predicted", "prediction", "predictions", "class")


class NotALabel(ValueError):
    """The model has answered, in a form from which no label can be read."""


def labels_in(output: Any, texts: int) -> list[str]:
    """Give a label for each text, from any of the shapes that `docs/stress.md` lists.

    Raises `NotALabel` for anything else, since a guess could give a wrong accuracy.
    """
    results = _rows(_plain(output), texts)
    if len(results) != texts:
        raise NotALabel(
            f"it must take a list of texts and give a label for each, and gave {len(results):,} "
            f"for {texts:,} texts"
        )
    if texts > 2 and all(map(_may_be_ranked_labels, results)):
        raise NotALabel(
            f"it gave {results[0]!r:.80}, which could be scores or several labels. Give one label "
            "for each text, or scores as floats"
        )
    if _has_column_of_labels(results):
        raise NotALabel(
            f"it gave {results[0]!r:.80}, where whole numbers stand beside scores. Give the labels "
            'alone, or call them "label"'
        )
    return [label_of(each) for each in results]


def label_of(result: Any) -> str:
    """Read one text's result. Of several classes with scores, the highest counts."""
    result = _plain(result)
    if scores := _scores_in(result):
        return label_of(max(scores, key=lambda pair: pair[1])[0])
    match result:
        case str() | int():
            return str(result)
        case float() if result.is_integer():
            return str(int(result))
        case [only]:
            return label_of(only)
        case [str() as label, float()]:
            return label
        case dict() if name := _label_name(result):
            return label_of(result[name])
    raise NotALabel(f"it must give one label for each text, and gave {result!r:.80}")


def _rows(output: Any, texts: int) -> list[Any]:
    """Give what the model says of each text, where it may have given columns."""
    if isinstance(output, dict):
        if name := _label_name(output):
            return _rows(output[name], texts)
        if all(isinstance(x, list) and len(x) == texts for x in output.values()):
            rows = zip(*output.values(), strict=True)
            return [x[0] if len(x) == 1 else dict(zip(output, x, strict=True)) for x in rows]
        raise NotALabel(f'its results have no "label", only {", ".join(map(str, output)):.200}')
    if not isinstance(output, list):
        return [output]
    # fastText gives the labels and then their scores, and `torch.max` gives the scores first.
    if len(output) == 2 and all(isinstance(x, list) and len(x) == texts for x in output):
        for labels, scores in (output, output[::-1]):
            if _are_floats(scores) and not any(map(_are_floats, labels)):
                pairs = zip(labels, scores, strict=True)
                return [{"labels": a, "scores": b} if isinstance(a, list) else a for a, b in pairs]
    return output


def _scores_in(result: Any) -> list[tuple[Any, Any]]:
    """Give each class with its score, or nothing if the result is not made of scores."""
    match result:
        case {"labels": list(labels), "scores": list(scores)} if len(labels) == len(scores):
            pairs = list(zip(labels, scores, strict=True))
        case dict() if len(result) > 1 and not (_label_name(result) or "score" in result):
            pairs = list(result.items())
        case [int(), float()]:  # which may be a label and its score
            return []
        case [{"score": _}, *_] if all(isinstance(x, dict) for x in result):
            pairs = [(each, each.get("score")) for each in result]
        case [[str() | int(), float()], *_] if all(map(_is_pair, result)):
            pairs = result
        case [_, _, *_]:
            pairs = list(enumerate(result))
        case _:
            return []
    return pairs if all(isinstance(x, Real) and not math.isnan(x) for _, x in pairs) else []


def _may_be_ranked_labels(result: Any) -> bool:
    is_whole = isinstance(result, list) and all(type(each) is int for each in result)
    return is_whole and len({*result}) == len(result) > 1 and max(result) > 1


def _has_column_of_labels(results: list[Any]) -> bool:
    """Whether what looks like scores holds class numbers or ids, as `[[1.0, 0.9], [0.0, 0.8]]`."""
    try:
        table = np.array([[score for _, score in _scores_in(x)] for x in results], float)
    except ValueError:  # each text has its own number of scores
        return False
    if len(table) < 3 or np.allclose(table.sum(1), 1, atol=0.01):  # probabilities can reach 1
        return False
    is_whole, varies = table % 1 == 0, np.ptp(table, 0) > 0
    return bool((is_whole.all(0) & varies).any() and (~is_whole.any(0) & varies).any())


def _is_pair(value: Any) -> bool:
    return isinstance(value, list) and len(value) == 2


def _are_floats(value: Any) -> bool:
    return all(map(_are_floats, value)) if isinstance(value, list) else isinstance(value, float)


def _label_name(result: dict[Any, Any]) -> str | None:
    return next((name for name in _LABEL_NAMES if name in result), None)


def _plain(value: Any) -> Any:
    """Turn frames, arrays and tensors into dicts and lists."""
    if isinstance(value, str | int):
        return value
    if isinstance(value, Mapping | pd.DataFrame):
        return {name: _plain(each) for name, each in value.items()}
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, Iterable) and not isinstance(value, str | bytes | Mapping | set):
        return [_plain(each) for each in value]
    return value
