import bz2
import gzip
import lzma
import zipfile

import fasttext
import numpy as np
import pyarrow as pa
import pytest

from sweep import BadInput
from sweep.data.catalogue.locations import vectors_at_hand
from sweep.data.vectors.files import ingest_vectors
from sweep.data.vectors.stored import load
from sweep.store.store import Store
from sweep.study.loading import load_study
from tests.support import planned, printed, tickets, write_study

GLOVE = "The 0.5 -1\nthe 9 9\n3 1e-2 0\nкот 2 3\n. . . 4 5\n".encode()
VEC = b"5 2\n" + GLOVE.replace(b"\n", b" \n")


def read_vectors(path):
    store = Store(path.parent / "store")
    ingest_vectors(path, "key", store)
    return load(store, "key")


@pytest.fixture(scope="module", params=[(3, 6), (1, 2)])
def model(request, tmp_path_factory):
    """A fastText model, and its .bin."""
    folder = tmp_path_factory.mktemp("fasttext")
    (folder / "text").write_text("\n".join(tickets(50)["text"]) + " кот Кот naïve", "utf-8")
    shortest, longest = request.param
    options = {"dim": 6, "bucket": 5000, "minCount": 1, "thread": 1, "verbose": 0}
    model = fasttext.train_unsupervised(
        str(folder / "text"), minn=shortest, maxn=longest, **options
    )
    model.save_model(str(folder / "model.bin"))
    return model, (folder / "model.bin").read_bytes()


def zipped(path, **files):
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)


FORMS = {
    "a.txt": lambda path: path.write_bytes(GLOVE),
    "a.vec": lambda path: path.write_bytes(VEC),
    "windows.vec": lambda path: path.write_bytes(b"\xef\xbb\xbf" + VEC.replace(b"\n", b"\r\n")),
    "a.vec.gz": lambda path: path.write_bytes(gzip.compress(VEC)),
    "a.txt.bz2": lambda path: path.write_bytes(bz2.compress(GLOVE)),
    "a.txt.xz": lambda path: path.write_bytes(lzma.compress(GLOVE)),
    "a.vec.zip": lambda path: zipped(path, a=VEC),
}


@pytest.mark.parametrize("name", FORMS)
def test_every_form_gives_the_same_vectors_from_the_store(tmp_path, name):
    FORMS[name](tmp_path / name)
    vectors = read_vectors(tmp_path / name)
    assert vectors.as_vec() == "4 2\nthe 0.5 -1\n3 0.01 0\nкот 2 3\n. . . 4 5\n"


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.txt", b"a 1 2\nb 1\n", "line 2: expected a word and 2 numbers"),
        ("a.txt", b"a 1 2\nb 1 2 3\n", "line 2"),
        ("a.txt", b"a 1 nan\n", "line 1"),
        ("a.txt", b"a\t1\t2\n", "with spaces between"),
        ("a.txt", b"", "holds no vectors"),
        ("a.bin", b"2 3\nthe \xff\xfe", "not text"),
        ("a.gz", gzip.compress(GLOVE, mtime=0)[:-12], "Cannot read"),
    ],
)
def test_a_bad_file_is_refused_by_cause(tmp_path, name, content, message):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(BadInput, match=message):
        read_vectors(tmp_path / name)


def test_a_zip_of_several_sizes_is_not_guessed_at(tmp_path):
    zipped(tmp_path / "a.zip", small=GLOVE, large=GLOVE)
    with pytest.raises(BadInput, match="holds small, large"):
        read_vectors(tmp_path / "a.zip")


def test_a_cells_key_follows_the_vectors_content_and_not_their_path(tmp_path):
    def key(name, content):
        (tmp_path / name).write_bytes(content)
        study = load_study(write_study(tmp_path, models=[{"kind": "fasttext", "vectors": name}]))
        return planned(study, Store(tmp_path))[0].cells[0].key

    assert key("a.txt", GLOVE) == key("b.txt", GLOVE) != key("a.txt", GLOVE + b"new 1 1\n")


@pytest.mark.parametrize("name", ["a.bin", "a.bin.gz"])
def test_a_fasttext_model_gives_any_word_the_mean_of_the_rows_that_the_library_names(
    tmp_path, model, name
):
    library, saved = model
    (tmp_path / name).write_bytes(gzip.compress(saved) if name.endswith("gz") else saved)
    words = [*library.words[1:9], "кот", "котт", "naïve", "unseen", "a", "🙂", "猫猫"]
    known, found = read_vectors(tmp_path / name).lookup(pa.array(words, pa.large_string()))
    matrix, rows = library.get_input_matrix(), [library.get_subwords(word)[1] for word in words]
    assert known.all()
    np.testing.assert_allclose(found.matrix, [matrix[each].mean(0) for each in rows], atol=1e-6)


@pytest.mark.parametrize("kept", [5, 200, 50_000])
def test_a_fasttext_model_that_is_cut_off_is_refused_and_leaves_no_record(tmp_path, model, kept):
    (tmp_path / "a.bin").write_bytes(model[1][:kept])
    with pytest.raises(BadInput, match="ends early"):
        read_vectors(tmp_path / "a.bin")
    assert not Store(tmp_path / "store").vectors.keys()


def test_the_catalogue_takes_a_fasttext_model_and_nothing_else(tmp_path, model, monkeypatch):
    monkeypatch.setattr(
        "sweep.data.catalogue.locations.user_cache_path", lambda _: tmp_path / "cache"
    )
    (tmp_path / "cc.bin.gz").write_bytes(gzip.compress(model[1]))
    printed("fetch", "fasttext-ru", "--from", tmp_path / "cc.bin.gz")
    (tmp_path / "cc.vec").write_bytes(VEC)
    with pytest.raises(BadInput, match="no fastText model"):
        printed("fetch", "fasttext-ru", "--from", tmp_path / "cc.vec")
    assert vectors_at_hand()["fasttext-ru"].read_bytes() == model[1]
