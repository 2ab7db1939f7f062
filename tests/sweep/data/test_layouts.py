"""Workbooks, folders, splits and test files as people bring them."""

import io
import json
import tarfile
import zipfile

import openpyxl
import pytest

from sweep import BadInput
from sweep.data.catalogue.converters import yelp_2016
from tests.sweep.data.rows import (
    CSV,
    RECORDS,
    ROWS,
    json_lines,
    label_first,
    lines,
    write_opendocument,
)


def write_files(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(content)


def class_folders(prefix, rows):
    return {f"{prefix}/{label}/{n}.txt": text for n, (text, label) in enumerate(rows)}


def test_a_merged_cell_labels_each_of_its_rows_and_a_merged_title_is_no_header(tmp_path, scan):
    rows, book = sorted(ROWS, key=lambda row: row[1]), openpyxl.Workbook()
    for row in [("Tickets",), ("text", "label"), *rows]:
        book.active.append([None, *row])
    for cells in ("B1:C1", "C3:C10", "C11:C18", "C19:C30"):
        book.active.merge_cells(cells)
    book.save(tmp_path / "a.xlsx")
    assert scan("a.xlsx").pairs == rows


def test_a_merged_cell_labels_each_of_its_rows_in_opendocument_too(tmp_path, scan):
    rows, spanned = sorted(ROWS, key=lambda row: row[1]), 'table:number-rows-spanned="8"'
    cells = [["", x, "" if n % 8 else (y, spanned)] for n, (x, y) in enumerate(rows)]
    write_opendocument(tmp_path / "a.ods", [2, ["", "text", "label"], *cells, 1_000_000])
    assert scan("a.ods").pairs == rows


def test_a_folder_inside_a_folder_is_entered(tmp_path, scan):
    write_files(tmp_path / "a", class_folders("b/tickets", ROWS) | {"b/about.txt": "Ours"})
    assert sorted(scan("a").pairs) == sorted(ROWS)


@pytest.mark.parametrize(
    ("train", "test"),
    [("news-train", "news-test"), ("train", "eval"), ("train", "hold-out"), ("TrainSet", "TestSet")],
)  # fmt: skip
def test_folders_whose_names_mention_a_split_are_no_classes(tmp_path, scan, train, test):
    write_files(tmp_path / "a", class_folders(train, ROWS[:12]) | class_folders(test, ROWS[12:]))
    reading = scan("a")
    assert (sorted(reading.pairs), reading.sizes) == (sorted(ROWS), (12, 12))


def test_any_folder_that_has_the_training_folders_classes_is_no_class(tmp_path, scan):
    write_files(tmp_path / "a", class_folders("train", ROWS[:12]) | class_folders("x", ROWS[12:]))
    assert sorted(scan("a").pairs) == sorted(ROWS)
    (tmp_path / "a/train").rename(tmp_path / "a/y")
    assert 'took the outer folders, such as "x", for the classes' in scan("a").notes


@pytest.mark.parametrize(
    ("train", "test"),
    [
        ("train_test_split/train", "train_test_split/test"),
        ("test-run/train", "test-run/test"),
        ("dev_tickets_train", "dev_tickets_test"),
        ("train_dev_tickets", "test_dev_tickets"),
        ("train", "eval"),
    ],
)
def test_the_words_in_which_files_names_differ_give_the_split(tmp_path, scan, train, test):
    files = {f"{train}.jsonl": RECORDS[:12], f"{test}.jsonl": RECORDS[12:]}
    write_files(tmp_path / "a", {name: json_lines(rows) for name, rows in files.items()})
    assert scan("a").sizes == (12, 12)


def test_files_that_are_pooled_though_one_is_for_training_get_a_note(tmp_path, scan):
    write_files(tmp_path / "a", {"train.csv": CSV, "unseen.csv": "text,label\nlate,login"})
    assert "pooled the files, since no split is named by" in scan("a").notes


def test_an_underscore_hides_a_table_by_name_and_never_a_class(tmp_path, scan):
    rows = [(text, label.replace("login", "_misc")) for text, label in ROWS]
    write_files(tmp_path / "a", class_folders("b", rows) | {"__MACOSX/b/0.txt": "junk"})
    assert sorted(scan("a").pairs) == sorted(rows)
    write_files(tmp_path / "c", {"a.csv": CSV, "_old.csv": CSV, "_SUCCESS": ""})
    reading = scan("c")
    assert reading.pairs == ROWS
    assert 'passed over "_old.csv"\n' in reading.notes


def test_notes_beside_shards_are_passed_over_and_named(tmp_path, scan):
    files = {"data/part-0.jsonl": json_lines(RECORDS[:12]), "data/part-1.json": json.dumps(RECORDS[12:])}  # fmt: skip
    files |= {f"data/{name}": "Ours" for name in ("README.md", "LICENSE", "CHANGELOG.txt")}
    files |= {"dataset_info.json": '{"features": {"text": {}}}', "stats.json": '{"rows": 24}'}
    write_files(tmp_path / "a", files | {"classes.json": '{"names": ["billing", "login"]}'})
    reading = scan("a")
    assert reading.pairs == ROWS
    assert 'passed over "classes.json"' in reading.notes
    write_files(tmp_path / "a", {"other.csv": "body,queue\nlate,bug"})
    with pytest.raises(BadInput, match="Shards must be alike"):
        scan("a")


def test_a_class_that_the_test_set_lacks_is_pointed_out_and_can_be_dropped(tmp_path, scan):
    unlabelled = [(f"who knows {n}", "unsup") for n in range(6)]
    files = class_folders("imdb/train", ROWS[:18] + unlabelled) | class_folders("imdb/test", ROWS[18:])  # fmt: skip
    write_files(tmp_path / "a", files)
    assert 'the test set has no row of "unsup"' in scan("a").notes
    assert "--label-map unsup=" in scan("a").notes
    assert scan("a", label_map={"unsup": ""}).sizes == (18, 6)


@pytest.mark.parametrize(
    "shape",
    [list, lambda rows: [list(x.values()) for x in rows], lambda rows: {k: [x[k] for x in rows] for k in rows[0]}],
)  # fmt: skip
def test_json_keyed_by_split_keeps_its_split(scan, shape):
    reading = scan(
        "a.json", json.dumps({"train": shape(RECORDS[:12]), "test": shape(RECORDS[12:])})
    )
    assert (reading.pairs, reading.sizes) == (ROWS, (12, 12))


@pytest.mark.parametrize(
    "test",
    [None, "index,text\n0,late\n1,lost", "text,label\nlate,-1\nlost,-1", "text,label\nlate,"],
)
def test_the_validation_split_is_the_test_set_where_no_test_has_labels(tmp_path, scan, test):
    files = {"train.csv": "text,label\n" + lines(ROWS[:15]), "dev.csv": "text,label\n" + lines(ROWS[15:])}  # fmt: skip
    write_files(tmp_path / "a", files | ({"test.csv": test} if test else {}))
    reading = scan("a")
    assert reading.sizes == (15, 9)
    assert 'took the split "dev" for the test set' in reading.notes


def test_a_hugging_face_dataset_without_test_labels_is_tested_on_its_validation(tmp_path, scan):
    import datasets

    names = ["billing", "login", "delivery"]
    features = datasets.Features(text=datasets.Value("string"), label=datasets.ClassLabel(names=names))  # fmt: skip
    parts = {"train": RECORDS[:15], "validation": RECORDS[15:], "test": [{"text": "a", "label": -1}]}  # fmt: skip
    saved = {name: datasets.Dataset.from_list(rows, features) for name, rows in parts.items()}
    datasets.DatasetDict(saved).save_to_disk(tmp_path / "a/inner")
    reading = scan("a")
    assert (reading.pairs, reading.sizes) == (ROWS, (15, 9))


def test_the_training_files_options_serve_the_test_file_unless_it_is_clean(tmp_path, scan):
    rows = [(f"café {text}", label) for text, label in ROWS]
    keys = {"header_row": 0, "encoding": "cp1252", "test": tmp_path / "test.csv"}
    (tmp_path / "train.csv").write_text(lines(label_first(rows[:18])), "cp1252")
    for content, encoding in ((lines(label_first(rows[18:])), "cp1252"), ("text,label\n" + lines(rows[18:]), "utf-8")):  # fmt: skip
        (tmp_path / "test.csv").write_text(content, encoding)
        reading = scan("train.csv", **keys)
        assert (reading.pairs, reading.sizes) == (rows, (18, 6))


def test_half_an_emoji_is_replaced_and_that_is_said(scan):
    reading = scan("a.jsonl", json_lines([{"text": "cut \ud83d", "label": "login"}, *RECORDS]))
    assert reading.pairs == [("cut \ufffd", "login"), *ROWS]
    assert "half a character" in reading.notes


def test_yelps_zip_that_holds_a_tar_is_read(tmp_path):
    review = json.dumps({"text": "good", "stars": 5.0, "date": "2016-01-02"}).encode()
    member, packed = tarfile.TarInfo("yelp_academic_dataset_review.json"), io.BytesIO()
    member.size = len(review)
    with tarfile.open(fileobj=packed, mode="w:gz") as tar:
        tar.addfile(member, io.BytesIO(review))
    with zipfile.ZipFile(tmp_path / "Yelp-JSON.zip", "w") as archive:
        archive.writestr("__MACOSX/Yelp JSON/._yelp_dataset.tar", "junk")
        archive.writestr("Yelp JSON/yelp_dataset.tar", packed.getvalue())
        archive.extractall(tmp_path / "unpacked")
    for source in ("Yelp-JSON.zip", "unpacked"):
        assert list(yelp_2016(tmp_path / source)) == [{"text": "good", "label": "5"}]


def test_what_an_earlier_version_misread_is_read_again_and_that_is_said(tmp_path, store, read):
    (tmp_path / "a.csv").write_text(CSV)
    right = read(tmp_path / "a.csv")[0]
    [key], earlier = store.corpora.keys(), right.model_copy(update={"reader": 1})
    store.corpora[key] = earlier
    assert read(tmp_path / "a.csv")[0] == right
    store.corpora[key] = earlier.model_copy(update={"train": right.test})
    again = read(tmp_path / "a.csv")[0]
    assert again.train == right.train
    assert again.notes[-1].startswith("an earlier version read or split this file differently")
