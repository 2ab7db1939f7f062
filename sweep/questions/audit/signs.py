"""Signs of trouble that show without any true label, after Apostolova and Kreek's Table 1."""

from collections.abc import Iterable, Iterator

import pandas as pd

from sweep.checking.labelled_file import LabelledFile
from sweep.questions.audit.boilerplate import passages
from sweep.questions.audit.record import Instance, Sign
from sweep.questions.audit.truncation import cuts
from sweep.wording import shortened

Found = Iterable[tuple[str, pd.Index]]  # what was found, and in which rows

_SHOWN = 5
_CONFUSED_SHARE, _CONFUSED_ROWS = 0.1, 5

# What Windows-1252 makes of the later bytes of a letter in UTF-8.
_LATER = "[\u0080-\u00bf" + bytes(range(0x80, 0xA0)).decode("cp1252", "ignore") + "]"
_BROKEN = {
    "UTF-8 read as Windows-1252": (
        f"[ÂÃÄÅ]{_LATER}|(?:[Â-ß]{_LATER}){{2}}|â€{_LATER}|(?:[à-ï]{_LATER}{{2}}){{2}}|ðŸ|ï»¿|ï¿½"
    ),
    "the mark of a lost letter": "\ufffd",
    "a control character in place of a letter": "(?:^|[ -~])[\u0080-\u009f]",
}
# Only common names count as tags, so that <address@example.org> and "x<a and y>b" do not.
_TAGS = "a|b|i|u|p|br|hr|em|strong|div|span|font|img|ul|ol|li|table|tr|td|h[1-6]|html|body|script"
_ENTITIES = "amp|lt|gt|quot|apos|nbsp|[lr][sd]quo|[mn]dash|#x?[0-9a-fA-F]+"
_HTML = {
    "tags, such as <br>": rf"(?i)</?(?:{_TAGS})(?:\s*/?|\s+[a-z-]+=[^<>]*)>",
    "entities, such as &amp;": f"&(?:{_ENTITIES});",
}


def signs_of(data: LabelledFile, predicted: pd.Series) -> tuple[Sign, ...]:
    """Look for every sign. `predicted` holds an out-of-fold prediction for each usable row."""
    texts = data.texts[data.usable.index]
    found: dict[str, Found] = {
        "identical texts with conflicting labels": _conflicts(data.usable),
        "classes that are confused": _confused(data.usable["label"], predicted),
        "texts cut off at a fixed length": _where(cuts(texts)),
        "repeated boilerplate": _where(passages(texts)),
        "broken encoding": _matching(texts, _BROKEN),
        "HTML debris": _matching(texts, _HTML),
        "empty texts": _where([("left out of the audit", data.texts.str.strip() == "")]),
    }
    return tuple(_sign(name, each, data.texts) for name, each in found.items())


def _matching(texts: pd.Series, patterns: dict[str, str]) -> Found:
    return _where((name, texts.str.contains(pattern)) for name, pattern in patterns.items())


def _where(masks: Iterable[tuple[str, pd.Series]]) -> Found:
    return ((what, mask.index[mask]) for what, mask in masks if mask.any())


def _sign(name: str, found: Found, texts: pd.Series) -> Sign:
    ranked = sorted(found, key=lambda each: -len(each[1]))
    instances = tuple(
        Instance(what=shortened(what), rows=len(rows), row=rows[0], text=shortened(texts[rows[0]]))
        for what, rows in ranked[:_SHOWN]
    )
    return Sign(
        name=name, rows=len({row for _, rows in ranked for row in rows}), instances=instances
    )


def _conflicts(rows: pd.DataFrame) -> Iterator[tuple[str, pd.Index]]:
    torn = rows[rows.groupby("source_id")["label"].transform("nunique") > 1]
    for _, labels in torn.groupby("source_id")["label"]:
        yield "labelled " + " and ".join(f"“{name}”" for name in labels.unique()), labels.index


def _confused(given: pd.Series, predicted: pd.Series) -> Iterator[tuple[str, pd.Index]]:
    """Find pairs of classes in which the model takes a tenth of the rows for the other class."""
    sizes, wrong = given.value_counts(), given != predicted
    is_first = given < predicted
    pairs = pd.DataFrame(
        {"a": given.where(is_first, predicted), "b": predicted.where(is_first, given)}
    )
    for (a, b), rows in pairs[wrong].groupby(["a", "b"]).groups.items():
        share = len(rows) / (sizes[a] + sizes[b])
        if share >= _CONFUSED_SHARE and len(rows) >= _CONFUSED_ROWS:
            yield f"“{a}” and “{b}”, in {share:.0%} of their rows", rows
