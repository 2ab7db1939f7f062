"""Noise in the terminal."""

from collections.abc import Mapping

from rich.text import Text

from noise.channel.learning import Channel
from noise.kinds.learnt import LearntEdits
from sweep.display import console
from sweep.pages.edits import pieces
from sweep.store.records import DocumentSet, Example
from sweep.tasks.noise_file import FileToNoise
from sweep.tasks.noise_shards import EXAMPLE_CHARACTERS
from sweep.wording import counted, printable, shortened

_ROWS = 1000
_SHOWN = 5


def print_preview(file: FileToNoise) -> None:
    rows, rates, examples = file.preview(_ROWS, _SHOWN)
    for example in examples:
        console().print(_before_and_after(example), end="\n\n")
    if not examples:
        console().print("No row was changed. Try a higher --level, or another --seed.")
    console().print(f"Measured on {counted(rows, 'row')}: {_rates(rates)}")
    for step in file.settings.steps:
        if isinstance(step.operation, LearntEdits):
            _print_commonest_edits(step.operation.channel)


def _print_commonest_edits(channel: Channel) -> None:
    console().print("\nThe commonest edits in the pairs:")
    for old, new, count in channel.commonest:
        edit = f"{shortened(old, 60)} → {shortened(new, 60) or '(lost)'}"
        console().print(f"{count:7,}  {printable(edit)}")


def print_injected(written: DocumentSet, dest: str) -> None:
    console().print(f"Wrote {counted(written.documents, 'row')} to {dest}")
    console().print(f"Measured: {_rates(written.rates)}")


def _before_and_after(example: Example) -> Text:
    before, after = Text.assemble(("before  ", "dim")), Text.assemble(("after   ", "dim"))
    for change, text in pieces(example.before, example.after, EXAMPLE_CHARACTERS):
        if change != "added":
            before.append(text, "red underline" if change == "removed" else "")
        if change != "removed":
            after.append(text, "green bold underline" if change == "added" else "")
    lines = [before, after]
    if example.label != example.true_label:
        relabelled = printable(f"{example.true_label} → {example.label}")
        lines.append(
            Text.assemble(("copy    " if example.replica else "label   ", "dim"), relabelled)
        )
    return Text("\n").join(lines)


def _rates(rates: Mapping[str, float]) -> str:
    return ", ".join(f"{name.replace('_', ' ')} {rate:.1%}" for name, rate in rates.items())
