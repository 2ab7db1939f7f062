"""Which random sample a file gets, and which one a person's checked rows belong to.

A sample whose answers were copied into the data would show no wrong label. So each seed has many
independent orders of the rows, called draws. A file gets the usual one, as it did in the first
release. But if it may have been corrected, its labels choose another.
"""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
import pandas as pd

from sweep.checking.answers import USUAL_DRAW, Answers, as_series
from sweep.checking.labelled_file import LabelledFile
from sweep.errors import BadInput

_DRAWS = 10_000  # few enough to search, and corrected data seldom meets its old one
_BY_CHANCE = 1e-4 / _DRAWS
_FEWEST_WRONG = 0.02  # below this share, answers seem to have been copied into the labels


def draw_for(data: LabelledFile, earlier: Answers | None) -> int:
    """Give the draw for this file. `earlier` is what the output folder holds, if anything."""
    if earlier:
        return earlier.draw if earlier.data == data.corpus.train.key else _draw_by_labels(data)
    return _draw_by_labels(data) if _looks_corrected(data) else USUAL_DRAW


def _looks_corrected(data: LabelledFile) -> bool:
    """Whether it has the name of a file that we write, or lies in an audit's or repair's folder."""
    beside = (data.path.with_name(name) for name in ("audit.json", "answers.json"))
    return data.path.name.startswith(("cleaned", "repaired")) or any(map(Path.exists, beside))


def _draw_by_labels(data: LabelledFile) -> int:
    return 1 + int(data.corpus.train.key, 16) % _DRAWS


def with_sample_of(
    checked: Mapping[int, str], name: str, answers: Answers, data: LabelledFile, notes: list[str]
) -> Answers:
    """Make sure that the rows of the file `name` are a random sample, and take on its draw.

    A folder with no checked rows also accepts a sample that was drawn for other labels.
    """
    rows = pd.Index(list(checked), dtype=int)
    draw = answers.draw if answers.checked else _draw_of(rows, answers, data)
    if draw not in (answers.draw, _draw_by_labels(data)):
        _refuse_if_copied(as_series(checked), name, data)
        notes.append(
            f"the sample in {name} was drawn for other labels. If its "
            "answers were copied into the data, the figures are too good: check a new sample"
        )
    elif draw == USUAL_DRAW and _agree(as_series(checked), data):
        notes.append(
            f"almost every answer in {name} agrees with its label. If you copied an earlier "
            "sample's answers into the data, the figures are too good: give another --seed"
        )
    return answers.model_copy(update={"draw": draw})


def _draw_of(rows: pd.Index, answers: Answers, data: LabelledFile) -> int:
    """Find the draw that begins with these rows, or else give the folder's own."""

    def reach(draw: int) -> int:
        return int(np.flatnonzero(data.order(answers.seed, draw).isin(rows)).max(initial=0)) + 1

    def is_beyond_chance(draw: int) -> bool:
        taken = np.arange(len(rows))
        return bool(np.prod((reach(draw) - taken) / (len(data.audited_rows) - taken)) < _BY_CHANCE)

    if not rows.isin(data.audited_rows).all() or is_beyond_chance(answers.draw):
        return answers.draw
    ids = rows.to_numpy()
    best = min(range(_DRAWS + 1), key=lambda x: data.draws(answers.seed, x).uniform(ids).max())
    if is_beyond_chance(best):
        return best
    # These rows are too few to tell by. A folder that has no sample yet takes the better fit.
    return answers.draw if answers.sample else min(answers.draw, USUAL_DRAW, key=reach)


def _agree(checked: pd.Series, data: LabelledFile) -> bool:
    return bool((data.labels.reindex(checked.index) != checked).mean() < _FEWEST_WRONG)


def _refuse_if_copied(checked: pd.Series, name: str, data: LabelledFile) -> None:
    if _agree(checked, data):
        wrong = data.labels[checked.index] != checked
        raise BadInput(
            f"The labels of {data.name} agree with {(~wrong).sum():,} of the {len(wrong):,} "
            f"answers in {name}, whose sample was drawn for other labels. The answers may have "
            "been copied into the data, and would then hide its wrong labels. Leave out --checked "
            "to get a new sample, and check that."
        )
