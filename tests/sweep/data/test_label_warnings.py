"""Warnings of labels that are likely not what was meant, and the map that mends them."""

import re
import shlex

import pytest

from sweep import BadInput
from sweep.data.corpus.labels import label_warnings
from sweep.data.corpus.scan import scan_dataset
from sweep.study.datasets import DatasetEntry
from sweep.study.yaml_text import parse_yaml
from tests.sweep.data.rows import ROWS, lines, standard_error


def labelled(labels):
    rows = ((text, labels[n % len(labels)]) for n, (text, _) in enumerate(ROWS))
    return lines([("text", "label"), *rows], "\t")


@pytest.mark.parametrize(
    ("labels", "warning", "mended"),
    [
        (["1", "1.0", "0"], '"1" and "1.0" are the same number', {"0": 8, "1": 16}),
        (["1", "1.00E+00", "0"], "are the same number", {"0": 8, "1": 16}),
        (["1", "True", "0"], '"1" and "True" are the same number', {"0": 8, "1": 16}),
        (["it's", "It's ", "b"], "differ only in case or spacing", {"b": 8, "it's": 16}),
        (["a", "b", "a,b", "b, a"], "multi-label: in 12 rows", {"a": 6, "b": 6}),
        (["1", "27", "1,27"], "multi-label: in 8 rows", {"1": 8, "27": 8}),
        (["0", "1", "1,0"], "multi-label: in 8 rows", {"0": 8, "1": 8}),
        (["a", "b", "a#b", "C#"], "multi-label: in 6 rows", {"a": 6, "b": 6, "C#": 6}),
    ],
)
def test_a_warning_shows_the_option_and_the_key_that_mend_it(scan, labels, warning, mended):
    notes = scan("a.tsv", labelled(labels)).notes
    assert warning in notes
    option, key = re.search(r"--label-map (.*) \(in a study, (.*)\)", notes).groups()
    keys = parse_yaml(key, "the warning")
    assert shlex.split(option) == ["=".join(*keys["label_map"].items())]
    reading = scan("a.tsv", **keys)
    after = [label for _, label in reading.pairs]
    assert {label: after.count(label) for label in after} == mended
    assert "--label-map" not in reading.notes


def test_ordinary_classes_get_no_warning():
    classes = ["good", "very good", "not good", "Sci/Tech", "R&D", "1", "2", "1.5", "10", "-1"]
    assert not list(label_warnings(dict.fromkeys(classes, 5)))


def test_the_map_serves_true_labels_and_the_test_file_and_tells_of_a_slip(tmp_path, scan):
    (tmp_path / "test.tsv").write_text(labelled(["1.0", "0"]))
    label_map = {"1.0": "1", "0": "0", "2": None, "slip": "1"}
    reading = scan(
        "a.tsv", labelled(["1", "0", "2"]), test=tmp_path / "test.tsv", label_map=label_map
    )
    assert reading.sizes == (16, 24)
    assert {label for _, label in reading.pairs} == {"0", "1"}
    assert 'dropped the label "2" from 8 rows' in reading.notes
    assert 'kept the label "0" in 8 rows' in reading.notes
    assert 'in the test file, renamed "1.0" to "1" in 12 rows' in reading.notes
    assert 'the label map names "slip", which no row has' in reading.notes
    content = lines([("text", "label", "gold"), *((x, y, y.upper()) for x, y in ROWS)])
    label_map = {label.upper(): label for _, label in ROWS}
    assert scan("b.csv", content, true_label="gold", label_map=label_map).sizes == (18, 6)


def test_a_dry_run_says_what_was_read_and_a_map_without_a_sign_is_refused(tmp_path):
    (tmp_path / "a.tsv").write_text(labelled(["<=50K", ">50K"]))
    command = ["run", "--data", tmp_path / "a.tsv", "--out", tmp_path / "out", "--dry-run"]
    said = standard_error(*command, "--label-map", "<=50K=low")
    assert 'a: took the column "text" for the text, "label" for the label' in said
    assert 'a: read 24 rows in 2 classes: ">50K" 12, "low" 12' in said
    with pytest.raises(BadInput, match="takes OLD=NEW"):
        standard_error(*command, "--label-map", "low")


def test_the_apostrophe_of_our_own_csv_files_is_no_part_of_a_label(tmp_path, scan):
    (tmp_path / "test.tsv").write_text(labelled(["'+ve", "'-ve", "'tis"]))
    reading = scan("a.tsv", labelled(["+ve", "-ve", "'tis"]), test=tmp_path / "test.tsv")
    assert [label for _, label in reading.pairs] == ["+ve", "-ve", "'tis"] * 16
    assert "--label-map" not in reading.notes


@pytest.mark.parametrize(("given", "true"), [(["bill", "ship"], ["Bill", "ship "]), (["0", "1"], ["0.0", "1.0"])])  # fmt: skip
def test_true_labels_that_are_only_spelt_otherwise_are_not_wrong(tmp_path, store, given, true):
    rows = ((text, given[n % 2], true[n % 2]) for n, (text, _) in enumerate(ROWS))
    (tmp_path / "a.csv").write_text(lines([("text", "label", "gold"), *rows]))
    (tmp_path / "test.tsv").write_text(labelled(true))
    for keys in ({"true_label": "gold"}, {"test": tmp_path / "test.tsv"}):
        found = scan_dataset(DatasetEntry(path=tmp_path / "a.csv", **keys), store)
        assert not found.corpus.wrong_labels
        assert {*found.to_store[1].rows["label"]} == {*given}
        assert f'read "{true[0]}" as "{given[0]}"' in str(found.corpus.notes)
        assert "--label-map" not in str(found.corpus.notes)
