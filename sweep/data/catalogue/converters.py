"""For each corpus of the catalogue, a function that turns its published files into rows."""

import csv
import html
import io
import json
import re
from collections.abc import Iterator
from pathlib import Path

from noise.draws import Draws
from sweep.data.catalogue.archives import latin1_texts, members
from sweep.errors import BadInput

Rows = Iterator[dict[str, str]]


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
