import bz2
import gzip
import lzma
import zipfile

import pytest
from sweep.corpus.vectors import ingest_vectors, read_vectors

from sweep import BadInput
from sweep.display import Display
from sweep.inputs import Inputs
from sweep.store.store import Store
from sweep.study.loading import load_study
from tests.support import write_study
from trainables.vectors import WordVectors

GLOVE = "The 0.5 -1\nthe 9 9\n3 1e-2 0\nкот 2 3\n. . . 4 5\n".encode()
VEC = b"5 2\n" + GLOVE.replace(b"\n", b" \n")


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
    store = Store(tmp_path / "store")
    ingest_vectors(tmp_path / name, "key", store)
    vectors = WordVectors.from_table(store.vectors.table("key").read_table())
    assert vectors.as_vec() == "4 2\nthe 0.5 -1\n3 0.01 0\nкот 2 3\n. . . 4 5\n"


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.txt", b"a 1 2\nb 1\n", "line 2: expected a word and 2 numbers"),
        ("a.txt", b"a 1 2\nb 1 2 3\n", "line 2"),
        ("a.txt", b"a 1 nan\n", "line 1"),
        ("a.txt", b"a\t1\t2\n", "with spaces between"),
        ("a.txt", b"", "holds no vectors"),
        ("a.bin", b"\xba\x16\x4f\x2f\xff", "not text"),
        ("a.gz", gzip.compress(GLOVE)[:-12], "Cannot read"),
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
        return Inputs.survey(study, Store(tmp_path), Display(quiet=True)).grid()[0].cells[0].key

    assert key("a.txt", GLOVE) == key("b.txt", GLOVE) != key("a.txt", GLOVE + b"new 1 1\n")
