"""Warnings of labels that are likely not what was meant. Each shows how to mend it."""

import re
import shlex
import unicodedata
from collections.abc import Callable, Hashable, Iterator, Mapping
from decimal import Decimal

from sweep.wording import counted, first_few, quoted

_MOST_PAIRS = 5
_NUMBER = re.compile(r"\s*[+-]?\d{1,30}(,00|\.\d{0,30})?([eE][+-]\d\d)?\s*")
_JOINERS = ",;|#/+& "


def loosely(label: str) -> str:
    """Give what is left of a label without its case and spacing."""
    return "".join(unicodedata.normalize("NFKC", label).casefold().split())


def label_warnings(counts: Mapping[str, int]) -> Iterator[str]:
    """Give a sentence for each doubt about the classes. `counts` has their numbers of rows."""
    yield from _same_meaning_warnings(counts, loosely, "differ only in case or spacing")
    yield from _same_meaning_warnings(counts, number_in, "are the same number")
    yield from _multi_label_warnings(counts)
    if lone := sorted(label for label in counts if counts[label] == 1):
        advice = how_to_map(lone[0], "")
        yield f"one row only is labelled {first_few(lone)}. To drop a class, {advice}"


def how_to_map(old: str, new: str) -> str:
    """Show the option and the key that give the label `old` the name `new`, or drop it."""
    if len(old + new) > 80 or not (old + new).isprintable():
        old, new = "OLD", new and "NEW"
    in_yaml = ": ".join("'" + each.replace("'", "''") + "'" for each in (old, new))
    return f"give --label-map {shlex.quote(f'{old}={new}')} (in a study, label_map: {{{in_yaml}}})"


def _same_meaning_warnings(
    counts: Mapping[str, int], meaning: Callable[[str], Hashable], how: str
) -> Iterator[str]:
    kept: dict[Hashable, str] = {}
    pairs = [
        (label, first)
        for label in sorted(counts, key=lambda label: (len(label), -counts[label], label))
        if (first := kept.setdefault(meaning(label), label)) != label
        and (meaning is loosely or loosely(first) != loosely(label))
    ]
    for label, first in pairs[:_MOST_PAIRS]:
        both = " and ".join(map(quoted, sorted((label, first))))
        yield f"{both} {how}, and are two classes. To merge them, {how_to_map(label, first)}"
    if len(pairs) > _MOST_PAIRS:
        yield f"{counted(len(pairs) - _MOST_PAIRS, 'more pair')} of classes {how}"


def number_in(label: str) -> Hashable:
    """Give the number that a label spells, or else the label itself."""
    if label.strip().lower() in ("true", "false"):
        return Decimal(label.strip().lower() == "true")
    return Decimal(label.replace(",", ".")) if _NUMBER.fullmatch(label) else label


def _multi_label_warnings(counts: Mapping[str, int]) -> Iterator[str]:
    """Find labels such as "billing,login", of which two parts are classes themselves."""
    alone = {label.strip(" []()") for label in counts}
    left = sorted(counts)
    for joiner in _JOINERS:
        joined = [
            label
            for label in left
            if len({part.strip(" []()") for part in label.split(joiner)} & alone) > 1
        ]
        if joined:
            left = sorted({*left} - {*joined})
            # One rule can drop them all, unless a true class holds the same character.
            is_telling = sum(joiner in label for label in counts) == len(joined) > 1
            advice = how_to_map(f"*{joiner}*" if is_telling else joined[0], "")
            rows = counted(sum(counts[label] for label in joined), "row")
            yield (
                f"the file looks multi-label: in {rows}, the label joins other classes and counts "
                f"as a class of its own ({first_few(sorted(joined))}). To drop such rows, {advice}"
            )
