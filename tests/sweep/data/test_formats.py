"""Files as people save them."""

import csv
import json
import zipfile

import pandas as pd
import pyarrow as pa
import pytest

from sweep import BadInput
from sweep.data.corpus import checks
from sweep.data.corpus.frames import with_frames_saved
from sweep.data.formats.data_file import ReadOptions
from sweep.data.formats.opening import open_file
from tests.support import tickets

FRAME = tickets(200, classes=("NA", "007", "1.10", "None"))
FRAME.loc[:3, "text"] = ["null", 'two\nlines, "quoted"', "привет 🙂", "long " * 6000]
CSV = FRAME.to_csv(index=False)


def workbook(path, sheets, **options):
    with pd.ExcelWriter(path) as writer:
        for name, frame in sheets.items():
            frame.to_excel(writer, sheet_name=name, index=False, **options)
            writer.sheets[name]["A1"] = writer.sheets[name]["A1"].value or "Tickets"


def zipped(path):
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("export/a.csv", CSV)
        archive.writestr("__MACOSX/export/._a.csv", "junk")


def zstd(path):
    with pa.output_stream(path) as stream:
        stream.write(CSV.encode())


def shards(path):
    path.mkdir()
    (path / "_SUCCESS").touch()
    (path / "README.md").write_text("An export")
    FRAME[:50].to_csv(path / "part-2.csv", index=False)
    FRAME[50:].rename(columns=str.upper).iloc[:, ::-1].to_parquet(
        path / "part-10.parquet", index=False
    )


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
    "title.csv": lambda path: path.write_text(f"Tickets, March\n\n{FRAME.to_csv(index=False, sep=';')}"),
    "padded title.csv": lambda path: path.write_text(f"Tickets,\nExported by,Anna\n,\n{CSV}"),
    "spaced.csv": lambda path: path.write_text(FRAME.to_csv(index=False, sep="|", quoting=csv.QUOTE_ALL).replace("|", ", ")),
    "sep.csv": lambda path: path.write_text(f"sep=;\n{FRAME.to_csv(index=False, sep=';')}"),
    "joined.csv": lambda path: path.write_text(FRAME[:9].to_csv(index=False) + FRAME[9:].to_csv(index=False)),
    "tabs.txt": lambda path: FRAME.to_csv(path, index=False, sep="\t"),
    "a.csv.gz": lambda path: FRAME.to_csv(path, index=False),
    "a.jsonl.xz": lambda path: FRAME.to_json(path, orient="records", lines=True),
    "a.csv.zst": zstd,
    "a.zip": zipped,
    "records.json": lambda path: FRAME.to_json(path, orient="records", indent=2),
    "lines.json": lambda path: FRAME.to_json(path, orient="records", lines=True),
    **{f"{form}.json": lambda path, form=form: FRAME.to_json(path, orient=form) for form in ("columns", "index", "split")},
    "lists.json": lambda path: path.write_text(json.dumps(FRAME.to_dict("list"))),
    "wrapped.json": lambda path: path.write_text(json.dumps({"count": 200, "items": FRAME.to_dict("records")})),
    "plain.xlsx": lambda path: FRAME.to_excel(path),
    "title.xlsx": lambda path: workbook(path, {"Notes": pd.DataFrame({"a": [1]}), "Data": FRAME}, startrow=2, startcol=1),
    "shards": shards,
    "categories.parquet": lambda path: FRAME.astype({"label": "category"}).to_parquet(path, row_group_size=7),
}  # fmt: skip


@pytest.mark.parametrize("name", SAVED_FORMS)
def test_every_saved_form_gives_the_same_corpus(tmp_path, read, name):
    SAVED_FORMS[name](tmp_path / name)
    corpus, train, test = read(tmp_path / name)
    rows = pd.concat([train, test]).sort_values("id")
    assert rows[["text", "label"]].to_numpy().tolist() == FRAME.to_numpy().tolist()
    assert corpus.train == read(FRAME)[0].train


def test_a_frame_is_saved_without_its_other_columns_values(tmp_path, read):
    frame = FRAME.astype(object).assign(secret="s", odd=[{}] * len(FRAME))
    [entry] = with_frames_saved({"datasets": [frame]}, tmp_path)["datasets"]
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
        ("a.csv", b"id,a,b\n1,x,y", "which column of a.csv is the text. Its columns: id, a, b"),
        ("a.csv", b"Exported by,Anna\n\na,b\nx,y", "whether row 1 is the header.*--header-row"),
        (
            "a.csv",
            b"it is late,x\nit is broken,x\nit is wrong,x\nit is gone,y\nit is lost,y",
            "looks like data",
        ),
        ("a.csv", "text,label\na,b".encode("utf-16"), "--encoding"),
        ("a.csv", "text,label\na,b".encode("utf-16-le"), "--encoding"),
        ("a.csv.gz", b"text,label", "Cannot read"),
        ("a.xlsx", b"text,label", "as a workbook"),
        ("a.json", b"[1, 2]", "holds no table"),
        ("a.json", b'[{"text": ', "line 1: not JSON"),
        ("a.txt", b"__label__a __label__b text", "multi-label"),
        ("a.csv", b"", "is empty"),
        ("a.csv", b"text,label\n", "no row with"),
        ("a.csv", b"text,label\ncaf\xe9,a", "UTF-8"),
        ("a.csv", b"text,label\na,x\nb, c,y", "line 3: 3 fields where the header has 2"),
        ("a.csv", b'label,text\nx,a\ny,"open\nx,b', "line 3: unexpected end"),
        ("a.csv", b"text,text,label\na,b,c", '2 columns "text"'),
        ("a.csv", b"text,label\na,x\nb,x\nc,x", "one class only"),
        ("a.csv", b"text,label\na,1\nb,2\nc,3", "right label column"),
        ("a.jsonl", b'{"text": "a", "label": ["x", "y"]}', "multi-label"),
        ("a.jsonl", b'{"text": "a", "label": "x"}\n{"text": ', "line 2"),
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


def test_a_very_long_field_is_read_and_one_beyond_the_limit_is_refused(tmp_path, read, monkeypatch):
    FRAME.replace("null", "long " * 100_000).to_csv(tmp_path / "a.csv")
    assert pd.concat(read(tmp_path / "a.csv")[1:])["text"].str.len().max() == 500_000
    monkeypatch.setattr(checks, "MOST_DOCUMENT_BYTES", 400_000)
    with pytest.raises(BadInput, match="Row 0 of a has a text of"):
        read(tmp_path / "a.csv", limit=100)


def test_options_settle_what_a_file_leaves_open(tmp_path, read):
    expected = read(FRAME)[0].train
    FRAME.to_csv(tmp_path / "a.csv", index=False, header=False, encoding="utf-16")
    assert read(tmp_path / "a.csv", encoding="utf-16", header_row=0)[0].train == expected
    workbook(tmp_path / "a.xlsx", {"Old": FRAME[:50], "New": FRAME})
    with pytest.raises(BadInput, match="the sheets Old, New.*--sheet"):
        read(tmp_path / "a.xlsx")
    assert read(tmp_path / "a.xlsx", sheet="New")[0].train == expected


def test_whole_numbers_in_a_workbook_stay_whole(tmp_path, read):
    tickets(classes=(1, 2.5)).to_excel(tmp_path / "a.xlsx")
    assert read(tmp_path / "a.xlsx")[0].classes == ("1", "2.5")


def test_an_accent_stored_apart_makes_no_class_of_its_own(read):
    assert read(tickets(classes=("caf\xe9", "cafe\u0301", "tea")))[0].classes == ("caf\xe9", "tea")


def pairs(*frames):
    return sorted(map(tuple, pd.concat(frames)[["text", "label"]].to_numpy()))


def test_fasttext_lines_and_a_folder_for_each_class_are_read(tmp_path, read):
    frame = tickets(30)
    lines = (f"__label__{row.label} {row.text}\n" for row in frame.itertuples())
    (tmp_path / "a.train").write_text("".join(lines))
    assert pairs(*read(tmp_path / "a.train")[1:]) == pairs(frame)

    for row in frame.itertuples():
        folder = tmp_path / "mail" / ("train" if row.Index < 20 else "test") / row.label
        folder.mkdir(parents=True, exist_ok=True)
        (folder / f"{row.Index}.txt").write_text(row.text)
        (folder / ".DS_Store").write_bytes(b"\xff")
    _, train, test = read(tmp_path / "mail")
    assert (pairs(train), pairs(test)) == (pairs(frame[:20]), pairs(frame[20:]))
    (tmp_path / "mail/train/bug").rename(tmp_path / "mail/train/bugs")
    assert "bugs" in read(tmp_path / "mail")[0].classes


def test_a_shards_path_gives_its_split_and_its_partition(tmp_path, read):
    frame = tickets(30)
    for name, rows in (("train", frame[:20]), ("test", frame[20:])):
        rows.to_parquet(tmp_path / "data" / name, partition_cols="label", index=False)
    _, train, test = read(tmp_path / "data")
    assert (pairs(train), pairs(test)) == (pairs(frame[:20]), pairs(frame[20:]))


def test_a_hugging_face_dataset_keeps_its_splits_and_class_names(tmp_path, read):
    import datasets

    frame = tickets(30)
    whole = datasets.Dataset.from_pandas(frame).class_encode_column("label")
    both = datasets.DatasetDict(train=whole.select(range(20)), test=whole.select(range(20, 30)))
    both.save_to_disk(tmp_path / "saved")
    for name, part in both.items():
        part.to_parquet(tmp_path / f"repository/{name}.parquet")
    [in_memory] = with_frames_saved({"datasets": [both]}, tmp_path)["datasets"]
    for keys in (
        {"path": tmp_path / "saved"},
        {"huggingface": str(tmp_path / "repository")},
        in_memory,
    ):
        _, train, test = read(**keys)
        assert (pairs(train), pairs(test)) == (pairs(frame[:20]), pairs(frame[20:]))


def test_rows_without_their_last_fields_are_read_only_where_that_is_asked_for(tmp_path):
    (tmp_path / "check.csv").write_text("row,text,true_label\n1,late,bug\n2,lost\n")
    file = open_file(tmp_path / "check.csv", ReadOptions(pad_short_rows=True))
    assert pa.concat_tables(file.strings(["true_label"]))[0].to_pylist() == ["bug", ""]
    with pytest.raises(BadInput, match="line 3: 2 fields"):
        list(open_file(tmp_path / "check.csv", ReadOptions()).strings(["text"]))
