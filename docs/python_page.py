"""Makes python.md from the docstrings. After changing one, run `python docs/python_page.py`."""

import inspect
import re
import textwrap
from collections import Counter
from collections.abc import Callable, Iterator
from itertools import takewhile
from pathlib import Path
from typing import Any

import noise
import sweep
from sweep.errors import CellsFailed
from sweep.questions.audit.result import AuditResult
from sweep.questions.repair.result import RepairResult
from sweep.questions.run.result import StudyResult
from sweep.questions.stress.page import StressResult

PAGE = Path(__file__).with_name("python.md")

_INTRODUCTION = """\
<!-- Made by python_page.py from the docstrings. Change those, and not this page. -->
# The Python interface

`sweep` does from Python what the commands do, and takes DataFrames as well as files. `noise` adds
noise to texts and labels, and trains nothing. Each example goes on from the one before it.

These parameters mean the same wherever a function's own table leaves them out:"""

_SECTION = re.compile(r"^(Args|Attributes|Returns|Raises|Example):\n", re.M)

_FUNCTIONS = {
    f"{package.__name__}.{name}": found
    for package in (sweep, noise)
    for name, found in vars(package).items()
    if name in package.__all__ and inspect.isfunction(found)
}
_CLASSES = {
    **{each.__name__: each for each in (StudyResult, AuditResult, RepairResult, StressResult)},
    "sweep.BadInput": sweep.BadInput,
    "sweep.errors.CellsFailed": CellsFailed,
}


def page() -> str:
    shared = _shared("Args")
    parts, earlier_example = [_INTRODUCTION, _table("Parameter", shared)], list[str]()
    for name, public in (_FUNCTIONS | _CLASSES).items():
        description, sections = _sections(public)
        parts.append(f"## {name}")
        if name in _FUNCTIONS:
            parts.append(f"```python\n{_call(name, public)}\n```")
        parts.append(description)
        if own := [item for item in _items(sections.get("Args", "")) if item not in shared]:
            parts.append(_table("Parameter", own))
        if "Attributes" in sections:
            attributes = [*_items(sections["Attributes"]), *_properties(public)]
            parts.append(_table("Attribute", attributes))
        if "Returns" in sections:
            parts.append(f"**Returns:** {sections['Returns']}")
        if "Raises" in sections:
            parts.append(_errors(sections["Raises"]))
        if example := sections.get("Example", "").splitlines():
            pairs = zip(earlier_example, example, strict=False)
            repeated = len(list(takewhile(lambda pair: pair[0] == pair[1], pairs)))
            parts.append("\n".join(["```pycon", *example[repeated:], "```"]))
            earlier_example = example
    return "\n\n".join(parts) + "\n"


def _sections(public: Any) -> tuple[str, dict[str, str]]:
    """Give a docstring's description, and each of its sections by title."""
    description, *rest = _SECTION.split(inspect.getdoc(public) or "")
    bodies = (textwrap.dedent(indented).strip() for indented in rest[1::2])
    return description.strip(), dict(zip(rest[::2], bodies, strict=True))


def _shared(title: str) -> list[tuple[str, str]]:
    """Give the items of this section that several functions have in the same words."""
    bodies = (_sections(each)[1].get(title, "") for each in _FUNCTIONS.values())
    counts = Counter(item for body in bodies for item in _items(body))
    return [item for item, count in counts.items() if count > 1]


def _table(heading: str, rows: list[tuple[str, str]]) -> str:
    lines = [f"| `{key}` | {text.replace('|', '&#124;')} |" for key, text in rows]
    return "\n".join([f"| {heading} | Meaning |", "|---|---|", *lines])


def _errors(body: str) -> str:
    """An error that several functions raise alike is explained in its own entry."""
    shared = _shared("Raises")
    errors = (
        f"`{key}`." if (key, text) in shared else f"`{key}`: {text}" for key, text in _items(body)
    )
    return f"**Raises:** {' '.join(errors)}"


def _call(name: str, function: Callable[..., Any]) -> str:
    """Write the signature with its defaults. The table below it says what each value may be."""
    parameters = inspect.signature(function).parameters.values()
    bare = inspect.Signature([each.replace(annotation=each.empty) for each in parameters])
    return textwrap.fill(f"{name}{bare}", 96, subsequent_indent="    ")


def _items(body: str) -> Iterator[tuple[str, str]]:
    """Read lines of the form `name: text`, where the text may go on in indented lines."""
    for item in filter(None, re.split(r"\n(?=\S)", body)):
        key, _, text = item.partition(": ")
        yield key, " ".join(text.split())


def _properties(public: Any) -> Iterator[tuple[str, str]]:
    for name, member in inspect.getmembers(public, lambda each: isinstance(each, property)):
        if member.__doc__:
            yield name, " ".join(member.__doc__.split())


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
