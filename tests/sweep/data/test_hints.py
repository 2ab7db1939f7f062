"""Each option that a reader's message offers is pasted into a shell, and then into a study."""

import json
import re
import subprocess
from pathlib import Path

import pandas as pd
import pytest
from typer.main import get_command

from sweep import BadInput
from sweep.cli.app import app
from sweep.cli.option_groups import _old_and_new
from sweep.study.yaml_text import parse_yaml
from tests.sweep.data.rows import CSV, ROWS, lines, with_texts

CASES = Path(__file__).with_name("cases")
HINT = re.compile(r"give (--[a-z-]+ .*?) \(in a study, (.*?)\)(?:\.|$)", re.MULTILINE)
FRAME = pd.DataFrame(ROWS, columns=["text", "label"])
OPEN_QUOTE = with_texts({3: '"the total is wrong', 11: 'the box was 15"'})
COMMENTS = [(text, label.replace("billing", "comment")) for text, label in ROWS]
CAFE = [(f"café {text}", label) for text, label in ROWS]


def pasted(message, which=0):
    """Give the keys that a hint stands for, having checked that its two forms agree."""
    option, key = HINT.findall(message)[which]
    shell = subprocess.run(
        ["bash", "-c", f"printf '%s\\0' {option}"], capture_output=True, check=True
    )
    words = shell.stdout.decode().split("\0")[:-1]
    given = get_command(app).commands["run"].make_context("run", words).params
    [(name, value)] = (keys := parse_yaml(key, "the hint")).items()
    typed = given[name][0] if name in ("text", "label", "label_map") else given[name]
    assert str(value) == str(dict([_old_and_new(typed)]) if name == "label_map" else typed)
    return keys


def followed(scan, name, **keys):
    """Follow the first hint of each refusal, until the file is read."""
    for _ in range(4):
        try:
            return scan(name, **keys), keys
        except BadInput as error:
            keys |= pasted(str(error))
    raise AssertionError(keys)


def text(content, encoding="utf-8"):
    return lambda path: path.write_text(content, encoding)


def table(frame):
    return lambda path: frame.to_csv(path, index=False)


def two_sheets(path):
    with pd.ExcelWriter(path) as writer:
        for name in ("Anna's $5 sheet", "Old"):
            FRAME.to_excel(writer, sheet_name=name, index=False)


def two_questions(path):
    records = [{"text": x, "which team.responses": [y], "q.responses": ["a"]} for x, y in ROWS]
    path.write_text(json.dumps(records))


IMPORTED = FRAME.rename(columns={"label": "Topic "}).assign(id=range(24), annotation_id=1, annotator=1, sentiment=[0, 1] * 12)  # fmt: skip
DATED = FRAME.assign(at=[f"{day} Mar 2024" for day in range(1, 25)], month=[f"{n % 12 + 1:02}.{2020 + n // 12}" for n in range(24)])  # fmt: skip
REFUSED = {
    "no-header.csv": (text(lines(ROWS)), {}, ROWS),
    "class-called-comment.csv": (text(lines(COMMENTS)), {}, COMMENTS),
    "blank-row.csv": (text(f"\n{CSV}"), {"header_row": 1}, ROWS),
    "gap.csv": (text("what,which\n\n" + lines(ROWS)), {}, ROWS),
    "windows.csv": (text("text,label\n" + lines(CAFE), "cp1252"), {}, CAFE),
    **{f"{x}.csv": (text(CSV, x), {}, ROWS) for x in ("utf-16", "utf-16-le", "utf-16-be")},
    "open-quote.csv": (text("text,label\n" + lines(OPEN_QUOTE)), {}, OPEN_QUOTE),
    "stray-quote.csv": (text("text,label\n" + lines(with_texts({3: '"no" way'}))), {}, with_texts({3: '"no" way'})),
    "slip.csv": (text(CSV), {"text": "txt", "label": "queue"}, ROWS),
    "from-zero.csv": (text(lines(ROWS)), {"header_row": 0, "text": 0}, ROWS),
    "two-texts.csv": (table(FRAME.set_axis(["it's (all) said", "label"], axis=1).assign(head=[f"help me now {n}" for n in range(24)])), {}, ROWS),
    "two-labels.csv": (table(FRAME.set_axis(["text", "-the $team"], axis=1).assign(who=[*"abcdef"] * 4)), {}, ROWS),
    "sheets.xlsx": (two_sheets, {}, ROWS),
    "questions.json": (two_questions, {}, ROWS),
    "label-studio.csv": (table(IMPORTED), {}, ROWS),
    "days.csv": (table(DATED), {"split_by_date": "at"}, ROWS),
    "months.csv": (table(DATED), {"split_by_date": "month"}, ROWS),
}  # fmt: skip


@pytest.mark.parametrize("name", REFUSED)
def test_following_the_hints_of_a_refusal_gives_the_right_rows(tmp_path, scan, name):
    write, given, expected = REFUSED[name]
    write(tmp_path / name)
    reading, keys = followed(scan, name, **given)
    assert keys != given
    assert reading.pairs == expected


@pytest.mark.parametrize(
    ("name", "classes"),
    [("no-header-two-labels.txt", {"OTHER", "RUDE"}), ("no-header-source-first.tsv", {"0", "1"})],
)
def test_a_corpus_without_a_header_is_told_so_and_then_its_label_column(scan, name, classes):
    with pytest.raises(BadInput, match="seems to have no header"):
        scan(CASES / name)
    reading, keys = followed(scan, CASES / name)
    assert keys == {"header_row": "0", "label": "2"}
    assert {label for _, label in reading.pairs} == classes


@pytest.mark.parametrize(
    ("usual", "odd"),
    [("<=50K", "<=50k "), ("it's", "It's\t"), ("über", "über\xa0"), ("-1", "-1.0"), ("$a *", "$A  *"), ("a\\=b\\", "A\\=b \\")],
)  # fmt: skip
def test_following_a_warning_merges_any_two_spellings(tmp_path, scan, usual, odd):
    FRAME.assign(label=[usual, odd, "other"] * 8).to_parquet(tmp_path / "a.parquet")
    reading = scan("a.parquet", **pasted(scan("a.parquet").notes))
    assert [label for _, label in reading.pairs] == [usual, usual, "other"] * 8


@pytest.mark.parametrize("lone", ["*a*", "\\*a*", "* *", "a?", "*", "a\\"])
def test_following_a_warning_drops_that_class_and_no_other(tmp_path, scan, lone):
    others = ["a b", "*a* *", "ab", "*a*" if lone != "*a*" else "\\*a*"] * 5
    FRAME[:21].assign(label=[lone, *others]).to_parquet(tmp_path / "a.parquet")
    reading = scan("a.parquet", **pasted(scan("a.parquet").notes, -1))
    assert [label for _, label in reading.pairs] == others


def test_following_a_note_scores_on_the_true_labels(tmp_path, scan):
    FRAME.assign(**{"True label": FRAME["label"]}).to_csv(tmp_path / "a.csv", index=False)
    assert '"True label" for the true label' in scan("a.csv", **pasted(scan("a.csv").notes)).notes


def test_the_second_hint_on_an_open_single_quote_keeps_it_as_one_text(scan):
    rows = with_texts({0: "'late, again'", 3: "'the total is wrong", 11: "it was 15'"})
    with pytest.raises(BadInput, match="a quote opens here") as refusal:
        scan("a.csv", "text,label\n" + lines(rows))
    assert len(scan("a.csv", **pasted(str(refusal.value), 1)).pairs) == 16
