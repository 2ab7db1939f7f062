"""The rows of `cases/clean.csv`, saved in shapes that public corpora and bug reports show."""

import csv
from pathlib import Path

import pytest

from sweep import BadInput

CASES = Path(__file__).with_name("cases")
CLEAN = [tuple(row) for row in csv.reader((CASES / "clean.csv").read_text().splitlines())][1:]


@pytest.mark.parametrize(
    ("name", "keys", "note"),
    [
        ("footer.csv", {}, 'left out the footer in row 27: "Rows exported, 24"'),
        ("merged-labels.xlsx", {}, "gave 21 cells the value"),
        ("doccano.jsonl", {}, '"label" for the label'),
        ("label-studio.json", {}, "export of Label Studio"),
        ("label-studio.csv", {}, '"queue" for the label'),
        ("argilla.jsonl", {}, "export of Argilla"),
        ("prodigy-binary.jsonl", {}, "that were rejected"),
        ("by-split.json", {}, "split into 18 training rows and 6 test rows"),
        ("no-header-train.csv", {"header_row": 0, "test": CASES / "no-header-test.csv"}, "18 training rows and 6 test rows"),
        ("folder-inside-folder", {}, "each file in tickets is a text"),
        ("shards-with-notes", {}, '"dataset_info.json"'),
        ("with-unlabelled", {"label_map": {"unsup": ""}}, "18 training rows and 6 test rows"),
    ],
)  # fmt: skip
def test_a_case_gives_the_clean_rows_and_says_how(scan, name, keys, note):
    reading = scan(CASES / name, **keys)
    assert sorted(reading.pairs) == sorted(CLEAN)
    assert note in reading.notes


@pytest.mark.parametrize(
    ("name", "keys", "row", "text"),
    [
        (
            "comma-in-first-line.tsv",
            {"header_row": 0},
            0,
            "well, hello, charged twice for order 100",
        ),
        ("unclosed-quote.tsv", {}, 3, '"invoice 107 shows the wrong total'),
        ("single-quotes.csv", {"header_row": 0}, 0, "charged twice for order 100; again"),
        ("half-an-emoji.jsonl", {}, 4, "locked out after 108 tries \ufffd"),
    ],
)
def test_a_case_with_awkward_texts_keeps_every_row_and_those_texts(scan, name, keys, row, text):
    pairs = scan(CASES / name, **keys).pairs
    assert [label for _, label in pairs] == [label for _, label in CLEAN]
    assert pairs[row][0] == text


def test_the_items_that_were_ignored_in_prodigy_are_left_out(scan):
    reading = scan(CASES / "prodigy-choice.jsonl")
    assert len(reading.pairs) == 22
    assert {*reading.pairs} < {*CLEAN}
    assert "2 items that were ignored" in reading.notes


@pytest.mark.parametrize(
    ("name", "warning"),
    [
        ("one-and-one-point-zero.csv", '"0" and "0.0" are the same number, and are two classes. To merge them, give --label-map 0.0=0'),
        ("one-and-one-point-zero.csv", "--label-map 1.0=1"),
        ("labels-joined.csv", "looks multi-label"),
        ("with-unlabelled", 'no row of "unsup", which models still learn. To drop a class, give --label-map unsup='),
    ],
)  # fmt: skip
def test_a_case_with_doubtful_labels_gets_a_warning(scan, name, warning):
    assert warning in scan(CASES / name).notes


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("spill.csv", 'line 2: " and then" is in a column that has no name'),
        ("labels-as-printed-lists.csv", "multi-label"),
        ("comma-in-first-line.tsv", "looks like data.*--header-row"),
    ],
)
def test_a_case_that_cannot_be_read_is_refused_by_cause(scan, name, cause):
    with pytest.raises(BadInput, match=cause):
        scan(CASES / name)


def test_only_the_completed_records_of_argillas_json_have_labels(scan):
    reading = scan(CASES / "argilla-nested.json")
    assert len(reading.pairs) == 12
    assert "6 items that were not completed" in reading.notes
