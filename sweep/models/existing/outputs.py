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
    """Accept labels, a table or dicts with a `label`, or a matrix of scores for classes 0, 1, ...

    Of several dicts for one text, the one with the highest `score` counts.
    Raises `ValueError` for anything else, since a guess could give a wrong accuracy.
    """
    if isinstance(output, pd.DataFrame):
        output = output.iloc[:, 0] if output.shape[1] == 1 else output.to_dict("records")
    elif isinstance(output, Mapping):
        output = _labelled(output)
    if hasattr(output, "tolist"):
        output = output.tolist()
    is_many = isinstance(output, Iterable) and not isinstance(output, str | bytes)
    results = list(output) if is_many else [output]
    if len(results) != texts:
        raise ValueError(
            f"it must take a list of texts and give a label for each, and gave {len(results):,} "
            f"for {texts:,} texts"
        )
    return [label_of(each) for each in results]


def label_of(result: Any) -> str:
    if isinstance(result, Mapping):
        result = _labelled(result)
    if hasattr(result, "tolist"):
        result = result.tolist()
    if isinstance(result, list | tuple):
        if len(result) == 1:
            return label_of(result[0])
        if result and all(isinstance(x, float) and not np.isnan(x) for x in result):
            return str(np.argmax(result))
        if result and all(map(_has_score, result)):
            return label_of(max(result, key=lambda each: each["score"]))
    elif isinstance(result, str | int):
        return str(result)
    elif isinstance(result, float) and result.is_integer():
        return str(int(result))
    raise NotALabel(f"it must give one label for each text, and gave {result!r:.80}")


def _has_score(result: Any) -> bool:
    score = result.get("score") if isinstance(result, Mapping) else None
    return isinstance(score, Real) and not math.isnan(score)


def _labelled(result: Mapping[Any, Any]) -> Any:
    for name in _LABEL_NAMES:
        if name in result:
            return result[name]
    raise NotALabel(f'its results have no "label", only {", ".join(map(str, result)):.200}')
