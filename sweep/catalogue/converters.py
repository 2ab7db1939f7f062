"""Each corpus's own layout, as rows."""

import html
import json
import re
from collections.abc import Iterator
from pathlib import Path

from sweep.catalogue.archives import latin1_texts, members

Rows = Iterator[dict[str, str]]


def newsgroups(source: Path) -> Rows:
    for name, text in latin1_texts(source, "*.*/[0-9]*[0-9]"):
        yield {"text": text, "label": name.parent.name}


def yelp_2016(source: Path) -> Rows:
    """The file is several gigabytes, and is never held whole."""
    for _, file in members(source, "*review*.json"):
        for line in file:
            if b"2016-" in line and (review := json.loads(line))["date"].startswith("2016-"):
                yield {"text": review["text"], "label": str(int(review["stars"]))}


def reuters(source: Path) -> Rows:
    """The title and the body. An article may have several topics or none, so there is no label."""
    for _, articles in latin1_texts(source, "reut2-*.sgm"):
        for attributes, text in re.findall(r"<TEXT([^>]*)>(.*?)</TEXT>", articles, re.DOTALL):
            parts = (
                [text] if "UNPROC" in attributes else _within("TITLE", text) + _within("BODY", text)
            )
            yield {"text": "\n".join(html.unescape(part).strip() for part in parts)}


def farm_ads(source: Path) -> Rows:
    for _, lines in latin1_texts(source, "farm-ads"):
        for line in lines.strip().split("\n"):
            label, _, text = line.strip().partition(" ")
            yield {"text": text, "label": label}


def nsf_abstracts(source: Path) -> Rows:
    """Labelled by NSF's division. Awards without an abstract are left out."""
    for _, award in latin1_texts(source, "a[0-9]*.txt"):
        found = re.search(r"^NSF Org *: *(\S+).*?^Abstract *:(.*)", award, re.DOTALL | re.MULTILINE)
        if found and (text := " ".join(found[2].split())) not in ("", "Not Available"):
            yield {"text": text, "label": found[1]}


def legal_cases(source: Path) -> Rows:
    """The files look like XML, but are not well-formed."""
    for _, case in latin1_texts(source, "fulltext/*.xml"):
        yield {"text": "\n".join(html.unescape(each).strip() for each in _within("sentence", case))}


def _within(tag: str, text: str) -> list[str]:
    return re.findall(rf"<{tag}(?: [^>]*)?>(.*?)</{tag}>", text, re.DOTALL)
