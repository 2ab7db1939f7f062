"""A folder that holds some rows twice gives each of them once, or a message."""

import pandas as pd
import pytest

from sweep import BadInput
from tests.support import tickets

# Each format spells these columns in its own way.
ALL = tickets(60, classes=(0, 1, 2)).assign(
    opened=pd.date_range("2024-01-01", periods=60), urgent=[True, False] * 30, hours=[1.0, None, 1 / 3] * 20
)  # fmt: skip
ALL.loc[59] = ALL.loc[0]  # a true repeat, which stays
SHUFFLED = ALL.sample(frac=1, random_state=0)
WRITERS = {
    "csv": lambda rows, path: rows.to_csv(path, index=False),
    "gz": lambda rows, path: rows.to_csv(path, index=False),
    "tsv": lambda rows, path: rows.to_csv(path, sep="\t"),  # with its index
    "parquet": lambda rows, path: rows.to_parquet(path, index=False),
    "jsonl": lambda rows, path: rows.to_json(path, orient="records", lines=True, date_format="iso"),
    "xlsx": lambda rows, path: rows.to_excel(path, index=False),
}


@pytest.fixture
def folder(tmp_path, scan):
    def scan_folder(files):
        for name, rows in files.items():
            (path := tmp_path / "a" / name).parent.mkdir(parents=True, exist_ok=True)
            WRITERS[name.rpartition(".")[2]](rows, path)
        return scan("a")

    return scan_folder


def pairs(rows):
    return sorted(zip(rows["text"], rows["label"].astype(str), strict=True))


@pytest.mark.parametrize(
    "files",
    [
        *({"a.csv": ALL, f"a.{other}": SHUFFLED} for other in ("parquet", "jsonl", "xlsx", "tsv", "csv.gz")),
        {"a.csv": ALL, "a (1).csv": ALL, "backup/a.parquet": SHUFFLED.iloc[:, ::-1]},
        {"all.csv": SHUFFLED, "part-0.csv": ALL[:57], "part-1.csv": ALL[57:]},
        {"all.csv": ALL, "sample.csv": SHUFFLED[:15]},
        {"all.csv": ALL} | {f"label={x}/0.parquet": ALL[ALL["label"] == x].drop(columns="label") for x in range(3)},
        {"part-00000-a1.parquet": ALL, "part-00000-b2.parquet": SHUFFLED},
        {"x-00000-of-00001.parquet": ALL, "x-00000-of-00002.parquet": ALL[:30], "x-00001-of-00002.parquet": ALL[30:]},
        {"0.csv": ALL[:30], "1.csv": ALL[30:]} | {f"{n}.parquet": SHUFFLED[n::3] for n in range(3)},
    ],
    ids=lambda files: " ".join(files),
)  # fmt: skip
def test_rows_that_two_files_hold_are_read_once(folder, files):
    reading = folder(files)
    assert sorted(reading.pairs) == pairs(ALL)
    assert "whose rows the other files hold too" in reading.notes


@pytest.mark.parametrize(
    "more",
    [{"all.csv": SHUFFLED}, {"train_full.csv": ALL}, {"train.parquet": ALL[:35], "test.parquet": ALL[35:]}],
)  # fmt: skip
def test_copies_do_not_cost_a_folder_its_split(folder, more):
    assert folder({"train.csv": ALL[:35], "test.csv": ALL[35:]} | more).sizes == (35, 25)


def test_a_file_that_names_no_split_does_not_pool_the_test_file_with_the_rest(folder):
    reading = folder({"train.csv": ALL[:25], "test.csv": ALL[25:50], "more.csv": ALL[50:]})
    assert reading.sizes == (25, 25)
    assert 'no split is named by "more.csv"' in reading.notes


def test_test_rows_that_are_training_rows_too_are_a_leak_and_no_copy(folder):
    reading = folder({"train.csv": ALL, "test.csv": ALL[:20]})
    assert "20 test texts are also in the training set" in reading.notes


def test_shards_of_a_few_texts_that_recur_are_all_read(folder):
    common = pd.concat([ALL[:12]] * 5)
    assert len(folder({"0.csv": common, "1.csv": common[:40], "2.csv": common[:1]}).pairs) == 101


def test_texts_that_recur_within_the_shards_as_they_do_across_them_are_all_read(folder):
    rows = pd.concat([tickets(400), tickets(60)]).sample(frac=1, random_state=0)
    assert len(folder({f"{n}.csv": rows[n::3] for n in range(3)}).pairs) == 460


@pytest.mark.parametrize(
    "other",
    [
        ALL.assign(label=SHUFFLED["label"].to_numpy())[:50],
        ALL[10:],
        ALL.assign(text="'" + ALL["text"].str.replace(" ", ", "))[:50],
        ALL.assign(text="<p>" + ALL["text"].str.replace(" ", " &amp;amp; ") + "</p>")[:50],
        pd.concat([ALL[35:59], tickets(60, (0, 1, 2), seed=1)]),  # overlapping exports
    ],
)
def test_files_that_share_their_texts_but_differ_are_refused(folder, other):
    with pytest.raises(BadInput, match='Texts of "a.csv", "b.parquet" are in other files'):
        folder({"a.csv": ALL[:50], "b.parquet": other})


def test_long_numbers_as_labels_tell_two_files_apart(folder):
    with pytest.raises(BadInput, match="would be read twice"):
        folder({f"{n}.csv": ALL.assign(label=43211500 + ALL.index % n) for n in (2, 3)})


@pytest.mark.parametrize(
    ("first", "second", "rows"),
    [
        *(("{}/{}.txt", x, 60) for x in ("backup/{}/{}.txt", "{}/old/{}.txt", "{} copy/{}.txt")),
        *(("{}/{}.txt", x, 60) for x in ("{}/{} (1).txt", "{}/Copy of {}.txt", "{}/{}.txt.bak")),
        ("x/{}/{}.txt", "x copy/{}/{}.txt", 60),
        ("x/{}/{}.txt", "x/{1}.txt", 60),  # which are in no class
        ("train/{}/{}.txt", "test/{}/{}.txt", 120),
    ],
)
def test_a_copy_in_class_folders_is_neither_a_row_nor_a_class(tmp_path, scan, first, second, rows):
    for place, sign in (first, "&"), (second, "&amp;"):
        for row in ALL.itertuples():
            path = tmp_path / "a" / place.format("abc"[row.label], row.Index)
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(f"{row.text} {sign} so on")
    assert f"read {rows} rows in 3 classes" in scan("a").notes
