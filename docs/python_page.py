"""Makes python.md from the docstrings. After changing one, run `python docs/python_page.py`."""

import inspect
import re
import textwrap
from collections.abc import Callable, Iterator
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
noise to texts and labels, and trains nothing."""

_SECTION = re.compile(r"^(Args|Attributes|Returns|Raises|Example):\n", re.M)
_COLUMNS = {"Args": "Parameter | Meaning", "Attributes": "Attribute | Meaning"}


def page() -> str:
    public = {
        f"{package.__name__}.{name}": getattr(package, name)
        for package in (sweep, noise)
        for name in package.__all__
    }
    public |= {
        each.__name__: each for each in (StudyResult, AuditResult, RepairResult, StressResult)
    }
    public["sweep.errors.CellsFailed"] = CellsFailed
    names = sorted(
        public, key=lambda name: (_is_error(public[name]), inspect.isclass(public[name]))
    )
    contents = [f"- [`{name}`](#{name.replace('.', '').lower()})" for name in names]
    entries = [part for name in names for part in _entry(name, public[name])]
    return "\n\n".join([_INTRODUCTION, "\n".join(contents), *entries]) + "\n"


def _is_error(public: Any) -> bool:
    return inspect.isclass(public) and issubclass(public, Exception)


def _entry(name: str, public: Any) -> Iterator[str]:
    yield f"## {name}"
    if inspect.isfunction(public):
        yield f"```python\n{_call(name, public)}\n```"
    description, *sections = _SECTION.split(inspect.getdoc(public) or "")
    yield description.strip()
    for title, indented in zip(sections[::2], sections[1::2], strict=True):
        body = textwrap.dedent(indented).strip()
        if title in _COLUMNS:
            rows = [*_items(body), *_properties(public)]
            lines = [f"| `{key}` | {text.replace('|', '&#124;')} |" for key, text in rows]
            yield "\n".join([f"| {_COLUMNS[title]} |", "|---|---|", *lines])
        elif title == "Raises":
            yield "**Raises:**\n\n" + "\n".join(f"- `{key}`: {text}" for key, text in _items(body))
        elif title == "Returns":
            yield f"**Returns:** {body}"
        else:
            yield f"```pycon\n{body}\n```"


def _call(name: str, function: Callable[..., Any]) -> str:
    """Write the signature with its defaults. The table below it says what each value may be."""
    parameters = inspect.signature(function).parameters.values()
    bare = inspect.Signature([each.replace(annotation=each.empty) for each in parameters])
    return textwrap.fill(f"{name}{bare}", 96, subsequent_indent="    ")


def _items(body: str) -> Iterator[tuple[str, str]]:
    """Read lines of the form `name: text`, where the text may go on in indented lines."""
    for item in re.split(r"\n(?=\S)", body):
        key, _, text = item.partition(": ")
        yield key, " ".join(text.split())


def _properties(public: Any) -> Iterator[tuple[str, str]]:
    for name, member in inspect.getmembers(public, lambda each: isinstance(each, property)):
        yield name, " ".join((member.__doc__ or "").split())


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
