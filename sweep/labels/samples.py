"""Which random sample a file gets, and which one a person's checked rows belong to.

A sample whose answers were copied into the data would show no wrong label. So each seed has many
independent orders of the rows, called draws, and the labels choose among them. Corrected data then
gets a sample of its own, wherever it is saved and however it was corrected.
"""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from sweep.errors import BadInput
from sweep.labels.answers import FIRST_RELEASES_DRAW, Answers, as_series
from sweep.labels.labelled_file import LabelledFile

_DRAWS = 10_000  # few enough to search, and corrected data seldom meets its old one
_BY_CHANCE = 1e-4 / _DRAWS
_FEWEST_WRONG = 0.02  # below this share, answers seem to have been copied into the labels


def draw_for(data: LabelledFile) -> int:
    """Give the draw that these texts and labels choose. It is never that of the first release."""
    return 1 + int(data.corpus.train.key, 16) % _DRAWS


def with_sample_of(
    checked: Mapping[int, str], name: str, answers: Answers, data: LabelledFile, notes: list[str]
) -> Answers:
    """Make sure that the rows of the file `name` are a random sample, and take on its draw.

    A folder with no checked rows also accepts a sample that was drawn for other labels.
    """
    rows = pd.Index(list(checked), dtype=int)
    draw = answers.draw if answers.checked else _draw_of(rows, answers, data)
    if draw not in (answers.draw, draw_for(data)):
        _refuse_if_copied(as_series(checked), name, draw, data)
        notes.append(
            f"the sample in {name} was drawn for other labels or by an earlier version. If its "
            "answers were copied into the data, the figures are too good: check a new sample"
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
    return answers.draw if answers.sample else min(answers.draw, FIRST_RELEASES_DRAW, key=reach)


def _refuse_if_copied(checked: pd.Series, name: str, draw: int, data: LabelledFile) -> None:
    """The first release drew one sample for any labels, so there agreement alone shows nothing."""
    wrong = data.labels[checked.index] != checked
    may_be_corrected = draw != FIRST_RELEASES_DRAW or data.path.with_name("audit.json").exists()
    if may_be_corrected and wrong.mean() < _FEWEST_WRONG:
        raise BadInput(
            f"The labels of {data.name} agree with {(~wrong).sum():,} of the {len(wrong):,} "
            f"answers in {name}, whose sample was drawn for other labels. The answers may have "
            "been copied into the data, and would then hide its wrong labels. Leave out --checked "
            "to get a new sample, and check that."
        )
