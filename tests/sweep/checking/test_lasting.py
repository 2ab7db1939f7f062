"""Answers outlast a new export, a colleague and an old download, and judge no copy of themselves."""

from types import SimpleNamespace
from unittest.mock import patch

import numpy as np
import pandas as pd
import pytest
from scipy.stats import binomtest

from sweep import BadInput
from sweep.checking import forms
from sweep.checking.labelled_file import LabelledFile
from sweep.checking.request import Request, Round
from sweep.checking.rounds import round_of_checking
from sweep.progress import Silent
from tests.support import tickets
from tests.sweep.checking.person import Person

EVERY = tickets(2100).assign(ticket_id=lambda x: [f"{n:05}" for n in x.index])
TRUE = dict(zip(EVERY["text"], EVERY["label"], strict=True))
OTHER = {"billing": "bug", "bug": "delivery", "delivery": "billing"}
EVERY["label"] = EVERY["label"].mask(EVERY.index % 20 < 9, EVERY["label"].map(OTHER))
GIVEN = EVERY[:2000]


@pytest.fixture
def person(tmp_path):
    return Person(tmp_path, GIVEN)


def by_text(answers, labels=None):
    labels = answers.checked if labels is None else labels
    return dict(zip(answers.data.texts[labels.index], labels, strict=True))


def truly_wrong(frame):
    return (frame["label"] != frame["text"].map(TRUE))[frame["label"].notna()].mean()


def corrected(frame, texts):
    return frame.assign(
        label=frame["label"].mask(frame["text"].isin(texts), frame["text"].map(TRUE))
    )


def covers(person, within=0.2):
    found = person.give().judged.error_rate()
    return found.low <= truly_wrong(person.frame) <= found.high < found.low + within


def test_a_small_refresh_asks_a_few_new_rows_and_allows_for_them_until_then(person):
    before = person.give(checked=person.form(TRUE))
    after = person.export(
        pd.concat([GIVEN, EVERY[2000:2040]]).sample(frac=1, random_state=0)
    ).give()
    new = after.drawn.difference(after.checked.index)
    assert 0 < len(new) < 12 and set(person.frame["text"][new]) <= set(EVERY["text"][2000:])
    assert len(after.checked) + len(new) == 200
    assert by_text(after, after.by_person) == by_text(before)
    wrong = int((after.data.labels[after.checked.index] != after.checked).sum())
    high = (
        binomtest(wrong + after.truth.isna().sum(), len(after.truth))
        .proportion_ci(method="wilson")
        .high
    )
    assert after.judged.error_rate().high == pytest.approx(high)


def test_order_name_and_format_change_neither_the_sample_nor_what_cells_see(person, tmp_path):
    other = Person(tmp_path / "other", GIVEN[::-1], "cleaned.csv")
    assert list(person.form()["text"]) == list(other.form()["text"])
    keys = {x.checking(x.give()).data.corpus.train.key for x in (person, other)}
    assert len(keys) == 1
    assert len(other.give(checked=person.form(TRUE)).checked) == 200


@pytest.mark.parametrize("columns", [["row", "text"], ["text"], ["ticket_id"], ["row"]])
def test_a_form_finds_its_rows_after_they_have_moved(person, columns):
    form = person.form(TRUE).astype({"ticket_id": int})  # as a spreadsheet saves them
    answers = person.export(GIVEN[:0:-1]).give(checked=form[[*columns, "true_label"]])
    assert len(answers.checked) >= 199 and by_text(answers).items() <= TRUE.items()


def test_bare_row_numbers_are_refused_as_fixes_once_rows_have_moved(person):
    person.give()
    with pytest.raises(BadInput, match="Add the column text"):
        person.export(GIVEN[::-1]).give(fixes={3: "bug"})


def test_an_edited_text_is_asked_again_and_its_answer_waits_for_the_old_text(person):
    form = person.form(TRUE)
    edited = GIVEN.assign(
        text=GIVEN["text"].mask(GIVEN.index == form.index[0], GIVEN["text"] + " 2")
    )
    for given in (form, form[["ticket_id", "true_label"]]):
        answers = person.export(edited).give(checked=given)
        assert list(answers.drawn.difference(answers.by_person.index)) == [form.index[0]]
    assert "leaves out 1 answer whose text is no longer in the data" in person.said
    assert len(person.export(GIVEN).give().checked) == 200
    both = person.export(pd.concat([GIVEN, edited.loc[form.index[:1]]])).give()
    assert both.numbered_data.numbers.is_unique


def test_copies_of_a_text_keep_their_own_answers_by_their_ids(tmp_path):
    frame = GIVEN[:60].assign(
        text=lambda x: x["text"].mask(x.index < 3, "thanks"), label=["a", "b"] * 30
    )
    person = Person(tmp_path, frame)
    person.give(fixes={0: "b", 2: "none of these"})
    answers = person.export(frame[::-1]).give()
    assert answers.fixes.to_dict() == {59: "b", 57: "none of these"}


def test_what_a_spreadsheet_does_to_texts_is_no_edit(tmp_path):
    saved = {
        "007": "7",
        "1-2": "2-Jan",
        "=1+1": "'=1+1",
        "Привет 😀": "?????? ??",
        "a\r\nb ": "a\nb",
    }
    saved["long " * 4000] = "long " * 3200
    frame = GIVEN[:20].assign(text=[*saved, *GIVEN["text"][6:20]]).drop(columns="ticket_id")
    person = Person(tmp_path, frame)
    form = person.form(frame["label"]).assign(text=frame["text"].replace(saved))
    answers = person.export(frame[::-1]).give(checked=form)
    assert answers.checked.sort_index().equals(person.frame["label"])


@pytest.mark.parametrize("in_one_folder", [True, False])
@pytest.mark.parametrize("option", ["checked", "fixes"])
def test_januarys_form_is_refused_in_february(tmp_path, option, in_one_folder):
    january, february = (
        GIVEN[:300].assign(text=[f"order {n + x}" for n in range(300)]) for x in (0, 300)
    )
    form = Person(tmp_path, january).form(january["label"])
    with pytest.raises(BadInput, match=r"the form of (another audit|earlier data)"):
        Person(tmp_path if in_one_folder else tmp_path / "new", february).give(**{option: form})


def test_another_audits_form_is_refused_even_if_every_text_is_there(tmp_path):
    months = [
        GIVEN.assign(text=np.random.default_rng(n).choice(list("abcdefghij"), 2000)) for n in (0, 1)
    ]
    form = Person(tmp_path / "a", months[0]).form(GIVEN["label"])
    with pytest.raises(BadInput, match="the form of another audit"):
        Person(tmp_path / "b", months[1]).give(checked=form)


def test_in_a_new_folder_corrected_data_gets_an_independent_sample(person, tmp_path):
    form = person.form(TRUE)
    again = Person(tmp_path / "new", corrected(GIVEN, form["text"]), "tickets-v2.csv")
    assert 5 < again.form()["text"].isin(form["text"]).sum() < 40  # 20 are expected
    with pytest.raises(BadInput, match="not in the random sample"):
        again.give(checked=form)


@pytest.mark.parametrize("others", [0, 150])
@pytest.mark.parametrize("is_handed_in_first", [True, False])
def test_in_the_same_folder_copied_answers_hide_no_wrong_label(person, others, is_handed_in_first):
    form = person.form(TRUE)
    if is_handed_in_first:
        person.give(checked=form)
    person.export(corrected(GIVEN, [*form["text"], *GIVEN["text"][:others]]))
    assert len(person.give(checked=form).checked) == 200 and "copied into" in person.said
    assert covers(person, within=0.25)


def test_new_labels_that_owe_nothing_to_the_sample_are_judged_by_it(person):
    person.give(checked=person.form(TRUE))
    true = GIVEN["text"].map(TRUE)
    person.export(GIVEN.assign(label=true.mask(GIVEN.index % 7 == 0, true.map(OTHER))))
    assert len(person.give().checked) == 200 and covers(person, within=0.25)


def test_copying_is_seen_even_after_all_labels_have_changed(person):
    form = person.form(TRUE)
    person.give(checked=form)
    person.export(GIVEN.assign(label=np.random.default_rng(0).choice(list(OTHER), 2000))).give()
    person.export(corrected(person.frame, form["text"][:100]))
    assert covers(person) and "copied into" in person.said


@pytest.mark.parametrize("route", ["relabelled and copied", "spared", "deleted"])
def test_a_sample_that_cannot_judge_the_data_gives_way_and_comes_back(person, route):
    form = person.form(TRUE)
    person.give(checked=form)
    if route == "deleted":
        person.export(GIVEN.drop(form.index[form["true_label"] != GIVEN["label"][form.index]]))
    elif route == "spared":
        person.export(
            GIVEN.assign(
                label=GIVEN["label"].map(OTHER).mask(GIVEN.index.isin(form.index), GIVEN["label"])
            )
        )
    else:
        person.export(corrected(GIVEN.assign(label=GIVEN["label"].map(OTHER)), form["text"]))
    answers = person.give()
    assert (
        answers.truth is None and len(answers.by_person) > 90 and "new one to check" in person.said
    )
    assert person.give(checked=form).truth is None and "adds nothing" in person.said
    person.give(checked=person.form(TRUE))
    assert covers(person)
    assert by_text(person.export(GIVEN).give()) == dict(form[["text", "true_label"]].to_numpy())


def test_a_few_wrong_rows_that_were_deleted_still_count(person):
    form = person.form(TRUE)
    before = person.give(checked=form).judged.error_rate()
    wrong = form.index[form["true_label"] != GIVEN["label"][form.index]][:3]
    after = person.export(GIVEN.drop(wrong)).give().judged.error_rate()
    assert after.estimate == pytest.approx((2000 * before.estimate - 3) / 1997)


def test_wholly_new_rows_in_the_same_folder_are_not_taken_for_corrected_ones(person):
    person.give(checked=person.form(TRUE))
    answers = person.export(GIVEN.assign(text="new " + GIVEN["text"])).give()
    assert (answers.number, answers.truth, "new one" in person.said) == (0, None, False)


def test_answers_that_another_command_adds_while_the_data_is_read_are_kept(person):
    form, read = person.form(TRUE), LabelledFile.read

    def read_slowly(entry):
        person.give(checked=form[:100], name="other.csv")
        return read(entry)

    request = Request(person.data.entry, round=Round((person.save(form[100:], "mine.csv"),)))
    space = SimpleNamespace(folder=person.folder, progress=Silent(), claimed=person.folder.claimed)
    with patch.object(LabelledFile, "read", read_slowly), round_of_checking(request, space):
        pass
    assert len(person.give().checked) == 200


def test_an_old_list_of_suspects_does_not_bring_old_labels_back(person):
    suspects = GIVEN[:20].assign(row=range(20), suggested_label="bug")
    person.give()
    suspects.loc[19, "label"] = "none of these"
    answers = person.export(corrected(GIVEN, GIVEN["text"])).give(fixes=suspects)
    assert answers.fixes.to_dict() == {19: "none of these"}


def test_a_label_map_applies_to_answers_and_forms(person, tmp_path):
    form, merged = person.form(TRUE), {"label_map": {"bug": "billing"}}
    expected = form["true_label"].replace("bug", "billing")
    person.give(checked=form[:100])
    assert person.export(GIVEN, **merged).give(checked=form).checked.equals(expected)
    assert Person(tmp_path / "new", GIVEN, **merged).give(checked=form).checked.equals(expected)


def test_an_answer_for_merged_classes_is_asked_again_when_they_part(tmp_path):
    person = Person(tmp_path, GIVEN, label_map={"bug": "billing", "delivery": "post"})
    a, b = person.order[:2]
    person.give(checked={a: "billing", b: "post"})
    assert person.export(GIVEN).give().checked.to_dict() == {b: "delivery"}
    assert "1 answer cannot be used" in person.said


def test_the_sample_has_rows_with_no_label_and_none_that_the_map_drops(tmp_path):
    frame = GIVEN.assign(label=GIVEN["label"].mask(GIVEN.index < 500))
    answers = Person(tmp_path, frame, label_map={"bug": ""}).give()
    labels = frame["label"][answers.drawn]
    assert 40 < labels.isna().sum() < 95 and "bug" not in set(labels)


def test_two_checkers_are_compared_and_their_disagreements_are_settled(person):
    form = person.form(TRUE)
    theirs = form[80:].assign(true_label=lambda x: x["true_label"].mask(x.index.isin(form.index[80:92]), x["true_label"].map(OTHER)))  # fmt: skip
    files = [person.save(form[:120], "ann.csv"), person.save(theirs, "bo.csv")]
    answers = person.give(checked=files)
    found = answers.agreement
    assert (found.shared, found.agreed, found.unsettled, len(answers.checked)) == (40, 28, 12, 188)
    assert answers.truth.isna().sum() == 12 and len(answers.by_person) == 188
    assert [x.file for x in answers.ledger.answers] == ["ann.csv"] * 120 + ["bo.csv"] * 120

    disputed = forms.disagreements(answers)
    assert disputed["answers"].str.fullmatch(r"\w+ \(ann.csv\); \w+ \(bo.csv\)").all()
    person.give(checked=disputed.assign(true_label=form["true_label"]), name="settled.csv")
    answers = person.give(checked=files)
    assert answers.checked.equals(form["true_label"]) and person.said.count("adds nothing") == 2
    assert (answers.agreement.agreed, answers.agreement.unsettled) == (28, 0)


@pytest.mark.parametrize("name", ["checked.csv", "checked (1).csv"])
def test_an_old_download_does_not_undo_a_correction(person, name):
    form = person.form(TRUE)
    person.give(checked=form)
    person.give(checked=form.assign(true_label=["none of these", *form["true_label"][1:]]))
    assert person.give(checked=form[:50], name=name).checked.iloc[0] == "none of these"
    assert "adds nothing" in person.said and "The later ones stay" in person.said
    assert person.give(checked=form[:1], name="back.csv").checked.equals(form["true_label"])


def test_a_pages_times_decide_between_its_downloads_in_any_order(person):
    form = person.form(TRUE)[:5].assign(checker="ann")
    for minute, label, standing in ((2, "bug", "bug"), (1, "billing", "bug"), (3, "billing", "billing")):  # fmt: skip
        saved = form.assign(true_label=label, answered_at=f"2026-01-01T10:0{minute}:00.250Z")
        answers = person.give(checked=saved, name=f"check-filled ({minute}).csv")
        assert (set(answers.checked), answers.agreement) == ({standing}, None)


def reusing_ids(count):
    """The next export has `count` other tickets, under the ids of the first ones."""
    other = GIVEN[count : 2 * count].set_axis(GIVEN.index[:count])
    other = other.assign(text="new " + other["text"], ticket_id=GIVEN["ticket_id"])
    return pd.concat(
        [
            other.sample(frac=1, random_state=0).assign(ticket_id=other["ticket_id"].to_numpy()),
            GIVEN[count:],
        ]
    )


def test_an_id_that_has_stood_for_two_texts_puts_no_answer_on_the_wrong_one(person):
    january = person.form(TRUE)[["ticket_id", "true_label"]]
    person.export(GIVEN.assign(text="new " + GIVEN["text"])).give()
    with pytest.raises(BadInput, match="form of earlier data"):
        person.give(checked=january)
    with pytest.raises(BadInput, match="stood for several texts"):
        person.give(fixes=january[:30])
    february = person.form().assign(true_label="bug")
    answers = person.give(checked=february[["ticket_id", "true_label"]])
    assert set(answers.by_person.index) == set(february.index)


def test_a_form_of_ids_finds_its_rows_after_they_were_numbered_anew(person):
    form = person.form(TRUE)[["ticket_id", "true_label"]]
    answers = person.export(GIVEN.assign(ticket_id=GIVEN.index + 1)).give(checked=form)
    assert answers.checked.equals(form["true_label"])


def test_other_tickets_under_old_ids_are_not_taken_for_corrections(person):
    before = person.give(checked=person.form(TRUE)).judged.error_rate()
    after = person.export(reusing_ids(600)).give().judged.error_rate()
    assert after.estimate == pytest.approx(before.estimate, abs=0.06)


def test_answers_that_fill_empty_labels_do_not_vouch_for_the_other_new_labels(tmp_path):
    person = Person(tmp_path, GIVEN.assign(label=GIVEN["label"].mask(GIVEN.index < 1000)))
    form = person.form(TRUE)
    person.give(checked=form)
    assert person.export(corrected(GIVEN, form["text"][form.index < 1000])).give().truth is None


def test_a_class_that_was_merged_in_the_file_asks_for_a_map_and_not_for_a_new_sample(person):
    person.give(checked=person.form(TRUE))
    assert person.export(GIVEN.replace({"bug": "billing"})).give().number == 0
    assert "--label-map" in person.said


def test_a_form_that_goes_on_under_a_new_name_is_no_second_checker(person):
    form = person.form(TRUE)
    person.give(checked=form[:100], name="monday.csv")
    assert person.give(checked=form, name="tuesday.csv").agreement is None
    form.iloc[0, -1] = "none of these"
    answers = person.give(checked=form, name="tuesday.csv")
    assert answers.checked.equals(form["true_label"]) and answers.agreement is None
    person.give(fixes=form, name="tuesday.csv")
    assert person.give(fixes=form[:5].assign(checker="bo"), name="bo.csv").agreement is None


def test_a_column_of_answers_in_the_data_itself_counts_only_if_its_rows_are_random(person):
    form = person.form(TRUE)
    whole = GIVEN.assign(true_label=GIVEN["text"].map(TRUE))
    with pytest.raises(BadInput, match="not in the random sample"):
        person.give(checked=whole.assign(true_label=whole["true_label"][:300]))
    answers = person.give(checked=GIVEN.assign(true_label=form["true_label"]))
    assert len(answers.checked) == len(answers.drawn) == 200
    assert len(person.give(checked=whole).checked) == 2000


def test_the_answer_of_a_deleted_copy_stays_with_its_text(tmp_path):
    person = Person(tmp_path, pd.concat([GIVEN[:50], GIVEN[:50]]).assign(ticket_id=range(100)))
    person.give(fixes={60: "none of these"})
    answers = person.export(person.frame[:50]).give()
    assert (
        answers.fixes.to_dict() == {10: "none of these"}
        and "no longer in the data" not in person.said
    )


def test_a_suspect_can_be_corrected_to_a_label_that_it_once_had(person):
    person.give()
    person.export(GIVEN.assign(label=GIVEN["label"].map(OTHER)))
    scored = pd.DataFrame({"predicted": "bug", "label_score": GIVEN.index / 3000})
    suspects = forms.rank_suspects(person.data, scored)
    person.checking(person.give()).give_suspects(suspects)
    person.checking(person.give()).give_suspects(suspects.assign(score=0.123))
    suspects.loc[7, "label"] = GIVEN["label"][7]
    assert person.give(fixes=suspects).fixes.to_dict() == {7: GIVEN["label"][7]}


def test_a_list_of_fixes_that_the_data_has_taken_in_can_be_given_again(person):
    fixed = corrected(GIVEN, GIVEN["text"][:20])
    suspects = fixed[:20].assign(row=range(20), suggested_label="bug")
    before = person.give(fixes=suspects).fixes
    assert person.export(fixed).give(fixes=suspects).fixes.equals(before)
    assert "adds nothing" in person.said
