"""A person's answers: how they are read, and how they add up over rounds."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import binomtest

from noise.draws import Draws
from sweep import BadInput
from sweep.checking import estimates, forms
from sweep.checking.labelled_file import LabelledFile
from sweep.checking.request import Round
from sweep.checking.rounds import gather_answers, keep_answers
from sweep.checking.samples import draw_for
from sweep.progress import Silent
from sweep.spreadsheet import for_excel
from sweep.store.folder import Folder
from sweep.study.loading import load_table
from tests.support import tickets

NUMBERS = ("1.1", "1.10", "2")


class Rounds(Silent):
    """A data file and a folder, to which files of answers are given in turn."""

    def __init__(self, folder, frame, name="a"):
        folder.mkdir(exist_ok=True)
        frame.to_parquet(file := folder / f"{name}.parquet")
        self.data, self.folder = LabelledFile.read(load_table(file)), Folder(folder)
        self.order, self.said = list(self.data.order(0, draw_for(self.data, None))), ""

    def note(self, text):
        self.said += text

    def give(self, column="true_label", extra=None, **options):
        for name in options.keys() & {"checked", "fixes"}:
            rows, options[name] = options[name], self.folder.path / f"{name}.csv"
            if isinstance(rows, dict):
                rows = pd.DataFrame(
                    {"row": list(rows), column: list(rows.values())} | (extra or {})
                )
                rows = rows.to_csv(index=False)
            options[name].write_text(rows)
        self.said = ""
        answers = gather_answers(self.data, Round(**options), self.folder, self)
        keep_answers(answers, self.folder)
        return answers


@pytest.fixture
def rounds(tmp_path):
    return Rounds(tmp_path, tickets())


def test_a_gap_widens_the_interval_to_its_worst_case_and_rows_not_reached_do_not(rounds):
    order, given = pd.Index(rounds.order[:200]), rounds.data.labels
    typed = given[order].where((np.arange(200) % 10 != 4) & (np.arange(200) < 100))
    answers = rounds.give(checked=typed.sample(frac=1, random_state=0).to_dict())
    found = estimates.error_rate(given, answers.checked_rows(rounds.data))
    high = binomtest(10, 100).proportion_ci(method="wilson").high
    assert (found.estimate, found.low, found.high) == pytest.approx((0, 0, high))


def test_answers_add_up_and_a_later_one_replaces_an_earlier_one_with_a_note(rounds):
    rounds.give(fixes={0: "bug", 1: "bug", 2: "bug"})
    answers = rounds.give(fixes={2: "billing", 3: "none of these"})
    assert answers.fixes == {0: "bug", 1: "bug", 2: "billing", 3: "none of these"}
    assert 'row 2: "billing" replaces your earlier "bug"' in rounds.said
    assert answers.changes(rounds.data).fillna("").to_dict() == {0: "bug", 2: "billing", 3: ""}
    assert rounds.give() == answers


def test_an_untouched_suspect_is_no_answer_and_takes_back_no_fix(rounds):
    rounds.give(fixes={0: "bug"})
    suspects = {0: "billing", 1: "bug", 2: "bug"}
    answers = rounds.give("label", {"suggested_label": "bug"}, fixes=suspects)
    assert answers.fixes == {0: "bug", 2: "bug"}
    assert "1 row that you fixed earlier, first row 0. Those fixes stay" in rounds.said
    with pytest.raises(BadInput, match=r"take one back.*empty label in 1 row, first row 5"):
        rounds.give("label", {"suggested_label": "bug"}, fixes={0: "billing", 5: ""})
    assert rounds.give("label", fixes={0: "billing"}).fixes == {0: "billing", 2: "bug"}


def test_a_fix_never_joins_or_changes_the_random_sample(rounds):
    first, second = rounds.order[:2]
    rounds.give(checked={first: "bug"})
    answers = rounds.give(checked={first: "bug"}, fixes={first: "billing", second: "bug"})
    assert (answers.checked, answers.latest[first]) == ({first: "bug"}, "billing")
    assert rounds.give(checked={first: "bug"}).latest[first] == "billing"
    assert rounds.give(checked={first: "delivery"}).latest[first] == "delivery"


def test_an_unknown_label_is_refused_until_it_is_declared(rounds):
    with pytest.raises(BadInput, match="--new-class"):
        rounds.give(fixes={0: "refund"})
    with pytest.raises(BadInput, match='another spelling of "bug"'):
        rounds.give(new_classes=["Bug"])
    rounds.give(fixes={0: "refund"}, new_classes=["refund"])
    assert rounds.give(fixes={1: "Refund"}).fixes == {0: "refund", 1: "refund"}


def test_answers_for_another_seed_or_other_data_are_set_aside_and_come_back(rounds, tmp_path):
    answers = rounds.give(checked={rounds.order[0]: "bug"}, fixes={5: "bug"})
    other = rounds.give(seed=1)
    assert (other.checked, other.fixes) == ({}, {5: "bug"})
    assert not Rounds(tmp_path, tickets(seed=1)).give().latest
    assert rounds.give(seed=0) == answers


def test_damaged_answers_are_named_and_left_as_they_are(rounds):
    rounds.folder.answers.write_text('{"data"')
    with pytest.raises(BadInput, match=r"answers\.json is damaged"):
        rounds.give()
    assert rounds.folder.answers.read_text() == '{"data"'


def test_a_row_that_had_no_label_gets_its_fix_and_is_trained_on(tmp_path):
    frame = tickets()
    rounds = Rounds(tmp_path, frame.assign(label=frame["label"].where(frame.index != 7)))
    changes = rounds.give("label", fixes={7: "bug", 8: "none of these"}).changes(rounds.data)
    cleaned = forms.cleaned(rounds.data, changes)["label"].to_pylist()
    assert cleaned[6:9] == ["billing", "bug", None]
    assert rounds.data.with_fixes(changes).usable["label"].loc[7:9].to_dict() == {7: "bug", 9: "billing"}  # fmt: skip


@pytest.mark.parametrize(
    ("typed", "meant"),
    [("7", "007"), ("1,1", "1.10"), ("TRUE", "true"), ("'=x", "=x"), ("=x", "=x"), ("Bug", "Bug"), ("BUG", None), ("None of these", "none of these")],
)  # fmt: skip
def test_a_label_that_a_spreadsheet_changed_still_matches_unless_it_is_ambiguous(
    tmp_path, typed, meant
):
    rounds = Rounds(tmp_path, tickets(classes=("007", "1.10", "true", "=x", "bug", "Bug")))
    if meant:
        assert list(rounds.give(checked={rounds.order[0]: typed}).checked.values()) == [meant]
    else:
        with pytest.raises(BadInput, match="none of the labels"):
            rounds.give(checked={rounds.order[0]: typed})


def test_a_number_that_could_be_two_classes_is_refused_unless_the_file_kept_its_zeros(tmp_path):
    rounds = Rounds(tmp_path, tickets(classes=NUMBERS))
    a, b = rounds.order[:2]
    with pytest.raises(BadInput, match=r"could be the class 1\.1 or 1\.10"):
        rounds.give(checked={a: "1.1", b: "2"})
    assert rounds.give(checked={a: "1.1", b: "1.10"}).checked == {a: "1.1", b: "1.10"}
    assert rounds.give(checked={a: "[1.10]", b: "[1.1]"}).checked == {a: "1.10", b: "1.1"}


def test_suspects_whose_zeros_a_spreadsheet_dropped_are_no_fixes(tmp_path):
    rounds = Rounds(tmp_path, tickets(classes=NUMBERS))
    saved = {0: "1.1", 1: "1.1", 2: "1.10", 3: "2", 4: "1.1"}
    assert rounds.give("label", fixes=saved).fixes == {2: "1.10", 3: "2"}
    assert 'made "1.1" of "1.10"' in rounds.said


def test_classes_may_be_numbers_and_words_at_once(tmp_path):
    rounds = Rounds(tmp_path, tickets(classes=("1.1", "1.10", "other")))
    assert rounds.give(fixes={1: "other", 2: "[1.1]"}).fixes == {1: "other", 2: "1.1"}


def corrected(answers):
    frame = tickets()
    frame.loc[list(answers), "label"] = list(answers.values())
    return frame


@pytest.mark.parametrize("change", [lambda x: x, lambda x: x[:-1], lambda x: x.assign(text="@" + x["text"])])  # fmt: skip
@pytest.mark.parametrize(("place", "name"), [(".", "a"), ("elsewhere", "cleaned (1)")])
def test_corrected_data_gets_an_independent_sample(rounds, tmp_path, change, place, name):
    checked = rounds.give(checked=dict.fromkeys(rounds.order[:50], "bug"), seed=0).checked
    again = Rounds(tmp_path / place, change(corrected(checked)), name)
    drawn = again.give(seed=0).drawn(again.data)[:50]
    assert 0 < len(checked.keys() & set(drawn)) < 20  # of 300 rows, 8.3 are expected
    with pytest.raises(BadInput, match="may have been copied"):
        again.give(checked=checked)


def test_a_sample_with_no_wrong_label_gets_a_reminder(rounds):
    rounds.give(checked=rounds.data.labels[rounds.order[:50]].to_dict())
    assert "give another --seed" in rounds.said


def test_a_sample_that_was_drawn_for_other_labels_is_taken_with_a_note(rounds, tmp_path):
    other = Rounds(tmp_path / "other", corrected({0: "bug"}), "cleaned")
    other.give()
    answers = other.give(checked=dict.fromkeys(rounds.order[:50], "bug"))
    assert list(answers.drawn(other.data)) == rounds.order[:200]
    assert "drawn for other labels" in other.said
    assert other.give() == answers


@pytest.mark.parametrize(("rows", "filled"), [(300, 200), (300, 2), (150, 40)])
def test_a_sample_of_the_first_release_is_taken_in_a_new_folder(tmp_path, rows, filled):
    rounds = Rounds(tmp_path, tickets(rows))
    released = Draws(0, "check").uniform(np.arange(rows)).argsort()[:filled]
    answers = rounds.give(checked=rounds.data.labels[released].to_dict())
    assert list(answers.checked_rows(rounds.data).index) == list(released)


def test_our_own_csv_is_read_with_the_classes_that_it_was_written_with(tmp_path):
    (tmp_path / "cleaned.csv").write_bytes(for_excel(tickets(classes=("+ve", "-ve", "'tis"))))
    data = LabelledFile.read(load_table(tmp_path / "cleaned.csv"))
    assert data.corpus.classes == ("'tis", "+ve", "-ve")
    assert forms.cleaned(data, pd.Series({2: "-ve"}))["label"].to_pylist()[:3] == ["+ve", "-ve", "-ve"]  # fmt: skip


def test_a_check_that_was_saved_without_its_trailing_commas_is_read(rounds):
    a, b, c = rounds.order[:3]
    texts = rounds.data.texts
    saved = f"row,text,true_label\n{a},{texts[a]}\n{b},{texts[b]},bug\n{c},{texts[c]}\n"
    assert rounds.give(checked=saved).checked == {b: "bug"}


def test_a_last_answer_after_a_blank_line_is_no_footer(tmp_path):
    rounds = Rounds(tmp_path, tickets(classes=("0", "1", "2")))
    assert rounds.give(fixes="row,label\n0,1\n1,0\n\n6,2\n").fixes == {0: "1", 1: "0", 6: "2"}


def test_an_answer_in_a_column_with_no_name_is_not_passed_over_in_silence(rounds):
    rounds.give(fixes="row,label,\n0,bug,\n1,,billing\n2,bug,\n")
    assert "passed over the cells to the right" in rounds.said
