import hashlib
import io
import json
import re
import shutil
import tarfile
import threading
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, HTTPServer

import pandas as pd
import pytest

from sweep import BadInput
from sweep.data.catalogue.fetching import fetch, fetch_missing
from sweep.data.catalogue.items import CATALOGUE
from sweep.data.catalogue.locations import cache_folder, datasets_at_hand, vectors_at_hand
from sweep.data.corpus.scan import scan_dataset
from sweep.display import Display
from sweep.progress import Silent
from sweep.store.store import Store
from sweep.study.datasets import DatasetEntry
from tests.support import printed, tickets

QUIET = Silent()
REVIEWS = [
    {"stars": 4.0, "text": "Good soup", "date": "2016-12-31 23:59:59"},
    {"stars": 1.0, "text": "Worse than on 2016-01-01", "date": "2017-01-01 00:00:00"},
]
LAYOUTS = {
    "20news": (
        {"20news-18828/sci.b/12": b"Subject: caf\xe9\n", "20news-18828/alt.a/13": b"first", "20news-18828/alt.a/._13": b"junk"},
        [["first", "alt.a"], ["Subject: café\n", "sci.b"]],
    ),
    "yelp-2016": (
        {"yelp_academic_dataset_review.json": "\n".join(map(json.dumps, REVIEWS)).encode()},
        [["Good soup", "4"]],
    ),
    "reuters": (
        {"reut2-000.sgm": b"<TEXT>&#2;\n<TITLE>A &lt;B></TITLE><DATELINE>X</DATELINE><BODY>Up \xfc\n&#3;</BODY></TEXT>\n<TEXT TYPE=\"UNPROC\">&#2;\nRaw</TEXT>"},
        [["A <B>\nUp ü"], ["Raw"]],
    ),
    "farm-ads": (
        {"farm-ads": b"1 ad-hay bale\n-1 ad-loan\n", "farm-ads-vect": b"1 1:1\n"},
        [["ad-hay bale", "1"], ["ad-loan", "-1"]],
    ),
    "nsf-abstracts": (
        {"P/d/a01.txt": b"NSF Org     : DMS \nAbstract    :\n   Knots\n   untied.\n", "P/d/a02.txt": b"NSF Org : AST\nAbstract :\n Not Available\n"},
        [["Knots untied.", "DMS"]],
    ),
    "imdb": (
        {"aclImdb/train/pos/0_9.txt": "Très bon".encode(), "aclImdb/test/neg/0_1.txt": b"Dull<br />", "aclImdb/train/unsup/0_0.txt": b"no", "aclImdb/train/urls_pos.txt": b"no"},
        [["Dull<br />", "neg", "test"], ["Très bon", "pos", "train"]],
    ),
    "legal-cases": (
        {"corpus/fulltext/06_1.xml": b'<case><catchphrase "id=c0">x</catchphrase><sentences><sentence id="s0">\n A &amp; B.</sentence><sentence id="s1">C & D.</sentence></sentences></case>', "corpus/citations_summ/06_1.xml": b"<sentence>no</sentence>"},
        [["A & B.\nC & D."]],
    ),
}  # fmt: skip


@pytest.fixture(autouse=True)
def _own_cache(tmp_path, monkeypatch):
    monkeypatch.setattr(
        "sweep.data.catalogue.locations.user_cache_path", lambda _: tmp_path / "cache"
    )
    monkeypatch.setenv("no_proxy", "127.0.0.1")


@pytest.fixture
def no_data(monkeypatch):
    monkeypatch.delenv("NOISESWEEP_DATA", raising=False)


def tar_of(files):
    sink = io.BytesIO()
    with tarfile.open(fileobj=sink, mode="w:gz") as tar:
        for name, content in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(content)
            tar.addfile(member, io.BytesIO(content))
    return sink.getvalue()


def cached_files():
    return [path.name for path in cache_folder().rglob("*") if path.is_file()]


@pytest.fixture
def served():
    """Gives 20news's item, pointed at a server on loopback that sends these bytes."""
    reply = {}

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(reply["status"])
            self.send_header("Content-Length", str(len(reply["body"]) + reply["unsent"]))
            self.end_headers()
            self.wfile.write(reply["body"])

    def serve(body, sha256=None, status=200, unsent=0):
        reply.update(body=body, status=status, unsent=unsent)
        url = f"http://127.0.0.1:{server.server_port}/news.tar.gz"
        return replace(CATALOGUE["20news"], url=url, sha256=sha256)

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield serve
        server.shutdown()


@pytest.mark.parametrize("form", ["folder", "gztar", "zip"])
@pytest.mark.parametrize("name", LAYOUTS)
def test_each_layout_converts_alike_packed_or_not(tmp_path, no_data, name, form):
    files, rows = LAYOUTS[name]
    source = tmp_path / "download"
    for path, content in files.items():
        (source / path).parent.mkdir(parents=True, exist_ok=True)
        (source / path).write_bytes(content)
    printed(
        "fetch",
        name,
        "--from",
        source if form == "folder" else shutil.make_archive(source, form, source),
    )
    assert pd.read_parquet(datasets_at_hand()[name]).to_numpy().tolist() == rows


@pytest.mark.parametrize(
    ("name", "native", "copy"),
    [
        ("20news", "newsgroups", "20news"),
        ("reuters", "reuters21578", "reuters"),
        ("imdb", "imdb", "imdb"),
        ("farm-ads", "farm_ads/farm-ads", "farm-ads-sample"),
    ],
)
def test_real_records_come_out_as_in_an_independent_copy(real_data, name, native, copy):
    ours = pd.read_parquet(fetch(name, CATALOGUE[name], QUIET, real_data(f"native/{native}")))
    theirs = pd.read_parquet(real_data(f"{copy}.parquet"), columns=list(ours.columns))
    ours, theirs = (
        {(re.sub(r"[\x00- ]", "", text), *rest) for text, *rest in each.to_numpy()}
        for each in (ours, theirs)
    )
    assert len(ours) > 30
    assert ours <= theirs


def test_real_yelp_and_nsf_records_convert(real_data):
    reviews = real_data("native/yelp/yelp_academic_dataset_review.json")
    expected = pd.read_json(reviews, lines=True).query("date.dt.year == 2016")
    ours = pd.read_parquet(fetch("yelp-2016", CATALOGUE["yelp-2016"], QUIET, reviews))
    assert list(ours["text"]) == list(expected["text"])
    awards = pd.read_parquet(
        fetch("nsf", CATALOGUE["nsf-abstracts"], QUIET, real_data("native/nsf"))
    )
    assert len(awards) == 5
    assert awards["label"].str.fullmatch("[A-Z]{3}").all()


def test_a_download_is_checked_converted_and_cleared_away(served, capsys):
    body = tar_of(LAYOUTS["20news"][0])
    path = fetch("20news", served(body, hashlib.sha256(body).hexdigest()), Display())
    assert "18,828 rows, and this has 2" in capsys.readouterr().err
    assert pd.read_parquet(path).to_numpy().tolist() == LAYOUTS["20news"][1]
    assert cached_files() == ["20news.parquet"]


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ({"sha256": "0" * 64}, "checksum"),
        ({"status": 404}, "404"),
        ({"unsent": 100}, "Could not download"),
        ({"body": b"<html>Moved</html>"}, "holds no file like"),
        (
            {"body": tar_of({"a.b/12": "".join(tickets()["text"]).encode()})[:-900]},
            "Cannot convert",
        ),
    ],
)
def test_a_bad_download_is_explained_and_leaves_no_file(served, fault, message):
    with pytest.raises(BadInput, match=message):
        fetch("20news", served(**{"body": tar_of(LAYOUTS["20news"][0])} | fault), QUIET)
    assert not cached_files()


def test_an_archive_writes_nothing_wherever_its_names_point(served, tmp_path):
    fetch(
        "20news",
        served(tar_of({"../../out.side/11": b"a", f"{tmp_path}/ab.solute/12": b"b"})),
        QUIET,
    )
    assert [path.name for path in tmp_path.rglob("*") if path.is_file()] == ["20news.parquet"]


def test_the_wanted_size_is_taken_from_gloves_archive(tmp_path, no_data):
    (tmp_path / "g.tgz").write_bytes(
        tar_of({"glove.6B.50d.txt": b"a 1\n", "glove.6B.100d.txt": b"a" + b" 1" * 100})
    )
    printed("fetch", "glove-100d", "--from", tmp_path / "g.tgz")
    (tmp_path / "glove.6B.100d.txt").write_text("<html>Not found</html>")
    with pytest.raises(BadInput, match="not a word and 100 numbers"):
        printed("fetch", "glove-100d", "--from", tmp_path / "glove.6B.100d.txt")
    assert vectors_at_hand()["glove-100d"].read_text() == "a" + " 1" * 100


def test_a_corpus_to_get_by_hand_is_named_before_anything_is_downloaded(served, monkeypatch):
    monkeypatch.setitem(CATALOGUE, "20news", served(tar_of(LAYOUTS["20news"][0])))
    with pytest.raises(BadInput, match="fetch yelp-2016 --from PATH"):
        fetch_missing(["20news", "yelp-2016"], QUIET)
    assert not cached_files()


@pytest.mark.parametrize(
    ("preset", "cells", "names"),
    [
        ("historical-noise", 468, "20news yelp-2016 reuters farm-ads nsf-abstracts legal-cases glove-100d"),
        ("typo-noise", 288, "imdb rutweets fasttext-en fasttext-ru"),
    ],
)  # fmt: skip
def test_a_papers_preset_says_what_must_still_be_fetched(tmp_path, no_data, preset, cells, names):
    output = printed("run", preset, "--out", tmp_path / "out", "--dry-run")
    assert f"{cells} cells" in output
    assert set(re.findall(r"noisesweep fetch (\S+)", output)) == set(names.split())


def test_tweets_lose_their_brackets_and_then_their_repeats_and_are_split_70_15_15(tmp_path):
    def write(name, label, texts):
        rows = (f'"1";"2";"u";"{text}";"{label}"' + ';"0"' * 7 + "\r\n" for text in texts)
        (tmp_path / name).write_text("".join(rows), "utf-8")

    write("positive.csv", 1, [f"ура {n % 50}" + ")" * (n // 50) for n in range(150)])
    with pytest.raises(BadInput, match="both positive"):
        fetch("rutweets", CATALOGUE["rutweets"], QUIET, tmp_path / "positive.csv")
    write("negative.csv", -1, [f'увы;\n""{n}"" :(' for n in range(50)])
    rows = pd.read_parquet(fetch("rutweets", CATALOGUE["rutweets"], QUIET, tmp_path))
    assert rows.groupby("label")["text"].first().to_dict() == {
        "negative": 'увы;\n"0" :',
        "positive": "ура 0",
    }
    assert rows["split"].value_counts().to_dict() == {"train": 70, "validation": 15, "test": 15}


def test_synthetic_is_composed_of_its_five_corpora(tmp_path, monkeypatch):
    names = ("20news", "farm-ads", "nsf-abstracts", "reuters", "yelp-2016")
    for seed, name in enumerate(names):
        tickets(20, seed=seed)[["text"]].to_parquet(tmp_path / f"{name}.parquet")
    monkeypatch.setenv("NOISESWEEP_DATA", str(tmp_path))
    corpus = scan_dataset(DatasetEntry(name="synthetic"), Store(tmp_path)).corpus
    assert (corpus.classes, corpus.train.documents, corpus.test.documents) == (names, 70, 30)
