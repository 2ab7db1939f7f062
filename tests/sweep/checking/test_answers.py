"""A person's answers: how they are read, and how they add up over person."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import binomtest

from sweep import BadInput
from sweep.checking import forms
from sweep.checking.labelled_file import LabelledFile
from sweep.spreadsheet import for_excel
from sweep.study.loading import load_table
from tests.support import tickets
from tests.sweep.checking.person import Person

NUMBERS = ("1.1", "1.10", "2")


@pytest.fixture
def person(tmp_path):
    return Person(tmp_path, tickets())


def test_a_gap_widens_the_interval_to_its_worst_case_and_rows_not_reached_do_not(person):
    order, given = pd.Index(person.order[:200]), person.data.labels
    typed = given[order].where((np.arange(200) % 10 != 4) & (np.arange(200) < 100))
    answers = person.give(checked=typed.sample(frac=1, random_state=0).to_dict())
    found = answers.judged.error_rate()
    high = binomtest(10, 100).proportion_ci(method="wilson").high
    assert (found.estimate, found.low, found.high) == pytest.approx((0, 0, high))


def test_answers_add_up_and_a_later_one_replaces_an_earlier_one_with_a_note(person):
    person.give(fixes={0: "bug", 1: "bug", 2: "bug"})
    answers = person.give(fixes={2: "billing", 3: "none of these"})
    assert answers.fixes.to_dict() == {0: "bug", 1: "bug", 2: "billing", 3: "none of these"}
    assert 'row 2: "billing" replaces your earlier "bug"' in person.said
    assert answers.changes.fillna("").to_dict() == {0: "bug", 2: "billing", 3: ""}
    assert person.give().ledger == answers.ledger


def test_an_untouched_suspect_is_no_answer_and_takes_back_no_fix(person):
    person.give(fixes={0: "bug"})
    suspects = {0: "billing", 1: "bug", 2: "bug"}
    answers = person.give("label", {"suggested_label": "bug"}, fixes=suspects)
    assert answers.fixes.to_dict() == {0: "bug", 2: "bug"}
    assert "1 row that you fixed earlier, first row 0. Those fixes stay" in person.said
    with pytest.raises(BadInput, match=r"take one back.*empty label in 1 row, first row 5"):
        person.give("label", {"suggested_label": "bug"}, fixes={0: "billing", 5: ""})
    assert person.give("label", fixes={0: "billing"}).fixes.to_dict() == {0: "billing", 2: "bug"}


def test_a_fix_never_joins_or_changes_the_random_sample(person):
    first, second = person.order[:2]
    person.give(checked={first: "bug"})
    answers = person.give(checked={first: "bug"}, fixes={first: "billing", second: "bug"})
    assert (answers.checked.to_dict(), answers.by_person[first]) == ({first: "bug"}, "billing")
    assert person.give(checked={first: "bug"}).by_person[first] == "billing"
    assert person.give(checked={first: "delivery"}).by_person[first] == "delivery"


def test_an_unknown_label_is_refused_until_it_is_declared(person):
    with pytest.raises(BadInput, match="--new-class"):
        person.give(fixes={0: "refund"})
    with pytest.raises(BadInput, match='another spelling of "bug"'):
        person.give(new_classes=["Bug"])
    person.give(fixes={0: "refund"}, new_classes=["refund"])
    assert person.give(fixes={1: "Refund"}).fixes.to_dict() == {0: "refund", 1: "refund"}


def test_a_seed_has_its_own_sample_and_other_data_loses_no_answer(person):
    answers = person.give(checked={person.order[0]: "bug"}, fixes={5: "bug"})
    other = person.give(seed=1)
    assert (other.checked.to_dict(), other.by_person.to_dict()) == ({}, {5: "bug"})
    assert person.export(tickets(seed=1)).give().by_person.empty
    back = person.export(tickets()).give(seed=0)
    assert back.checked.equals(answers.checked) and back.by_person.equals(answers.by_person)


@pytest.mark.parametrize("content", ['{"data"', "{}"])
def test_damaged_answers_are_named_and_left_as_they_are(person, content):
    person.folder.answers.write_text(content)
    with pytest.raises(BadInput, match=r"answers\.json is damaged"):
        person.give()
    assert person.folder.answers.read_text() == content


def test_a_row_that_had_no_label_gets_its_fix_and_is_trained_on(tmp_path):
    frame = tickets()
    person = Person(tmp_path, frame.assign(label=frame["label"].where(frame.index != 7)))
    changes = person.give("label", fixes={7: "bug", 8: "none of these"}).changes
    cleaned = forms.cleaned(person.data, changes)["label"].to_pylist()
    assert cleaned[6:9] == ["billing", "bug", None]
    assert person.data.with_labels(changes).usable["label"].loc[7:9].to_dict() == {7: "bug", 9: "billing"}  # fmt: skip


@pytest.mark.parametrize(
    ("typed", "meant"),
    [("7", "007"), ("1,1", "1.10"), ("TRUE", "true"), ("'=x", "=x"), ("=x", "=x"), ("Bug", "Bug"), ("BUG", None), ("None of these", "none of these")],
)  # fmt: skip
def test_a_label_that_a_spreadsheet_changed_still_matches_unless_it_is_ambiguous(
    tmp_path, typed, meant
):
    person = Person(tmp_path, tickets(classes=("007", "1.10", "true", "=x", "bug", "Bug")))
    if meant:
        assert list(person.give(checked={person.order[0]: typed}).checked) == [meant]
    else:
        with pytest.raises(BadInput, match="none of the labels"):
            person.give(checked={person.order[0]: typed})


def test_a_number_that_could_be_two_classes_is_refused_unless_the_file_kept_its_zeros(tmp_path):
    person = Person(tmp_path, tickets(classes=NUMBERS))
    a, b = person.order[:2]
    with pytest.raises(BadInput, match=r"could be the class 1\.1 or 1\.10"):
        person.give(checked={a: "1.1", b: "2"})
    assert person.give(checked={a: "1.1", b: "1.10"}).checked.to_dict() == {a: "1.1", b: "1.10"}
    assert person.give(checked={a: "[1.10]", b: "[1.1]"}).checked.to_dict() == {a: "1.10", b: "1.1"}


def test_suspects_whose_zeros_a_spreadsheet_dropped_are_no_fixes(tmp_path):
    person = Person(tmp_path, tickets(classes=NUMBERS))
    saved = {0: "1.1", 1: "1.1", 2: "1.10", 3: "2", 4: "1.1"}
    assert person.give("label", fixes=saved).fixes.to_dict() == {2: "1.10", 3: "2"}
    assert 'made "1.1" of "1.10"' in person.said


def test_classes_may_be_numbers_and_words_at_once(tmp_path):
    person = Person(tmp_path, tickets(classes=("1.1", "1.10", "other")))
    assert person.give(fixes={1: "other", 2: "[1.1]"}).fixes.to_dict() == {1: "other", 2: "1.1"}


def test_our_own_csv_is_read_with_the_classes_that_it_was_written_with(tmp_path):
    (tmp_path / "cleaned.csv").write_bytes(for_excel(tickets(classes=("+ve", "-ve", "'tis"))))
    data = LabelledFile.read(load_table(tmp_path / "cleaned.csv"))
    assert data.corpus.classes == ("'tis", "+ve", "-ve")
    assert forms.cleaned(data, pd.Series({2: "-ve"}))["label"].to_pylist()[:3] == ["+ve", "-ve", "-ve"]  # fmt: skip


def test_a_check_that_was_saved_without_its_trailing_commas_is_read(person):
    a, b, c = person.order[:3]
    texts = person.data.texts
    saved = f"row,text,true_label\n{a},{texts[a]}\n{b},{texts[b]},bug\n{c},{texts[c]}\n"
    assert person.give(checked=saved).checked.to_dict() == {b: "bug"}


def test_a_last_answer_after_a_blank_line_is_no_footer(tmp_path):
    person = Person(tmp_path, tickets(classes=("0", "1", "2")))
    assert person.give(fixes="row,label\n0,1\n1,0\n\n6,2\n").fixes.to_dict() == {
        0: "1",
        1: "0",
        6: "2",
    }


def test_an_answer_in_a_column_with_no_name_is_not_passed_over_in_silence(person):
    person.give(fixes="row,label,\n0,bug,\n1,,billing\n2,bug,\n")
    assert "passed over the cells to the right" in person.said
