"""For each corpus of the catalogue, a function that turns its published files into rows."""

import csv
import html
import io
import json
import re
import tarfile
import zipfile
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO, Any

from noise.draws import Draws
from sweep.errors import BadInput

Rows = Iterator[dict[str, str]]
Members = Iterator[tuple[PurePosixPath, IO[bytes]]]


def newsgroups(source: Path) -> Rows:
    """Give a row for each post, labelled by the folder that it lies in."""
    for name, text in latin1_texts(source, "*.*/[0-9]*[0-9]"):
        yield {"text": text, "label": name.parent.name}


def yelp_2016(source: Path) -> Rows:
    """Give the reviews of 2016. The file has several gigabytes, so it is read line by line."""
    for _, file in members(source, "*review*.json"):
        for line in file:
            if b"2016-" in line and (review := json.loads(line))["date"].startswith("2016-"):
                yield {"text": review["text"], "label": str(int(review["stars"]))}


def reuters(source: Path) -> Rows:
    """Give each article's title and body. It has several topics or none, so it gets no label."""
    for _, articles in latin1_texts(source, "reut2-*.sgm"):
        for attributes, text in re.findall(r"<TEXT([^>]*)>(.*?)</TEXT>", articles, re.DOTALL):
            parts = (
                [text] if "UNPROC" in attributes else _within("TITLE", text) + _within("BODY", text)
            )
            yield {"text": "\n".join(html.unescape(part).strip() for part in parts)}


def farm_ads(source: Path) -> Rows:
    """Give a row for each line, whose first word is the label."""
    for _, lines in latin1_texts(source, "farm-ads"):
        for line in lines.strip().split("\n"):
            label, _, text = line.strip().partition(" ")
            yield {"text": text, "label": label}


def nsf_abstracts(source: Path) -> Rows:
    """Give the abstracts, labelled by NSF's division. Awards without one are left out."""
    for _, award in latin1_texts(source, "a[0-9]*.txt"):
        found = re.search(r"^NSF Org *: *(\S+).*?^Abstract *:(.*)", award, re.DOTALL | re.MULTILINE)
        if found and (text := " ".join(found[2].split())) not in ("", "Not Available"):
            yield {"text": text, "label": found[1]}


def legal_cases(source: Path) -> Rows:
    """Give each case's sentences. The files look like XML, but are not well-formed."""
    for _, case in latin1_texts(source, "fulltext/*.xml"):
        yield {"text": "\n".join(html.unescape(each).strip() for each in _within("sentence", case))}


def imdb(source: Path) -> Rows:
    """Give the labelled reviews with their split. Those in the folder `unsup` are left out."""
    files = members(source, "t*/[np][eo][gs]/*_*.txt")
    for (split, label, _), text in sorted((name.parts[-3:], file.read()) for name, file in files):
        yield {"text": text.decode(), "label": label, "split": split}


def rutweets(source: Path) -> Rows:
    """Give the tweets, split 70/15/15.

    Brackets give the label away, so they are removed. Repeated tweets are then left out.
    """
    names = {"1": "positive", "-1": "negative"}
    files = {name.name: file.read() for name, file in members(source, "[np]*tive.csv")}
    if len(files) < len(names):
        raise BadInput("Give the folder that holds both positive.csv and negative.csv.")
    labels: dict[str, str] = {}
    for name in sorted(files):
        lines = io.StringIO(files[name].decode("utf-8-sig"), newline="")
        for _, _, _, text, label, *_ in filter(None, csv.reader(lines, delimiter=";")):
            labels.setdefault(re.sub("[()]", "", text), names[label])
    shares = Draws(0, "split").ranks(len(labels)) / len(labels)
    for (text, label), share in zip(labels.items(), shares, strict=True):
        split = "train" if share < 0.7 else "validation" if share < 0.85 else "test"
        yield {"text": text, "label": label, "split": split}


def _within(tag: str, text: str) -> list[str]:
    return re.findall(rf"<{tag}(?: [^>]*)?>(.*?)</{tag}>", text, re.DOTALL)


def members(source: Path, pattern: str) -> Members:
    """Open each file whose path ends as `pattern` says, in a folder, a zip or a tar.

    `source` may also be the one file that matters. Raises `BadInput` if nothing matches.
    """
    found = False
    for name, file in _members(source, pattern):
        if not name.name.startswith("."):  # what macOS adds
            found = True
            yield name, file
    if not found:
        raise BadInput(f"{source.name} holds no file like {pattern}.")


def latin1_texts(source: Path, pattern: str) -> list[tuple[PurePosixPath, str]]:
    """Read the matching files as Latin-1, in an order that unpacking them does not change."""
    texts = [(name, file.read().decode("latin-1")) for name, file in members(source, pattern)]
    return sorted(texts, key=lambda each: each[0].parts[-2:])


def _members(source: Path, pattern: str) -> Members:
    if source.is_dir():
        files = {PurePosixPath(x): partial(x.open, "rb") for x in source.rglob("*") if x.is_file()}
        yield from _matching_files(files, pattern)
    elif tarfile.is_tarfile(source):
        with source.open("rb") as file:
            yield from _in_tar(file, pattern)
    elif zipfile.is_zipfile(source):
        with zipfile.ZipFile(source) as archive:
            names = [name for name in archive.namelist() if not name.endswith("/")]
            yield from _matching_files(
                {PurePosixPath(x): partial(archive.open, x) for x in names}, pattern
            )
    elif source.match(PurePosixPath(pattern).name):
        with source.open("rb") as file:
            yield PurePosixPath(source), file


def _matching_files(files: Mapping[PurePosixPath, Callable[[], IO[Any]]], pattern: str) -> Members:
    """Open the files that match. If none does, look in the tars among them, as in Yelp's zip."""
    names = [name for name in files if not name.name.startswith(".")]
    matching = [name for name in names if name.match(pattern)]
    for name in matching or [x for x in names if x.name.endswith((".tar", ".tgz", ".tar.gz"))]:
        with files[name]() as file:
            yield from [(name, file)] if matching else _in_tar(file, pattern)


def _in_tar(file: IO[bytes], pattern: str) -> Members:
    with tarfile.open(fileobj=file, mode="r|*") as tar:
        for member in tar:
            if member.isfile() and PurePosixPath(member.name).match(pattern):
                stream = tar.extractfile(member)
                assert stream
                yield PurePosixPath(member.name), stream
