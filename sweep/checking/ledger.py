"""What `answers.json` holds: every row that a folder has seen, its samples, and every answer.

A row is known by its text. Copies of one text are told apart by the user's id, and else by their
labels. Each known row keeps its place in `Ledger.texts` for good, and all else refers to that
place. So rows may come, go, move and change their labels, and no answer lands on another text.

Nothing can compute answers again, so they are kept beside the report and not in the store.
"""

import secrets
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pydantic import Field

from noise.draws import Draws
from sweep.checking.labelled_file import LabelledFile
from sweep.store.records import Record

UNSEEN = -1
_NUMBERINGS_KEPT = 20  # a still older form is matched by its texts and ids alone
_ODD, _OTHER_ODD = 0x2545F4914F6CDD1D, 0x5851F42D4C957F2D
_WHOLE_NUMBER = r"^0*(\d+?)(?:[.,]0+)?$"


class Answer(Record):
    """One label that a person gave. An answer is never changed or removed."""

    row: int  # a known row
    label: str
    label_map: dict[str, str] = {}  # under which `label` is spelt
    sample: int | None = None  # the sample that asked for it, or None for a chosen row
    file: str = ""
    checker: str = ""  # by default the file. Empty if unknown
    time: int = 0  # in milliseconds: when it was given, if the file says so, or else handed in
    settles: bool = False  # it overrules the row's earlier answers


class Sample(Record):
    """A random order of the known rows. The sample is the first `size` of them that the data has.

    The order is that of a salted hash of each row's number, and the salt comes from the texts and
    labels that the sample was drawn for. So data into which answers were copied gets an independent
    sample in a new folder. In the same folder the order stays, and new rows fall into it at random.
    """

    seed: int
    salt: str
    drawn_for: str  # the key of those texts and labels
    size: int = 0
    reach: float = 0  # the highest lot that was ever asked for
    # By known row: a number that does not depend on the file's order, and the label when the
    # sample first saw the row. No answer of this sample can have been copied into that label.
    numbers: list[int] = []
    labels: list[str] = []
    relabelled: dict[int, str] = {}  # since then, up to the last round that showed no copying
    votes: dict[int, dict[str, str]] = {}  # by source, when the sample first asked for the row

    def lots(self, known: NDArray[np.int64]) -> NDArray[np.float64]:
        """Give the numbers by which these known rows are put in order."""
        numbers = np.array(self.numbers)[known]
        return np.where(numbers == UNSEEN, np.inf, Draws(self.seed, self.salt).uniform(numbers))

    def has_asked(self, known: NDArray[np.int64]) -> bool:
        """Whether all these rows are of the sample, or have been."""
        return bool((self.lots(known) <= self.reach).all())

    def with_rows(self, rows: pd.DataFrame, count: int) -> Self:
        """Number those `rows` that are new to the sample. The folder knows `count` rows.

        An edited row keeps its number and its first label, so it is asked again.
        """
        numbers, labels = np.full(count, UNSEEN), np.full(count, "", object)
        numbers[: len(self.numbers)], labels[: len(self.labels)] = self.numbers, self.labels
        edited = rows[rows["was"] != UNSEEN]
        for each in (numbers, labels):
            each[edited["known"]] = each[edited["was"]]
        own = pd.Series(numbers[rows["known"]], rows["known"])
        new = rows[((own == UNSEEN) | own.sort_index().duplicated()[own.index]).to_numpy()]
        numbers[new["known"]] = numbers.max() + 1 + np.arange(len(new))
        labels[new["known"]] = new["label"]
        return self.model_copy(update={"numbers": numbers.tolist(), "labels": labels.tolist()})


class Ledger(Record):
    """A folder's `answers.json`. It only grows."""

    name: str = Field(default_factory=lambda: secrets.token_hex(8))  # for a browser's storage
    seed: int = 0  # of the last round
    new_classes: tuple[str, ...] = ()
    answers: list[Answer] = []  # in the order in which they came
    samples: list[Sample] = []
    offered: list[int] = []  # the known rows that next.html has ever asked for
    # By known row: its text's hash, its first id, and its last label before any label map.
    texts: list[int] = []
    ids: list[str] = []
    labels: list[str] = []
    other_labels: dict[int, list[str]] = {}  # that an older suspects.csv may show for a row
    listed: dict[int, dict[float, str]] = {}  # for those rows, the label beside each score there
    numberings: list[list[int]] = []  # the known rows of each version of the file, the latest last

    def rows(self) -> pd.DataFrame:
        """Give `text`, `id` and `label` by known row."""
        table = pd.DataFrame({"text": self.texts, "id": self.ids, "label": self.labels})
        return table.astype({"text": "int64", "id": "str", "label": "str"})

    def labels_shown(self, row: int, score: float) -> list[str]:
        """Give the labels that a row may have had in a suspects.csv that gave it this score."""
        if label := self.listed.get(row, {}).get(score):
            return [label]
        return [self.labels[row], *self.other_labels.get(row, ())]

    def with_data(self, data: LabelledFile) -> tuple[Self, pd.DataFrame]:
        """Recognise the file's rows, and add the new ones.

        The table has each row's `text`, `id`, `label`, its `known` row, and what it `was` before an
        edit. It is sorted by content, so the file's order changes nothing that follows from it.
        """
        ids = "" if data.own_ids is None else plain_ids(data.own_ids)
        columns = {"text": data.identities, "id": ids, "label": data.unmapped_labels.fillna("")}
        rows = pd.DataFrame(columns).sort_values(["text", "label", "id"], kind="stable")
        before = self.rows()
        known = matched(rows, before)
        known[known == UNSEEN] = len(before) + np.arange((known == UNSEEN).sum())
        now = rows.set_axis(known.to_numpy())
        after = now.combine_first(before[["id", "label"]])
        after["id"] = before["id"].replace("", None).combine_first(after["id"])

        others = {row: list(labels) for row, labels in self.other_labels.items()}
        mapped = data.labels[rows.index].set_axis(now.index).dropna()
        for shown in (before["label"], mapped):
            for row, label in shown[shown != after["label"][shown.index]].items():
                others[row] = list(dict.fromkeys([*others.get(row, ()), label]))

        numbering = known.sort_index().tolist()
        older = [each for each in self.numberings if each != numbering[: len(each)]]
        rows = rows.assign(known=known, was=_before_edits(rows, known, before))
        update = {
            "texts": [*self.texts, *now["text"][now.index >= len(before)].tolist()],
            "ids": after["id"].tolist(),
            "labels": after["label"].tolist(),
            "other_labels": others,
            "numberings": [*older, numbering][-_NUMBERINGS_KEPT:],
            "samples": [sample.with_rows(rows, len(after)) for sample in self.samples],
        }
        return self.model_copy(update=update), rows

    def with_sample(self, number: int, sample: Sample) -> Self:
        """Replace a sample, or add one after the last."""
        samples = [*self.samples[:number], sample, *self.samples[number + 1 :]]
        return self.model_copy(update={"samples": samples})


def matched(rows: pd.DataFrame, known: pd.DataFrame) -> pd.Series:
    """Pair each of `rows` with another of the `known` rows that has its text, or with `UNSEEN`.

    Among copies, those that also agree in their id or their label are paired first, and the rest in
    the order of the two tables.
    """
    both = pd.concat([rows, known])
    texts = both["text"].to_numpy()
    # Each key is one number, in which overflow does no harm.
    ids, labels = (
        pd.factorize(both[x])[0] * odd for x, odd in (("id", _ODD), ("label", _OTHER_ODD))
    )
    partners = np.full(len(both), UNSEEN)
    for keys in (texts + ids + labels, texts + ids, texts + labels, texts):
        ours, theirs = np.split(
            free := np.flatnonzero(partners == UNSEEN), [(free < len(rows)).sum()]
        )
        _, left, right = np.intersect1d(
            _distinct(keys[ours]), _distinct(keys[theirs]), return_indices=True
        )
        partners[ours[left]], partners[theirs[right]] = theirs[right], ours[left]
    found = partners[: len(rows)]
    return pd.Series(np.where(found == UNSEEN, UNSEEN, both.index[found]), rows.index)


def _before_edits(rows: pd.DataFrame, known: pd.Series, before: pd.DataFrame) -> pd.Series:
    """Give, for a new text with the id and the label of a row that is gone, that row.

    Else give `UNSEEN`, as also if most rows have such an id: it then only counts an export's rows.
    """
    gone = before["id"][~before.index.isin(known)].drop_duplicates(keep="last")
    was = rows["id"][known >= len(before)].map(pd.Series(gone.index, gone)).dropna().astype(int)
    are_edits = 2 * len(was) < len(rows) and rows["id"].is_unique
    was = was[(rows["label"][was.index] == before["label"][was].to_numpy()) & are_edits]
    return was.reindex(rows.index, fill_value=UNSEEN)


def _distinct(keys: NDArray[np.int64]) -> NDArray[np.int64]:
    """Add to each key how often it has come before."""
    return keys + np.asarray(pd.Series(keys).groupby(keys, sort=False).cumcount())


def plain_ids(ids: pd.Series) -> pd.Series:
    """Spell ids so that a spreadsheet changes none: 007, 7 and 7.0 are one."""
    plain = ids.fillna("").str.strip().str.removeprefix("'")
    return plain.str.replace(_WHOLE_NUMBER, r"\1", regex=True)
