"""Inside, every label is a string. A result's tables give them back in the data's own type."""

from contextlib import suppress
from typing import Any

import pandas as pd
from pandas.api.types import infer_dtype

from sweep.checking.class_names import class_meant


def in_own_type(labels: pd.Series, own: pd.Series) -> pd.Series:
    """Give `labels` with the values and the type of `own`, which is the user's column of labels.

    The type widens where it must: to a nullable one for missing labels, by categories for new
    classes, and to objects for a word among numbers.
    """
    if isinstance(own.dtype, pd.CategoricalDtype):
        values = in_own_type(labels, own.cat.categories.to_series()).astype(object)
        new = pd.Index(values.dropna().unique()).difference(own.cat.categories)
        return values.astype(own[:0].cat.add_categories(new.tolist()).dtype)
    kind = infer_dtype(own.dropna())
    if kind == "string":
        return labels.astype(own.dtype)
    if own.dropna()[:1].map(pd.api.types.is_list_like).any():
        return labels
    known = {str(value): value for value in own.dropna().unique().tolist()}
    meant = {label: _own_value(label, known, kind) for label in labels.dropna().unique()}
    values = pd.Series([meant.get(label) for label in labels], labels.index, dtype=object)
    for dtype in (own.dtype, own[:0].convert_dtypes().dtype):
        with suppress(TypeError, ValueError, OverflowError):
            typed = values.astype(dtype)
            if typed.dropna().tolist() == values.dropna().tolist():
                return typed
    return values


def _own_value(label: str, known: dict[str, Any], kind: str) -> Any:
    """A class that no row has is a number, if the other classes are numbers."""
    if name := class_meant(label, list(known)):
        return known[name]
    with suppress(KeyError, ValueError):
        return {"integer": int, "floating": float}[kind](label)
    return label
