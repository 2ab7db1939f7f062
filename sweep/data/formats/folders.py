"""List the files of a folder, and read one that has a folder of texts for each class."""

import html
import os
import re
import string
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from unicodedata import normalize

from sweep.data.formats.compression import MOST_IN_A_LINE, whole_text
from sweep.data.formats.data_file import (
    Cells,
    DataFile,
    Notes,
    ReadOptions,
    explain_read_errors,
)
from sweep.data.formats.splits import are_splits, splits_in
from sweep.errors import BadInput
from sweep.wording import first_few, quoted

_LEFT_BY_SYSTEMS = re.compile(
    r"\..*|~\$.*|Thumbs\.db|desktop\.ini|__MACOSX|__pycache__"
    r"|_SUCCESS|_temporary|_delta_log|_(common_|spark_)?metadata|_(started|committed)_\d+"
)
_WORD = re.compile(r"[^\W_]+")
# HTML's tags, accents, and the quotes, dashes and unseen characters that are not in ASCII.
_NO_WORDING = re.compile(r"</?[a-z][^<>]*>|[\u0300-\u036f\u2000-\u206f«»\ufeff]")
_SIGNS = (string.punctuation + string.whitespace).encode()


def data_files_in(folder: Path) -> list[Path]:
    """List a folder's files, with part 2 before part 10, and without what systems leave there."""

    def is_data(path: Path) -> bool:
        hidden = any(map(_LEFT_BY_SYSTEMS.fullmatch, path.relative_to(folder).parts))
        return path.is_file() and not hidden

    def place(path: Path) -> tuple[str, Path]:
        return re.sub(r"\d+", lambda digits: digits[0].zfill(20), str(path)), path

    return sorted(filter(is_data, folder.rglob("*")), key=place)


def open_class_folders(folder: Path, files: Sequence[Path], options: ReadOptions) -> DataFile:
    """Open a folder in which each file is a text, labelled by the folder that it lies in.

    The classes' folders may themselves lie in folders such as `train` and `test`.
    """
    notes, root = Notes(), folder
    if copies := _copies(folder, files, options):
        files = [path for path in files if path not in copies]
        names = first_few(sorted(str(path.relative_to(folder)) for path in copies), 2)
        notes.add(f"passed over {names}, as copies of other files")
    total = len(files)
    while True:  # an archive often unpacks into one more folder
        places = {path: parts for path in files if len(parts := path.relative_to(root).parts) > 1}
        inner = {parts[0] for parts in places.values()}
        if len(inner) > 1 or not any(len(parts) > 2 for parts in places.values()):
            break
        root, files = root / inner.pop(), list(places)
    splits = _splits_of_outer_folders(places.values(), notes)
    is_split = bool(splits)

    def rows() -> Iterator[Cells]:
        for path, parts in places.items():
            name = "/".join(parts)
            with explain_read_errors(f"{root.name}/{name}"):
                text = whole_text(path, options.encoding, MOST_IN_A_LINE, "Cut it, or take it out.")
            label = parts[is_split] if len(parts) > 1 + is_split else None
            yield text, label, name, splits.get(parts[0])

    within = "" if root == folder else f" in {root.relative_to(folder)}"
    notes.add(f"each file{within} is a text, and its folder is its label")
    if passed_over := total - len(places):
        notes.add(f"passed over {passed_over:,} of the files, which lie in no class's folder")
    columns = ("text", "label", "file", *["split"] * is_split)
    return DataFile.of_rows(folder.name, columns, rows, notes)


def wording_hash(text: str) -> int:
    """Hash what a cleaned copy keeps of a text: not its case, punctuation or HTML."""
    while (plain := html.unescape(text)) != text:
        text = plain
    letters = _NO_WORDING.sub("", normalize("NFKD", text).casefold())
    return hash(letters.encode().translate(None, _SIGNS))


def _copies(folder: Path, files: Sequence[Path], options: ReadOptions) -> set[Path]:
    """Find the files that repeat another of their split, under its name and class or longer ones.

    So `a/1 (2).txt`, `a copy/1.txt` and `backup/a/1.txt` may be copies of `a/1.txt`. Texts that
    recur under other names are rows of their own, as they would be in a table.
    """
    root = Path(os.path.commonpath(files))  # a file that lies there has no class
    files = sorted((x for x in files if x.parent != root), key=lambda x: len(str(x)))
    places = {path: path.parts[len(folder.parts) :] for path in files}
    splits = splits_in({"/".join(parts[:-2]) for parts in places.values()})
    originals, copies = defaultdict[object, list[set[str]]](list), set[Path]()
    for path, parts in places.items():
        with suppress(BadInput, OSError, UnicodeError):  # which is said if the file is used
            wording = wording_hash(whole_text(path, options.encoding, MOST_IN_A_LINE, ""))
            alike = originals[splits.get("/".join(parts[:-2])), wording]
            if any(map(_words(parts[:-1], path.name).issuperset, alike)):
                copies.add(path)
            else:
                alike.append(_words(parts[-2:-1], path.stem))
    return copies


def _words(folders: Sequence[str], name: str) -> set[str]:
    return {*_WORD.findall(name), *(f"{word}/" for word in _WORD.findall("/".join(folders)))}


def _splits_of_outer_folders(places: Iterable[Sequence[str]], notes: Notes) -> dict[str, str]:
    """Give the split that each outer folder holds, or nothing if those folders are the classes."""
    inner: dict[str, set[str]] = {}
    for outer, *below in places:
        inner.setdefault(outer, set()).update(below[:-1][:1])
    splits = {name: name for name in inner} | splits_in(inner)
    shared = sorted(set.intersection(*inner.values())) if len(inner) > 1 else []
    has_training_classes = any(inner[name] for name in inner if splits[name] == "train")
    if has_training_classes and (are_splits({*splits.values()}) or len(shared) > 1):
        return splits
    if len(shared) > 1:
        notes.add(
            f"took the outer folders, such as {quoted(min(inner))}, for the classes, though each "
            f"holds {first_few(shared)}. If they are splits, call them train and test"
        )
    return {}
