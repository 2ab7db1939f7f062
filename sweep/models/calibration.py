"""What a checked sample says about a model's scores: how likely a label is, and when to trust it.

Routing takes the texts of the highest scores. How many may be taken at a given precision is found
by fixed-sequence testing ("Learn then Test", Angelopoulos et al. 2021): exact binomial tests on
more and more of the sample's rows, up to the first that fails. The order of the tests does not
depend on the answers, so they need no correction for their number.
"""

import math

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from scipy.special import bdtrin, betainc

from noise.forms import composed
from sweep.store.records import Record
from sweep.wording import counted

CONFIDENCE = 0.95
PRECISIONS = (0.99, 0.95, 0.9, 0.8)  # which a report names

# The other half is for the saved model, which differs from the folds' and was picked on these rows.
_RISK = (1 - CONFIDENCE) / 2
_FIRST_TEST = 0.25  # of the sample. On fewer rows, one miss would end the sequence.
_MORE_ROWS = (20, 50, 100, 200, 300, 500, 1000, 2000)


class Calibration(Record):
    """The sample's rows, each scored by a fit that has not seen it, the highest score first."""

    scores: tuple[float, ...]
    right: tuple[bool, ...]  # a row that the person skipped counts as wrong
    probabilities: tuple[float, ...]  # that a label of this score is right
    worth: float = 1  # of a row. It is less than 1 if rows are copies of each other.
    skipped: int = 0
    letters: str = ""  # of the file that the sample stands for, as `letters_of` gives them

    @property
    def best_promise(self) -> float:
        """The highest of `PRECISIONS` at which any text is routed, or 0."""
        return next((each for each in PRECISIONS if self.least_score(each) < math.inf), 0)

    def is_foreign(self, texts: pa.ChunkedArray) -> NDArray[np.bool_]:
        """Mark the texts whose letters, counted in bytes, are mostly not in the file."""
        if not self.letters:
            return np.zeros(len(texts), bool)
        texts = pc.utf8_lower(texts.fill_null(""))
        known, every = (
            pc.binary_length(pc.replace_substring_regex(texts, others, "")).to_numpy()
            for others in (f"[^{self.letters}]+", r"\PL+")
        )
        return np.asarray(known < every / 2)

    def probability(self, scores: NDArray[np.floating]) -> NDArray[np.float64]:
        """Give the chance that the labels with these scores are right."""
        return np.asarray(np.interp(scores, self.scores[::-1], self.probabilities[::-1]))

    def least_score(self, precision: float) -> float:
        """Give the score from which labels are promised to have this precision, or infinity."""
        scores, wrong, least = np.array(self.scores), ~np.array(self.right), math.inf
        for rows, _ in self._tests(len(scores), precision):
            taken = scores >= scores[rows - 1]  # with all that tie
            misses, hits = (self.worth * (taken & each).sum() for each in (wrong, ~wrong))
            if not hits or betainc(hits, misses + 1, precision) > _RISK:
                break
            least = -math.inf if taken.all() else scores[rows - 1]
        return float(least)

    def more_rows(self, precision: float) -> int | None:
        """Give how many more rows would pass the first test, if they are as often right as these.

        None says that no likely number would: even the surest labels are too often wrong.
        """
        size = len(self.right)
        for more in _MORE_ROWS:
            rows, misses = self._tests(size + more, precision)[0]
            surest = self.right[: math.ceil(rows * size / (size + more))]
            if rows * surest.count(False) / len(surest) <= misses:
                return more
        return None

    def _tests(self, size: int, precision: float) -> list[tuple[int, int]]:
        """Give the fewest rows that pass with each number of misses, and at last all rows."""
        misses = np.arange(size)[: math.ceil(size * (1 - precision))]
        rows = np.ceil(bdtrin(misses * self.worth, _RISK, 1 - precision) / self.worth)
        used = (rows >= _FIRST_TEST * size) & (rows < size)
        tests = zip(rows[used].astype(int).tolist(), misses[used].tolist(), strict=True)
        return [*tests, (size, int((rows <= size).sum()) - 1)]


def letters_of(texts: pa.ChunkedArray) -> str:
    """Give the letters that these texts use, in lower case and in order."""
    some = pc.utf8_lower(composed(texts[:: len(texts) // 20_000 + 1].drop_null())).to_pylist()
    return "".join(sorted(filter(str.isalpha, set("".join(some)))))


def on_no_promise(precision: float, more_rows: int | None, skipped: int) -> str:
    """Say why no text can be routed at this precision."""
    if skipped:
        return (
            f"The checked sample cannot promise {100 * precision:g}% precision. It has "
            f"{counted(skipped, 'row')} with no answer, and such rows count as wrong until you "
            "check them."
        )
    if more_rows is None:
        return (
            f"The checked sample cannot promise {100 * precision:g}% precision, since even the "
            "surest quarter of the model's labels is not clearly that good there."
        )
    return (
        f"The checked sample is too small to promise {100 * precision:g}% precision. About "
        f"{more_rows:,} more rows (--sample) would do, if the model is as often right on them."
    )
