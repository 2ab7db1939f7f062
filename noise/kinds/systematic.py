"""Label noise that depends on the words of the text, so that a model can learn it."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from noise.buffers import Offsets, frozen
from noise.content import Bags, bags_of
from noise.context import Context
from noise.draws import Draws
from noise.kernels import njit
from noise.kinds.flip import Relabel
from noise.operation import ORIGINAL_TEXT

Floats = NDArray[np.float64]

_NOTICED = 0.5  # of the keywords
_TIE_BREAK = 1e-9


@dataclass(frozen=True)
class Systematic(Relabel):
    """The share p of labels that a hasty labeller, who goes by keywords, would get wrong first.

    The labeller notices a seeded half of the common words, and leans towards some classes, in a
    seeded order. The lean grows until p of the labels are wrong. Texts with the same words get the
    same wrong label, so a model can learn the habit.
    """

    kind = "systematic"
    version = 1
    rate = "misjudged"
    uses_content = True

    def errors(
        self, table: pa.Table, classes: Offsets, level: float, draws: Draws, context: Context
    ) -> tuple[NDArray[np.bool_], Offsets]:
        content = context.content
        assert content
        noticed = draws.branch("words").uniform(content.keywords) < _NOTICED
        weights = content.profiles * noticed[:, None]
        favour = draws.branch("classes").ranks(len(context.classes)) / len(context.classes)

        def ranked(bags: Bags, own: Offsets, ids: Offsets, lean: float) -> tuple[Floats, Offsets]:
            places, others = _rank_rows(bags, frozen(own, np.int64), weights, favour, lean)
            return places + _TIE_BREAK * draws.uniform(ids), others

        sampled, _ = ranked(content.bags, content.classes, content.ids, 0.0)
        limit = np.append(np.sort(sampled), np.inf)[round(level * len(sampled))]
        bags = bags_of(table[ORIGINAL_TEXT], content.keywords)
        places, others = ranked(bags, classes, table["id"].to_numpy(), np.tan(min(limit, 1.57)))
        return places < limit, others


@njit(cache=True, nogil=True)
def _rank_rows(
    bags: Bags, classes: Offsets, weights: Floats, favour: Floats, lean: float
) -> tuple[Floats, Offsets]:
    """Give each row's place in the order in which rows go wrong, and its wrong class.

    The labeller scores a class by its keywords, plus `lean` times the class's `favour`. A row's
    place is the arctangent of the lean at which a more favoured class overtakes its own. No class
    overtakes the most favoured one, so its rows come after all others, the least typical first.
    """
    places, others = np.empty(len(classes)), np.empty(len(classes), np.int64)
    scores = np.empty(len(favour))
    for row, own in enumerate(classes):
        words = bags.words[bags.bounds[row] : bags.bounds[row + 1]]
        scores[:] = 0
        for word in words:
            for each in range(len(scores)):
                scores[each] += weights[word, each]
        scores /= np.sqrt(max(len(words), 1))
        rivals = np.flatnonzero(favour > favour[own])
        if len(rivals):
            leans = (scores[own] - scores[rivals]) / (favour[rivals] - favour[own])
            places[row] = np.arctan(leans.min())
            others[row] = rivals[np.argmax(scores[rivals] + lean * favour[rivals])]
        else:
            rivals = np.flatnonzero(favour < favour[own])
            others[row] = rivals[np.argmax(scores[rivals])]
            places[row] = np.pi + np.arctan(scores[own] - scores[others[row]])
    return places, others
