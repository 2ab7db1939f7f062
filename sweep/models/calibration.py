"""What a checked sample says about a model's scores: how likely a label is, and when to trust it.

Routing takes the texts of the highest scores. How many may be taken at a given precision is found
by fixed-sequence testing ("Learn then Test", Angelopoulos et al. 2021): exact binomial tests on
more and more of the sample's rows, up to the first that fails. The order of the tests does not
depend on the answers, so they need no correction for their number. Nor does naming the
highest precision that passes: each first test is on nearly the same rows, so together they act as
one confidence bound.
"""

import math
from typing import Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from scipy.special import bdtrin, betainc

from noise.forms import composed
from sweep.store.records import Record
from sweep.wording import counted

CONFIDENCE = 0.95
PRECISIONS = (0.99, 0.95, 0.9, 0.8)  # which a report names, beside the highest that it can promise

# The other half is for the saved model, which differs from the folds' and was picked on these rows.
_RISK = (1 - CONFIDENCE) / 2
_FIRST_TEST = 0.25  # of the sample. On fewer rows, one miss would end the sequence.
_MORE_ROWS = (20, 50, 100, 200, 300, 500, 1000, 2000, 5000, 10_000)
_MARKED_FALL = 0.1  # of all texts

Obstacle = Literal["open rows", "too low", "too close", "small sample", "small file"]


class Route(Record):
    """The share of texts that `predict --precision` routes, and why if that is none."""

    precision: float
    share: float
    obstacle: Obstacle | None = None
    more_rows: int | None = None  # that a small sample lacks, if they are as often right as its own


class Fall(Record):
    """The shares of texts that an earlier model and a later one route at one precision."""

    precision: float
    before: float
    after: float


class Calibration(Record):
    """The sample's rows, each scored by a fit that has not seen it, the highest score first."""

    scores: tuple[float, ...]
    right: tuple[bool, ...]  # a row that the person skipped counts as wrong
    probabilities: tuple[float, ...]  # that a label of this score is right
    worth: float = 1  # of a row. It is less than 1 if rows are copies of each other.
    skipped: int = 0
    rows_left: int | None = None  # of the file, outside the sample
    letters: str = ""  # of the file that the sample stands for, as `letters_of` gives them

    @property
    def best_promise(self) -> float | None:
        """The highest precision in whole percent, from 50, at which any text is routed."""
        precisions = (percent / 100 for percent in range(99, 49, -1))
        return next((each for each in precisions if self.least_score(each) < math.inf), None)

    @property
    def promises(self) -> tuple[Route, ...]:
        """The routes that a report names, the highest precision first."""
        precisions = filter(None, {*PRECISIONS, self.best_promise})
        return tuple(map(self.route, sorted(precisions, reverse=True)))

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

    def route(self, precision: float) -> Route:
        """Give the share of texts that is routed at this precision, or what stands in the way."""
        scores, size = np.array(self.scores), len(self.scores)
        if share := np.mean(scores >= self.least_score(precision)):
            return Route(precision=precision, share=share)
        surest = np.array(self.right)[scores >= scores[int(_FIRST_TEST * size)]]
        misses, hits = (self.worth * each.sum() for each in (~surest, surest))
        obstacle: Obstacle
        more_rows = None
        if self.skipped:
            obstacle = "open rows"
        elif misses and betainc(misses, hits + 1, 1 - precision) < _RISK:
            obstacle = "too low"
        elif surest.mean() <= precision:
            obstacle = "too close"
        elif more_rows := self._more_rows(precision, 1 - surest.mean()):
            obstacle = "small sample"
        else:
            obstacle = "small file"
        return Route(precision=precision, share=0, obstacle=obstacle, more_rows=more_rows)

    def fall_to(self, later: "Calibration | None") -> Fall | None:
        """Find the promise of which a later model loses most, if it loses all or a marked share."""
        falls = [
            Fall(precision=x.precision, before=x.share, after=after)
            for x in self.promises
            for after in [later.route(x.precision).share if later else 0]
            if x.share - after >= _MARKED_FALL or x.share > after == 0
        ]
        return max(falls, key=lambda each: each.before - each.after, default=None)

    def _more_rows(self, precision: float, missed: float) -> int | None:
        """Give how many more of the file's rows would pass the first test, at this miss rate."""
        size = len(self.scores)
        faultless = math.ceil(math.log(_RISK, precision) / self.worth) - size
        for more in sorted((faultless, *_MORE_ROWS)):
            if (
                max(faultless, 1)
                <= more
                <= (math.inf if self.rows_left is None else self.rows_left)
            ):
                rows, misses = self._tests(size + more, precision)[0]
                if rows * missed <= misses:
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


def on_no_promise(route: Route, skipped: int) -> str:
    """Say why no text can be routed at this precision."""
    more = counted(route.more_rows or 0, "more row")
    reasons = {
        "open rows": (
            f"It has {counted(skipped, 'row')} with no answer, and such rows count as wrong until "
            "you check them."
        ),
        "too low": "Even the model's surest labels are clearly less often right than that.",
        "too close": (
            "The model's surest labels fall short of it there, but that may be chance, so it "
            "cannot tell whether more rows would do."
        ),
        "small sample": f"About {more} (--sample) would do, if they are as often right.",
        "small file": "That would take more rows than you can check in this file.",
    }
    said = f"The checked sample cannot promise {100 * route.precision:g}% precision."
    return f"{said} {reasons[route.obstacle]}" if route.obstacle else said
