"""How a folder's answers know a text and a file. A change here is a change of format."""

import hashlib
import unicodedata
from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray

from sweep.store.keys import key_of, key_of_bytes


def plain_text(text: str) -> str:
    """Undo what saving may do to a text: other white space, other accents, an apostrophe first."""
    return " ".join(unicodedata.normalize("NFC", text).lstrip("'").split())


def text_identities(texts: Iterable[str]) -> NDArray[np.int64]:
    """Give each text a hash that any edit changes, but no file format."""
    digests = (hashlib.sha256(plain_text(text).encode()).digest()[:8] for text in texts)
    return np.frombuffer(b"".join(digests), "<i8")


def key_of_labels(identities: ArrayLike, labels: Sequence[str]) -> str:
    """Hash texts with their labels, in any order."""
    codes = {name: code for code, name in enumerate(sorted(set(labels)))}
    pairs = np.array([identities, [codes[label] for label in labels]], "<i8")
    return key_of(list(codes), key_of_bytes(pairs[:, np.lexsort(pairs)].tobytes()))
