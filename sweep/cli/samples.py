"""Noise in the terminal."""

import unicodedata
from collections.abc import Mapping
from difflib import SequenceMatcher
from pathlib import Path

from rich.text import Text

from noise.steps import pooled, run_steps
from sweep.display import console, counted
from sweep.injection.export import Export
from sweep.injection.shards import Recipe, changed_rows
from sweep.store.records import DocumentSet, Example

SAMPLES = Path(__file__).with_name("samples.csv")

_ROWS = 1000
_SHOWN = 5
_CHARACTERS = 300


def print_preview(export: Export, recipe: Recipe) -> None:
    before = next(export.documents()).slice(0, _ROWS)
    noised = run_steps(before, recipe.steps, recipe.seed, recipe.context)
    examples = changed_rows(before, noised.table, _SHOWN)
    for example in examples:
        console().print(_before_and_after(example), end="\n\n")
    if not examples:
        console().print("No row was changed. Try a higher --level, or another --seed.")
    console().print(f"Measured on {counted(len(before), 'row')}: {_rates(pooled([noised.rates]))}")


def print_injected(written: DocumentSet, dest: str) -> None:
    console().print(f"Wrote {counted(written.documents, 'row')} to {dest}")
    console().print(f"Measured: {_rates(written.rates)}")


def _before_and_after(example: Example) -> Text:
    old, new = (_printable(text) for text in (example.before, example.after))
    before, after = Text(old), Text(new)
    for tag, old_start, old_stop, start, stop in SequenceMatcher(
        None, old, new, False
    ).get_opcodes():
        if tag != "equal":
            before.stylize("red underline", old_start, old_stop)
            after.stylize("green bold", start, stop)
    before.truncate(_CHARACTERS, overflow="ellipsis")
    after.truncate(_CHARACTERS, overflow="ellipsis")
    lines = [Text.assemble(("before  ", "dim"), before), Text.assemble(("after   ", "dim"), after)]
    if example.label != example.true_label:
        change = _printable(f"{example.true_label} → {example.label}")
        lines.append(Text.assemble(("copy    " if example.replica else "label   ", "dim"), change))
    return Text("\n").join(lines)


def _printable(text: str) -> str:
    """On one line, and with nothing that a terminal would obey."""
    return "".join(" " if unicodedata.category(each) == "Cc" else each for each in text)


def _rates(rates: Mapping[str, float]) -> str:
    return ", ".join(f"{name.replace('_', ' ')} {rate:.1%}" for name, rate in rates.items())
