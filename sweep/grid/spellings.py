"""A parameter such as `clip_norm` enters a key as 0 by default, and as 0.0 when it is given.

Both spellings are one model, and stores hold results under either. So a cell takes the spelling
under which the store has its scores, and the resolved `study.yaml` computes nothing again.
"""

from dataclasses import fields, replace
from itertools import product
from typing import Any


def spellings_of(model: Any) -> list[Any]:
    """Give the model as it is, and then under each other spelling of its whole-number defaults."""
    choices = {
        field.name: (value, float(value) if type(value) is int else field.default)
        for field in fields(model)
        if field.type is float
        and type(field.default) is int
        and (value := getattr(model, field.name)) == field.default
    }
    _, *others = (dict(zip(choices, each, strict=True)) for each in product(*choices.values()))
    return [model, *(replace(model, **values) for values in others)]
