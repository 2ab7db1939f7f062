"""A user's month, in any order: no answer is lost, and none lands on another text."""

import shutil
import tempfile
from contextlib import suppress
from itertools import count
from pathlib import Path

import pandas as pd
import pytest
from hypothesis import HealthCheck, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, precondition, rule

from sweep import BadInput
from sweep.checking import forms
from tests.sweep.checking.person import Person

CLASSES = ["billing", "bug", "delivery", "refund"]
SEEDS = st.integers(0, 99)


def rows(first, number):
    """Short texts that differ in a number. Some are copies, wrongly labelled or unlabelled."""
    ids = pd.Series(range(first, first + number))
    texts = ids.where(ids % 9 > 0, ids % 4)
    labels = (texts + (ids % 3 == 0)).map(lambda n: CLASSES[n % 4]).mask(ids % 11 == 0)
    return pd.DataFrame({"id": ids, "text": "order " + texts.astype(str), "label": labels})


def truth(text):
    return CLASSES[int(text.split()[1]) % 4]


class Month(RuleBasedStateMachine):
    """`answered` has the texts that were handed in, and `lies` those that a colleague got wrong."""

    @initialize(has_ids=st.booleans())
    def first_audit(self, has_ids):
        self.path, self.names = Path(tempfile.mkdtemp()), (f"{n}.csv" for n in count())
        self.columns, self.next_id = ["id"] * has_ids + ["text", "label"], 100
        self.label_map, self.name, self.forms, self.files = {}, "a.parquet", [], []
        self.answered, self.lies, self.log = set(), set(), []
        self.person = Person(self.path / "out", rows(0, 80)[self.columns])
        self.round(sample=16)

    def teardown(self):
        shutil.rmtree(self.path)

    def round(self, frame=None, **options):
        frame = self.person.frame if frame is None else frame
        self.person.export(frame, self.name, label_map=self.label_map or None)
        self.answers = self.person.give(**options)
        self.forms.append(forms.blank_form(self.person.data, self.answers.drawn))

    def hand_in(self, form, option="checked", answer=truth):
        path = self.person.save(form.assign(true_label=form["text"].map(answer)), next(self.names))
        try:
            self.round(**{option: [path]})
        except BadInput as error:
            assert "the form of earlier data" in str(error)
            assert (
                not form["text"].isin(self.person.frame["text"].drop_duplicates(keep=False)).any()
            )
            return
        self.files.append((option, path))
        self.answered |= set(form["text"])

    @rule(gone=st.integers(0, 10), new=st.integers(0, 20), seed=SEEDS)
    def refresh_and_sort(self, gone, new, seed):
        self.next_id += new
        more = rows(self.next_id - new, new)[self.columns] if new else None
        self.round(pd.concat([self.person.frame[gone:], more]).sample(frac=1, random_state=seed))

    @rule(name=st.sampled_from(["a.parquet", "cleaned.csv", "v2.csv"]))
    def rename(self, name):
        self.name = name
        self.round()

    @rule(from_answers=st.booleans(), every=st.integers(1, 9))
    def correct_labels(self, from_answers, every):
        frame = self.person.frame
        chosen = frame["text"].isin(self.answered) if from_answers else frame.index % every == 0
        self.round(frame.assign(label=frame["label"].mask(chosen, frame["text"].map(truth))))

    @rule(row=st.integers(0, 3))
    def edit_a_text(self, row):
        frame = self.person.frame.copy()
        frame.loc[self.answers.drawn[row], "text"] += " again"
        self.round(frame)

    @rule()
    def merge_classes(self):
        self.label_map = {"refund": "billing"}
        self.round()

    @rule(age=st.integers(0, 5), filled=st.integers(1, 16))
    def hand_in_an_old_or_partial_form(self, age, filled):
        self.hand_in(self.forms[-1 - age % len(self.forms)][:filled])

    @precondition(lambda self: self.files)
    @rule(which=SEEDS)
    def hand_in_an_old_download(self, which):
        option, path = self.files[which % len(self.files)]
        with suppress(BadInput):  # if all its rows are gone
            self.round(**{option: [path]})
        assert self.answers.ledger.answers == self.log

    @rule()
    def hand_in_a_foreign_form(self):
        other = Person(self.path / "other", rows(5000, 80)[self.columns])
        with pytest.raises(BadInput, match="another audit"):
            self.person.give(checked=other.form(sample=16).assign(true_label="bug"))

    @rule(first=st.integers(0, 12))
    def a_second_checker_errs(self, first):
        form = self.forms[-1][first : first + 4]
        lie = form["text"].iloc[0]
        self.lies.add(lie)
        self.hand_in(form, answer=lambda text: "none of these" if text == lie else truth(text))

    @precondition(lambda self: self.answers.disputes)
    @rule()
    def settle(self):
        self.hand_in(forms.disagreements(self.answers))
        assert not self.answers.disputes

    @rule(first=st.integers(0, 30))
    def another_round(self, first):
        checked = self.answers.checked
        self.hand_in(forms.blank_form(self.person.data, pd.RangeIndex(first, first + 5)), "fixes")
        assert self.answers.checked.equals(checked)

    @rule()
    def kill(self):
        form = self.forms[-1].assign(true_label="none of these")
        self.person.give(checked=form, name=next(self.names), keep=False)
        self.round()

    @invariant()
    def no_answer_is_lost(self):
        log, self.log = self.log, self.answers.ledger.answers
        assert self.log[: len(log)] == log
        texts = self.person.frame["text"]
        # A copy's answer may have left with that copy.
        is_alone = ~texts.isin([f"order {n}" for n in range(4)])
        expected = texts.index[texts.isin(self.answered) & is_alone]
        assert set(expected) <= {*self.answers.by_person.index, *self.answers.disputes}

    @invariant()
    def no_answer_is_on_another_text(self):
        for row, label in self.answers.by_person.items():
            text = self.person.frame["text"][row]
            assert text in self.answered
            assert text in self.lies or label == self.label_map.get(truth(text), truth(text))


TestMonth = Month.TestCase
TestMonth.settings = settings(
    max_examples=5, stateful_step_count=16, suppress_health_check=list(HealthCheck)
)
