"""Copy a file of word vectors into the store, so that it is parsed only once."""

import io
import lzma
import zipfile
import zlib
from pathlib import Path

import pyarrow as pa

from sweep.data.formats.compression import decompressed
from sweep.data.vectors.fasttext_format import is_fasttext_model, read_model
from sweep.data.vectors.stored import save, save_pieces
from sweep.data.vectors.text_format import read_text
from sweep.errors import BadInput
from sweep.store.store import Store


def ingest_vectors(path: Path, key: str, store: Store) -> None:
    """Store a GloVe file, a `.vec` or a fastText `.bin` under `key`. It may be compressed."""
    try:
        with io.BufferedReader(decompressed(path)) as file:  # type: ignore[type-var]
            if is_fasttext_model(file.peek()):
                shape, words, matrix = read_model(file, path.name)
                save_pieces(store, key, shape, pa.array(words, pa.large_string()), matrix)
            else:
                with io.TextIOWrapper(file, "utf-8-sig", newline="\n") as lines:
                    save(store, key, read_text(lines, path.name))
    except UnicodeError:
        raise BadInput(
            f"{path.name} is not text in UTF-8. Give a GloVe file, a .vec or a fastText .bin."
        ) from None
    except (OSError, EOFError, zipfile.BadZipFile, zlib.error, lzma.LZMAError) as error:
        raise BadInput(f"Cannot read {path.name} into the store: {error}") from None
