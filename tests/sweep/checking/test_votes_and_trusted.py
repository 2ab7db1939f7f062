"""A sample judges several sources, but none that was copied from it. Trusted rows never join it."""

import numpy as np
import pandas as pd
import pytest

from sweep import BadInput
from sweep.questions.audit.record import Figures
from sweep.questions.audit.sources import on_copies, on_sources, sources_of
from sweep.stats.intervals import wilson
from tests.support import tickets
from tests.sweep.checking.person import Person

TICKETS = tickets(500).drop_duplicates("text", ignore_index=True)
TRUTH = TICKETS["label"]


def source(accuracy, seed, coverage=1):
    random = np.random.default_rng(seed).random((2, len(TRUTH)))
    wrong = TRUTH.map({"billing": "bug", "bug": "delivery", "delivery": "billing"})
    return TRUTH.where(random[0] < accuracy, wrong).where(random[1] < coverage)


ROWS = TICKETS[["text"]].assign(by_a=source(0.9, 0), by_b=source(0.6, 1), by_c=source(0.6, 2, 0.3))


@pytest.fixture
def person(tmp_path):
    person = Person(tmp_path, ROWS, label="by_*")
    person.sample = person.form(TRUTH)
    return person


def judged(answers):
    return {each.name: each for each in sources_of(answers)}


def said(answers):
    figures = Figures.model_construct(sources=sources_of(answers))
    return " ".join([*on_sources(figures), *on_copies(figures)])


def test_a_source_is_judged_by_the_sample_alone_on_the_rows_that_it_labels(person):
    rows, others = person.sample.index, TRUTH.drop(person.sample.index)
    answers = person.give(checked=person.sample, fixes=others[:100].to_dict())
    hits = (ROWS["by_c"] == TRUTH)[rows][ROWS["by_c"][rows].notna()]
    found = judged(answers)["by_c"]
    assert (found.coverage, found.checked) == (ROWS["by_c"].notna().mean(), len(hits))
    assert (found.true_accuracy.low, found.true_accuracy.high) == wilson(hits.sum(), len(hits))
    assert "shows “by_a” to be the most accurate of your 3 sources" in said(answers)


def test_no_winner_is_named_among_equals_nor_for_a_few_lucky_votes(tmp_path):
    rows = ROWS.assign(by_b=source(0.9, 3), by_c=source(1, 4, 0.02))
    person = Person(tmp_path, rows, label="by_*")
    answers = person.give(checked=person.form(TRUTH))
    assert [x.may_be_best for x in sources_of(answers)] == [True] * 3
    assert sources_of(answers)[-1].name == "by_c" and "cannot tell which" in said(answers)


def test_a_new_source_loses_no_answer_and_is_judged(person):
    before = person.give(checked=person.sample)
    after = person.export(ROWS.assign(by_d=source(0.8, 5))[::-1], label="by_*").give()
    assert after.checked.tolist() == before.checked.tolist()
    assert judged(after)["by_a"] == judged(before)["by_a"] and judged(after)["by_d"].checked == 200
    wrong, rate = (after.data.labels != TRUTH[::-1].to_numpy()).mean(), after.judged.error_rate()
    assert rate.low < wrong < rate.high


@pytest.mark.parametrize("copied", [100, 200])
def test_a_source_that_holds_the_answers_is_neither_judged_nor_learnt_from(person, copied):
    honest = judged(person.give(checked=person.sample, keep=False))
    pasted = person.sample["true_label"][:copied]
    rows = ROWS.assign(by_b=pasted.combine_first(ROWS["by_b"]))
    rows = rows.assign(by_new=pasted.combine_first(person.data.labels))
    answers = person.export(rows, label="by_*").give(checked=person.sample)
    found = judged(answers)
    assert found["by_b"].true_accuracy == honest["by_b"].true_accuracy
    assert found["by_new"].true_accuracy is None
    assert "“by_b” and “by_new” gave after the sample was drawn" in said(answers)
    votes = answers.for_remedies[0].table["votes"].take(pasted.index.to_numpy())
    assert max(max(each) for each in votes.to_pylist()) < 3 * 3


def test_the_true_label_is_not_judged_as_a_source(tmp_path):
    person = Person(tmp_path, ROWS.assign(by_gold=TRUTH), label="by_*")
    answers = person.give(checked=person.form(TRUTH))
    assert judged(answers)["by_gold"].true_accuracy is None
    assert "Every checked row agrees with “by_gold”" in said(answers)


def test_trusted_rows_train_and_last_and_never_estimate(person):
    drawn = person.sample.index[0]
    old = pd.DataFrame(
        {"text": [ROWS["text"][drawn].upper(), "refund"], "label": ["Bug", "refund"]}
    )
    path = person.save(pd.concat([TICKETS[:50], old]), "old.csv")
    assert person.give(trusted=(path,)).truth is None
    answers = person.give()
    assert answers.classes[-1] == "refund" and answers.by_person.equals(TRUTH[:50])
    file, labels = answers.for_remedies
    added = labels[50:].sort_values()
    assert added.tolist() == ["bug", "refund"] and file.labels[added.index].isna().all()
    assert file.stored["source_id"][added.index[0]] == file.stored["source_id"][drawn]
    person.save(TICKETS[:10], "old.csv")
    assert len(person.give(trusted=(path,)).for_remedies[1]) == 10


def test_a_trusted_file_of_other_classes_is_refused(person):
    with pytest.raises(BadInput, match="Call the right column true_label"):
        person.give(trusted=(person.save(TICKETS.assign(label="x" + TRUTH), "old.csv"),))
