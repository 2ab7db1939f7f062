from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from sweep import BadInput
from sweep.data.corpus import ingest as ingesting
from sweep.data.corpus.docstrings import SUBPACKAGES
from sweep.data.corpus.frames import with_frames_saved
from sweep.data.corpus.ingest import ingest
from sweep.data.corpus.scan import scan_dataset
from sweep.data.corpus.sources import source_of
from sweep.running.arguments import entry_of
from sweep.store.copies import stored_copies
from sweep.store.folder import Folder
from sweep.study.datasets import DatasetEntry
from tests.support import tickets


def test_the_split_is_70_30_in_each_class(read):
    frame = tickets(1000, classes=["big"] * 9 + ["small"])
    _, train, test = read(frame)
    assert test["label"].value_counts().to_dict() == {"big": 270, "small": 30}
    assert sorted([*train["id"], *test["id"]]) == list(range(1000))


def test_identical_texts_fall_on_one_side_and_a_lone_row_trains(read):
    frame = tickets(100)
    lone = pd.DataFrame({"text": ["alone"], "label": ["rare"]})
    _, train, test = read(pd.concat([frame, frame.assign(label="bug"), frame[:40], lone]))
    assert not set(train["text"]) & set(test["text"])
    assert "rare" in set(train["label"])


def test_a_published_split_is_kept_and_what_is_left_out_is_counted(read):
    frame = tickets(100).assign(split=["train"] * 50 + ["Test"] * 45 + ["dev"] * 5)
    frame.loc[0, "text"], frame.loc[1, "text"], frame.loc[2, "label"] = None, " \n", ""
    corpus, train, test = read(frame)
    assert (list(train["id"]), list(test["id"])) == (list(range(3, 50)), list(range(50, 95)))
    assert corpus.notes == (
        'took the column "text" for the text, "label" for the label, "split" for the split',
        "left out 2 rows with no text",
        "left out 1 row with no label",
        'read 97 rows in 3 classes: "billing" 33, "bug" 32, "delivery" 32',
        'left out 5 rows with a split other than "train" and "test"',
        "split into 47 training rows and 45 test rows",
    )


def test_labels_that_are_nearly_one_are_pointed_out(read):
    corpus, *_ = read(tickets(classes=["bug", "Bug ", "other"]))
    assert corpus.notes[2].startswith('"Bug " and "bug" differ only in case or spacing')


def test_a_larger_limit_extends_the_same_sample(read):
    small, large = (set(pd.concat(read(tickets(), limit=n)[1:])["id"]) for n in (50, 100))
    assert (len(small), len(large)) == (50, 100)
    assert small < large
    assert max(small) > 200


def test_many_shards_hold_the_same_rows(read, store, monkeypatch):
    monkeypatch.setattr(ingesting, "SHARD_BYTES", 1)
    frame = tickets(10_000)
    corpus, train, _ = read(frame)
    assert store.sets[corpus.train.key].shards == 3
    assert list(train["text"]) == list(frame["text"][train["id"]])


def test_the_copies_that_a_scan_keeps_are_those_that_its_sets_show(read, store):
    frame = tickets(300)
    corpus, *_ = read(pd.concat([frame, frame[:40].assign(text=frame["text"].str.upper())]))
    found = partial(stored_copies.__wrapped__, store, corpus.train.key, corpus.test.key)
    assert list((kept := found())[300:]) == list(range(40))
    [file] = Path(store.root.path).glob("sets/*.copies-*")
    file.write_bytes(b"damaged")
    assert found().equals(kept)


def test_a_file_that_changes_between_the_passes_is_not_stored(tmp_path, store):
    tickets().to_csv(tmp_path / "a.csv")
    found = scan_dataset(DatasetEntry(path=tmp_path / "a.csv"), store)
    tickets(seed=1).to_csv(tmp_path / "a.csv")
    with pytest.raises(BadInput, match="changed while"):
        ingest(found, store)
    assert not store.sets.keys()


def test_filler_never_holds_a_test_document(tmp_path, read, store):
    tickets().to_csv(tmp_path / "a.csv")
    corpus, train, _ = read(tmp_path / "a.csv", filler=str(tmp_path / "a.csv"))
    assert store.documents(corpus.filler.key)["text"].to_pylist() == list(train["text"])


def test_a_composition_is_labelled_by_source(tmp_path, read, monkeypatch):
    monkeypatch.setenv("NOISESWEEP_DATA", str(tmp_path))
    pq.write_table(pa.table({"text": list(tickets(40, seed=1)["text"])}), tmp_path / "news.parquet")
    tickets().rename(columns={"text": "body"}).to_csv(tmp_path / "mail.csv")
    parts = ["news", {"path": tmp_path / "mail.csv", "text": "body", "limit": 60}]
    rows = pd.concat(read(name="both", compose=parts)[1:])
    assert rows["label"].value_counts().to_dict() == {"mail": 60, "news": 40}
    assert set(rows["text"][rows["label"] == "mail"]) < set(tickets()["text"])


def test_docstrings_needs_no_download(read):
    corpus, train, test = read(name="docstrings")
    texts = pd.concat([train, test])["text"]
    assert corpus.classes == SUBPACKAGES
    assert len(texts) > 3000
    assert texts.is_unique
    assert texts.str.split().map(len).min() >= 12


def test_obvious_columns_are_chosen_and_that_is_said(read):
    frame = tickets().sort_values("label").set_axis(["Problem", "Team"], axis=1)
    frame = frame.assign(number=range(300), opened=[f"2024-01-0{n % 9 + 1}" for n in range(300)])
    corpus, *_ = read(frame)
    assert corpus.classes == ("billing", "bug", "delivery")
    assert corpus.notes[0] == 'took the column "Problem" for the text, "Team" for the label'
    with pytest.raises(
        BadInput, match="is the label. Its columns: Problem, Team, number, opened, urgent"
    ):
        read(frame.assign(urgent=[0, 1] * 150))


def test_text_without_spaces_is_found_and_a_column_of_ids_is_refused(read):
    frame = pd.DataFrame(
        {"内容": [f"我的包裹还没有送到第{n}天" for n in range(60)], "类别": ["慢", "坏"] * 30}
    )
    assert read(frame)[0].text_columns == ("内容",)
    with pytest.raises(BadInput, match="as a column of ids would"):
        read(tickets().assign(label=[*range(280), *range(20)]))


def test_text_columns_are_joined_and_the_users_id_comes_along(read):
    frame = tickets().assign(subject=["Help", None] * 150, ticket=[f"T-{n}" for n in range(300)])
    rows = pd.concat(read(frame, text=["subject", "text"], id="ticket")[1:]).sort_values("id")
    assert list(rows["text"][:2].tolist()) == [f"Help\n{frame['text'][0]}", frame["text"][1]]
    assert list(rows["input_id"]) == list(frame["ticket"])


def test_training_keeps_the_given_labels_and_the_test_rows_get_the_true_ones(read):
    frame = tickets().assign(gold=["bug", "bug", "delivery"] * 100)
    corpus, train, test = read(frame, true_label="gold")
    assert list(train["label"]) == list(frame["label"][train["id"]])
    assert list(test["label"]) == list(test["true_label"]) == list(frame["gold"][test["id"]])
    assert corpus.wrong_labels == (train["id"] % 3 == 0).mean()
    assert corpus.train.key != read(frame)[0].train.key


def test_a_test_file_is_the_whole_test_set_and_may_have_its_own_columns(tmp_path, read):
    frame, gold = tickets().set_axis(["body", "queue"], axis=1), tickets(40, seed=1)
    gold.to_json(tmp_path / "gold.json", orient="records")
    _, train, test = read(frame, text="body", label="queue", test=tmp_path / "gold.json", limit=100)
    assert (len(train), list(test["text"])) == (100, list(gold["text"]))
    assert not set(train["id"]) & set(test["id"])
    gold.assign(label=gold["label"] + "s").to_json(tmp_path / "gold.json", orient="records")
    with pytest.raises(BadInput, match="spelt alike"):
        read(frame, test=tmp_path / "gold.json")


def test_a_split_by_date_tests_on_the_newest_and_guesses_no_format(read):
    days = pd.date_range("2024-01-01", periods=100).repeat(3)[::-1]
    assert list(read(tickets().assign(at=days), split_by_date="at")[2]["id"]) == list(range(90))
    frame = tickets().assign(at=days.strftime("%d/%m/%Y"))
    with pytest.raises(BadInput, match="09/04/2024.*--date-format"):
        read(frame, split_by_date="at")
    assert list(read(frame, split_by_date="at", date_format="%d/%m/%Y")[2]["id"]) == list(range(90))


@pytest.mark.parametrize("form", ["%m.%Y", "%m.%y", "%m%Y", "%d%m%Y", "%Y.%m", "%Y%m", "%Y%m%d"])
def test_dates_are_taken_for_numbers_only_if_they_sort_as_numbers(read, form):
    months = pd.date_range("2019-01-01", periods=20, freq="MS").repeat(15)[::-1]
    frame, keys = tickets().assign(at=months.strftime(form)), {"split_by_date": "at"}
    if not form.startswith("%Y"):
        with pytest.raises(BadInput, match=f"sorted wrongly.*--date-format {form}"):
            read(frame, **keys)
        keys["date_format"] = form
    corpus, _, test = read(frame, **keys)
    assert list(test["id"]) == list(range(90))
    assert f'the test rows are dated from "{frame["at"][89]}" to "{frame["at"][0]}"' in corpus.notes


@pytest.mark.parametrize(("groups", "tested"), [(30, 90), (2, 150)])
def test_a_split_by_group_keeps_each_on_one_side(read, groups, tested):
    _, train, test = read(
        tickets().assign(firm=[n % groups for n in range(300)]), split_by_group="firm"
    )
    assert not set(train["id"] % groups) & set(test["id"] % groups)
    assert len(test) == tested


def test_the_columns_of_a_frame_without_a_header_are_named_by_their_numbers(tmp_path, read):
    frame = (
        tickets().assign(ticket=range(300))[["ticket", "text", "label"]].set_axis(range(3), axis=1)
    )
    study = {"datasets": [{"data": frame, "id": 0, "text": 1, "label": 2}]}
    [entry] = with_frames_saved(study, tmp_path)["datasets"]
    rows = pd.concat(read(**entry)[1:]).sort_values("id")
    assert (
        rows[["input_id", "text", "label"]].to_numpy().tolist()
        == frame.astype(str).to_numpy().tolist()
    )
    given = entry_of(
        frame[[1, 2]].set_axis([0, 1], axis=1), Folder(tmp_path / "out"), text=0, label=np.int64(1)
    )
    assert next(source_of(given).batches())["label"].to_pylist() == list(frame[2])
