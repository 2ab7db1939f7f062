import csv
import json

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from sweep import BadInput
from sweep.corpus import ingest as ingesting
from sweep.corpus.docstrings import SUBPACKAGES
from sweep.corpus.frames import with_frames_saved
from sweep.corpus.ingest import ingest
from sweep.corpus.survey import survey
from sweep.folder import Folder
from sweep.store.store import Store
from sweep.study.entries import DatasetEntry
from tests.support import tickets

FRAME = tickets(200, classes=("NA", "007", "1.10", "None"))
FRAME.loc[:3, "text"] = ["null", 'two\nlines, "quoted"', "привет 🙂", "long " * 50_000]


@pytest.fixture
def store(tmp_path):
    return Store(tmp_path / "store")


@pytest.fixture
def read(tmp_path, store):
    """Ingests a frame or a file, and gives the corpus with its training and test rows."""

    def read(data=None, **keys):
        if isinstance(data, pd.DataFrame):
            data.to_parquet(tmp_path / "frame.parquet")
            data = tmp_path / "frame.parquet"
        found = survey(DatasetEntry(**keys | ({"path": data} if data else {})), store)
        ingest(found, store)
        parts = (found.corpus.train, found.corpus.test)
        return found.corpus, *(store.documents(part.key).to_pandas() for part in parts)

    return read


SAVED_FORMS = {
    "plain.csv": lambda path: FRAME.to_csv(path, index=False),
    "excel.CSV": lambda path: FRAME.to_csv(path, index=False, encoding="utf-8-sig", lineterminator="\r\n"),
    "semicolons.csv": lambda path: FRAME.to_csv(path, index=False, sep=";"),
    "tabs.tsv": lambda path: FRAME.to_csv(path, index=False, sep="\t"),
    "quoted.csv": lambda path: FRAME.to_csv(path, quoting=csv.QUOTE_ALL),
    "header.csv": lambda path: FRAME.to_csv(path, index=False, header=["Text ", " LABEL"]),
    "blanks.csv": lambda path: path.write_text(f"\n{FRAME.to_csv(index=False)}\n,\n\n"),
    "escaped.jsonl": lambda path: FRAME.to_json(path, orient="records", lines=True),
    "bom.jsonl": lambda path: path.write_text(
        "\r\n\r\n".join(json.dumps(row, ensure_ascii=False) for row in FRAME.to_dict("records")), "utf-8-sig"
    ),
    "categories.parquet": lambda path: FRAME.astype({"label": "category"}).to_parquet(path, row_group_size=7),
}  # fmt: skip


@pytest.mark.parametrize("name", SAVED_FORMS)
def test_every_saved_form_gives_the_same_corpus(tmp_path, read, name):
    SAVED_FORMS[name](tmp_path / name)
    corpus, train, test = read(tmp_path / name)
    rows = pd.concat([train, test]).sort_values("id")
    assert rows[["text", "label"]].to_numpy().tolist() == FRAME.to_numpy().tolist()
    assert corpus == read(FRAME)[0]


def test_a_frame_is_saved_without_its_other_columns_values(tmp_path, read):
    frame = FRAME.astype(object).assign(secret="s", odd=[{}] * len(FRAME))
    [entry] = with_frames_saved({"datasets": [frame]}, Folder(tmp_path))["datasets"]
    assert read(**entry)[0] == read(FRAME)[0]
    assert pd.read_parquet(entry["path"])["secret"].isna().all()


def test_numbers_in_json_stay_as_typed(tmp_path, read):
    lines = [
        f'{{"text": "t{n}", "label": {["1.10", "1.1", "7", "true"][n % 4]}}}' for n in range(20)
    ]
    (tmp_path / "a.jsonl").write_text("\n".join(lines))
    assert read(tmp_path / "a.jsonl")[0].classes == ("1.1", "1.10", "7", "true")


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", b"id,body,queue\n1,x,y", 'no column "text". Its columns: id, body, queue'),
        ("a.csv", b"", "is empty"),
        ("a.csv", b"text,label\n", "no training row"),
        ("a.csv", b"text,label\ncaf\xe9,a", "UTF-8"),
        ("a.csv", b"text,label\na,x\nb, c,y", "line 3: 3 fields where the header has 2"),
        ("a.csv", b'label,text\nx,a\ny,"open\nx,b', "line 3: unexpected end"),
        ("a.csv", b"text,text,label\na,b,c", '2 columns "text"'),
        ("a.csv", b"text,label\na,x\nb,x\nc,x", "one class only"),
        ("a.csv", b"text,label\na,1\nb,2\nc,3", "right label column"),
        ("a.jsonl", b'{"text": "a", "label": ["x", "y"]}', "multi-label"),
        ("a.jsonl", b'{"text": "a", "label": "x"}\n{"text": ', "line 2"),
        ("a.jsonl", b'{"text": "\\ud83d", "label": "x"}', "UTF-8"),
        ("a.parquet", b"text,label", "Cannot read a.parquet"),
        ("a.csv", b"text,label\na,\"['x', 'y']\"\nb,['x']", "multi-label"),
        ("a.doc", b"", "The file types"),
    ],
)
def test_a_bad_file_is_refused_by_cause_and_nothing_is_written(
    tmp_path, read, name, content, message
):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(BadInput, match=message):
        read(tmp_path / name)
    assert not (tmp_path / "store").exists()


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
        "left out 2 rows with no text",
        "left out 1 row with no label",
        'left out 5 rows with a split other than "train" and "test"',
    )


def test_labels_that_are_nearly_one_are_pointed_out(read):
    corpus, *_ = read(tickets(classes=["bug", "Bug ", "other"]))
    assert corpus.notes == ('"Bug " and "bug" differ only in case or spacing, and are two classes',)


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


def test_a_file_that_changes_between_the_passes_is_not_stored(tmp_path, store):
    tickets().to_csv(tmp_path / "a.csv")
    found = survey(DatasetEntry(path=tmp_path / "a.csv"), store)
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
