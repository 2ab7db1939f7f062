"""What a folder's answers say about the data as it is now, by the data's own rows."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TypeAlias

import numpy as np
import pandas as pd

from sweep.checking.class_names import NO_CLASS
from sweep.checking.copied_votes import JudgedVotes
from sweep.checking.copying import JudgedLabels
from sweep.checking.estimates import Agreement
from sweep.checking.labelled_file import LabelledFile
from sweep.checking.ledger import UNSEEN, Answer, Ledger, Sample
from sweep.stats.intervals import share
from sweep.store.identity import key_of_labels
from sweep.store.keys import key_of

Question: TypeAlias = tuple[int | None, int]
"""A sample's number, or None for a chosen row, and a known row. A fix answers no sample's."""


@dataclass(frozen=True)
class Answers:
    """A ledger, read for one file and one of its samples. A label is a class, or `NO_CLASS`.

    Only `truth` may be used for an estimate. Its rows were drawn at random, and answered without a
    label or a prediction in sight.
    """

    ledger: Ledger
    data: LabelledFile
    known: pd.Series  # each row's place in the ledger
    number: int  # of the sample

    @property
    def sample(self) -> Sample:
        return self.ledger.samples[self.number]

    @property
    def classes(self) -> tuple[str, ...]:
        """The classes of the data, followed by those declared as new or in trusted rows."""
        new = filter(None, map(self.data.mapped, self.ledger.new_classes))
        trusted = sorted({*self.data.trusted["label"].unique()} - {NO_CLASS})
        return tuple(dict.fromkeys((*self.data.classes, *new, *trusted)))

    @cached_property
    def lots(self) -> pd.Series:
        """The lot of every row that the sample may ask for, the lowest first."""
        rows = self.data.audited_rows
        return pd.Series(self.sample.lots(self.known[rows].to_numpy()), rows).sort_values()

    @property
    def drawn(self) -> pd.Index:
        """The rows of the random sample, in the order in which they are to be checked."""
        return self.lots.index[: self.sample.size]

    @property
    def numbered_data(self) -> LabelledFile:
        """The data as cells are to see it: under the sample's numbers, and with unlabelled rows."""
        numbers = pd.Series(np.array(self.sample.numbers)[self.known])
        return replace(self.data, numbers=numbers, asked=self.data.audited_rows)

    @cached_property
    def checked(self) -> pd.Series:
        """The answers for those rows. One on which checkers disagree has none."""
        agreed = (x for x in self.standing(self.number) if not self.is_disputed(x))
        return self._by_row(agreed).reindex(self.drawn).dropna()

    @cached_property
    def truth(self) -> pd.Series | None:
        """The sample's true labels up to its last answered row. An open row is missing."""
        if self.checked.empty:
            return None
        reached = self._by_row(self.standing(self.number)).reindex(self.drawn).last_valid_index()
        return self.checked.reindex(self.drawn).loc[:reached]

    @cached_property
    def fixes(self) -> pd.Series:
        """The answers for chosen and trusted rows, also where they confirm the given label."""
        return self._by_text(self.standing(None)).combine_first(self.trusted)

    @cached_property
    def trusted(self) -> pd.Series:
        """The labels of the data's rows whose texts are trusted."""
        return self.data.identities.map(self.data.trusted["label"]).dropna().astype("str")

    @property
    def trusted_elsewhere(self) -> pd.DataFrame:
        """The `text` and `label` of the trusted rows that the data lacks."""
        rows = self.data.trusted
        is_outside = ~rows.index.isin(self.data.identities[self.data.audited_rows])
        return rows[is_outside & rows["label"].isin(self.classes)]

    @cached_property
    def by_person(self) -> pd.Series:
        """Each row's latest answer of any kind that is not in dispute. Missing if no class fits."""
        return self._to_train_on(self._by_text(self.log).combine_first(self.trusted))

    @cached_property
    def without_trusted(self) -> pd.Series:
        """`by_person`, as it would be with no trusted rows."""
        return self._to_train_on(self._by_text(self.log))

    def _to_train_on(self, labels: pd.Series) -> pd.Series:
        labels = labels[labels.index.isin(self.data.audited_rows)]
        return labels if NO_CLASS in self.classes else labels.mask(labels == NO_CLASS)

    @cached_property
    def changes(self) -> pd.Series:
        """The rows whose label the fixes change, with their latest answers."""
        fixes = self.by_person[self.by_person.index.isin(self.fixes.index)]
        return fixes[fixes.fillna("") != self.data.labels[fixes.index].fillna("")]

    @cached_property
    def judged(self) -> JudgedLabels:
        """The labels that the sample may judge, which hold none of its own answers.

        They are the first ones. But copying that follows a large change shows only against the
        labels after that change, and then those are judged.
        """
        first = self.sample.labels
        if changed := self.sample.relabelled:
            later = self._judged([changed.get(row, label) for row, label in enumerate(first)])
            if len(later.copied):
                return later
        return self._judged(first)

    @cached_property
    def judged_votes(self) -> JudgedVotes | None:
        """The sources' votes, with none that was copied from the answers."""
        if not self.data.votes:
            return None
        first = [
            (self.rows_by_known[row], source, self.data.mapped(label))
            for row, votes in self.sample.votes.items()
            for source, label in votes.items()
        ]
        table = pd.DataFrame(first, columns=["row", "source", "label"]).dropna()
        table = table.astype({"row": int, "source": "str", "label": "str"})
        order = pd.Index(self.rows_by_known[[each.row for each in self.standing(self.number)]])
        said = self.checked[order[order.isin(self.checked.index)]]
        return JudgedVotes.of(self.data.votes.table, table, said, self.by_person.index)

    @cached_property
    def key(self) -> str:
        """A hash of all that findings rest on: the data, the sample's answers, and all others."""
        data, said = self.data, (self.checked, self.by_person.fillna(""))
        answers = (key_of_labels(data.identities[x.index], x.tolist()) for x in said)
        trusted = key_of_labels(data.trusted.index, data.trusted["label"].tolist())
        return key_of(data.key, len(data.audited_rows), self.classes, *answers, trusted)

    @cached_property
    def for_remedies(self) -> tuple[LabelledFile, pd.Series]:
        """The data as a remedy is to see it, and the true labels that it learns from.

        A remedy learns how labels go wrong, so it sees labels and votes as they were before any
        copying. It also gets the votes, and the trusted rows that the data lacks.
        """
        data, elsewhere = self.numbered_data, self.trusted_elsewhere
        file = data.with_labels(self.judged.before_copying).with_texts(elsewhere["text"])
        if votes := self.judged_votes:
            lists = votes.as_lists(len(file.table), self.classes)
            file = replace(file, table=file.table.append_column("votes", lists))
        labels = elsewhere["label"].set_axis(file.index.index[len(data.index) :]).astype("str")
        return file, pd.concat([self.by_person, labels])

    def _judged(self, labels: list[str]) -> JudgedLabels:
        numbers = np.array(self.sample.numbers)
        first = pd.Series(labels, dtype="str")[numbers != UNSEEN]
        first = first.map({x: self.data.mapped(x) for x in first.unique()}).astype("str")
        is_gone = ~np.isin(numbers[first.index], numbers[self.known])
        answers = {x.row: self.label_of(x) for x in self.standing(self.number)}
        rows = self.data.audited_rows
        return JudgedLabels.of(
            then=first[self.known[rows]].set_axis(rows),
            now=self.data.labels[rows],
            truth=self.truth,
            by_person=self.by_person,
            gone=first[is_gone],
            answers=as_series({row: label for row, label in answers.items() if label}),
        )

    @cached_property
    def log(self) -> list[Answer]:
        """The fixes, and the answers to this seed's samples. Another seed is another trial."""
        seeds = [sample.seed for sample in self.ledger.samples]
        own = self.sample.seed
        return [x for x in self.ledger.answers if x.sample is None or seeds[x.sample] == own]

    @cached_property
    def voices(self) -> dict[Question, dict[str, Answer]]:
        """Each checker's last answer to a question since it was settled, the latest last."""
        found: dict[Question, dict[str, Answer]] = defaultdict(dict)
        for answer in self.log:
            voices = found[answer.sample, answer.row]
            for checker in list(voices) if answer.settles else ("", answer.checker):
                voices.pop(checker, None)
            voices[answer.checker] = answer
        return dict(found)

    def standing(self, sample: int | None) -> list[Answer]:
        """Give the latest answer for each row of a sample, or for each chosen row."""
        return [[*each.values()][-1] for (of, _), each in self.voices.items() if of == sample]

    def is_disputed(self, answer: Answer) -> bool:
        return len(self._labels(self.voices[answer.sample, answer.row].values())) > 1

    @cached_property
    def disputes(self) -> dict[int, list[Answer]]:
        """The answers on which checkers disagree, by row."""
        found: dict[int, list[Answer]] = defaultdict(list)
        for answer in (*self.standing(self.number), *self.standing(None)):
            if self.is_disputed(answer) and (row := self.rows_by_known[answer.row]) != UNSEEN:
                found[int(row)] += self.voices[answer.sample, answer.row].values()
        return dict(found)

    @property
    def agreement(self) -> Agreement | None:
        """Compare the checkers' own answers, as they were before any settling."""
        own: dict[Question, dict[str, Answer]] = defaultdict(dict)
        on_sample = {(x.checker, x.row) for x in self.log if x.sample is not None}
        for answer in self.log:
            is_repeat = answer.sample is None and (answer.checker, answer.row) in on_sample
            if answer.checker and self.label_of(answer) and not (answer.settles or is_repeat):
                own[answer.sample, answer.row][answer.checker] = answer
        agree = [len(self._labels(each.values())) < 2 for each in own.values() if len(each) > 1]
        if not agree and not self.disputes:
            return None
        agree = agree or [False] * len(self.disputes)
        return Agreement(
            shared=len(agree),
            agreed=sum(agree),
            share=share(sum(agree), len(agree)),
            unsettled=len(self.disputes),
        )

    def claim(self, answer: Answer) -> tuple[int | None, int, str | None]:
        """Give what an answer says, whoever said it."""
        return answer.sample, answer.row, self.label_of(answer)

    def label_of(self, answer: Answer) -> str | None:
        """Give an answer's class under today's label map, or None if that cannot be told.

        It cannot if the class is gone, or if it was merged with another and no longer is.
        """
        meant: set[str] = {answer.label}
        if (old := answer.label_map) != self.data.label_map:
            names = [name for name, new in old.items() if (new or NO_CLASS) == answer.label]
            names += [answer.label] * (answer.label not in old)
            meant = {self.data.mapped(name) or NO_CLASS for name in names}
        meant &= self._choices
        return meant.pop() if len(meant) == 1 else None

    @cached_property
    def rows_by_known(self) -> np.ndarray:
        """The data's row for each known row, or `UNSEEN` if it is gone."""
        rows = np.full(len(self.ledger.texts), UNSEEN)
        rows[self.known] = self.known.index
        return rows

    @cached_property
    def rows_by_text(self) -> np.ndarray:
        """The same, but a row that is gone is replaced by one that has its text, if any has."""
        texts = self.data.identities.drop_duplicates()
        copies = np.append(texts.index, UNSEEN)[pd.Index(texts).get_indexer(self.ledger.texts)]
        return np.where(self.rows_by_known == UNSEEN, copies, self.rows_by_known)

    @cached_property
    def _choices(self) -> set[str]:
        return {*self.classes, NO_CLASS}

    def _labels(self, answers: Iterable[Answer]) -> set[str]:
        return set(filter(None, map(self.label_of, answers)))

    def _by_row(self, answers: Iterable[Answer], rows: np.ndarray | None = None) -> pd.Series:
        """A later answer for a row replaces an earlier one."""
        rows = self.rows_by_known if rows is None else rows
        labels = {int(rows[x.row]): self.label_of(x) for x in answers}
        return as_series({row: x for row, x in labels.items() if x and row != UNSEEN}).sort_index()

    def _by_text(self, answers: Iterable[Answer]) -> pd.Series:
        """The answer of a deleted copy goes to one that stays, unless that has its own."""
        agreed = (x for x in answers if not self.is_disputed(x))
        own_last = sorted(agreed, key=lambda x: self.rows_by_known[x.row] != UNSEEN)
        return self._by_row(own_last, self.rows_by_text)


def as_series(labels: Mapping[int, str]) -> pd.Series:
    """Turn labels by row into a Series, whose types hold even when it is empty."""
    return pd.Series(list(labels.values()), index=pd.Index(list(labels), dtype=int), dtype="str")
