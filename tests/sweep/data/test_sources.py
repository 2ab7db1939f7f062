"""Several sources of labels: in columns, in a row for each vote, and in a tool's annotations."""

import json

import pandas as pd
import pytest

from sweep import BadInput
from sweep.checking import forms
from sweep.checking.labelled_file import LabelledFile
from sweep.study.loading import load_table
from tests.sweep.data.rows import ROWS

TEXTS, LABELS = map(list, zip(*ROWS, strict=True))
# Row 0 has a majority against the first source, row 1 a tie, and row 2 no vote.
WIDE = pd.DataFrame({"text": TEXTS, "by_a": LABELS, "by_b": LABELS, "by_c": None})
WIDE.iloc[:3, 1:] = [["spam", "billing", "billing"], ["login", "bug", " "], [None, "", None]]
LONG = WIDE.reset_index(names="id").melt(["id", "text"], var_name="who", value_name="label")
TASKS = [
    {
        "data": {"text": row.pop("text")},
        "annotations": [
            {"completed_by": {"email": who}, "result": [{"from_name": "q", "type": "choices", "value": {"choices": [x]}}]}
            for who, x in row.dropna().items()
        ],
    }
    for _, row in WIDE.iterrows()
]  # fmt: skip


@pytest.fixture
def read(tmp_path):
    def read(rows, name="a.csv", **reading):
        text = json.dumps(rows) if isinstance(rows, list) else rows.to_csv(index=False)
        (tmp_path / name).write_text(text)
        return LabelledFile.read(load_table(tmp_path / name, **reading))

    return read


def votes(data):
    return sorted(data.votes.table[["row", "source", "label"]].to_numpy().tolist())


def test_every_layout_gives_the_same_votes_and_labels(read):
    wide = read(WIDE, label="by_*")
    assert [wide.labels[0], *wide.labels[3:]] == [LABELS[0], *LABELS[3:]]
    assert wide.labels[1] in ("login", "bug") and pd.isna(wide.labels[2])
    assert wide.classes == ("billing", "bug", "delivery", "login", "spam")
    assert "took the majority's label for 1, and drew lots for 1 tie" in " ".join(wide.notes)
    for other in (
        read(WIDE.iloc[:, ::-1], label=["by_c", "BY_B", "by_a"]),
        read(pd.concat([LONG, LONG[:1]]), annotator="who"),
        read(LONG.assign(id=range(len(LONG))), annotator="who"),
        read(TASKS, "a.json"),
    ):
        assert (votes(other), other.key) == (votes(wide), wide.key)
        assert other.labels.equals(wide.labels)


def test_ties_favour_no_class_and_no_source_and_last_through_a_refresh(read):
    rows = pd.DataFrame({"text": [f"t{n}" for n in range(1000)], "x": "a", "y": "b"})
    rows.loc[500:, ["x", "y"]] = ["b", "a"]
    labels = read(rows, label=["x", "y"]).labels
    assert 450 < (labels == "a").sum() < 550 and 450 < (labels == rows["x"]).sum() < 550
    later = read(rows[:0:-1].assign(z=None), label="*", label_map={"a": "z"})
    assert later.labels.tolist() == labels[:0:-1].replace("a", "z").tolist()


def test_a_study_leaves_a_tie_out(scan):
    assert scan("a.csv", WIDE.to_csv(index=False), label="by_*").pairs == [ROWS[0], *ROWS[3:]]


def test_the_label_map_comes_before_the_vote_and_a_dropped_vote_is_a_blank(read):
    rows = WIDE.fillna("-1")
    rows.iloc[3, 1:] = ["spam", "junk", "login"]
    data = read(rows, label="by_*", label_map={"junk": "spam", "-*": "x", "-1": ""})
    assert data.labels[3] == "spam" and len(data.audited_rows) == len(rows)
    assert data.labels.equals(data.unmapped_labels.map(data.mapped, na_action="ignore"))


def test_a_name_with_a_star_is_no_pattern(read):
    data = read(WIDE.rename(columns={"by_b": "by_*"}), label="by_*")
    assert (data.votes, data.labels[1]) == (None, "bug")


def test_whole_numbers_are_one_class_whether_or_not_their_column_has_blanks(read):
    rows = pd.DataFrame({"text": TEXTS, "x": [0, 1] * 12, "y": [None, 1] * 12})
    assert read(rows, label=["x", "y"]).classes == ("0", "1")


def test_cleaned_data_keeps_the_sources_and_has_one_row_for_each_item(read):
    fix = pd.Series({2: "bug"})
    wide = forms.cleaned(read(WIDE.assign(label="mine"), label="by_*"), fix).to_pandas()
    assert list(wide) == [*WIDE, "label", "final_label"]
    assert [*wide.loc[0, ["by_a", "label"]], wide["final_label"][2]] == ["spam", "mine", "bug"]
    long = forms.cleaned(read(LONG, annotator="who"), fix).to_pandas()
    assert list(long) == ["id", "text", "label"] and long["label"].equals(wide["final_label"])


def test_a_source_with_other_names_for_the_classes_is_pointed_out(read):
    notes = read(WIDE.assign(by_c=["L0", "L1"] * 12), label="by_*").notes
    assert 'no other source gives any of the labels of "by_c"' in " ".join(notes)


@pytest.mark.parametrize(
    ("reading", "message"),
    [
        ({"label": "llm_*"}, 'no column "llm_\\*"'),
        ({"label": "by_*"}, '"by_score" of a.csv has 120 different values'),
        ({"label": ["by_a", "by_b"], "annotator": "by_c"}, "Give one other column as --label"),
        ({"label": ["by_a", "text"], "text": "text"}, "cannot be both text and label"),
    ],
)
def test_columns_that_cannot_be_sources_are_refused(read, reading, message):
    with pytest.raises(BadInput, match=message):
        read(pd.concat([WIDE] * 5).assign(by_score=range(120)), **reading)
