"""How a command that gives findings ends: with a summary for people, or with `--json`."""

import functools
import json
import os
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, redirect_stdout
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TextIO

import typer

from sweep.cli.next_step import NextStep
from sweep.errors import BadInput, CellsFailed


@dataclass(frozen=True)
class Summary:
    """A command's findings in both forms."""

    show: Callable[[], None]  # prints them for people
    fields: Mapping[str, Any]  # of the JSON object
    files: Mapping[str, Path]  # that were written, by their usual names


@dataclass(frozen=True)
class Ending:
    summary: Summary
    next_step: NextStep
    status: int = 0


def gives_findings(command: Callable[..., Ending]) -> Callable[..., None]:
    """Show the ending that a command returns, as JSON if its parameter `as_json` is set."""

    @functools.wraps(command)
    def ending(**arguments: Any) -> None:
        end = _end_with_json if arguments["as_json"] else _end_with_words
        try:
            status = end(functools.partial(command, **arguments))
        except CellsFailed:
            status = 1  # each failure has been shown
        raise typer.Exit(status)

    return ending


def _end_with_words(command: Callable[[], Ending]) -> int:
    ending = command()
    ending.summary.show()
    ending.next_step.show()
    return ending.status


def _end_with_json(command: Callable[[], Ending]) -> int:
    with _reserved_stdout() as stdout:
        try:
            ending = command()
        except (BadInput, CellsFailed) as error:
            _write({"error": str(error)}, stdout)
            raise
        files = {name: str(path) for name, path in ending.summary.files.items()}
        _write({**ending.summary.fields, "files": files, "next": ending.next_step.command}, stdout)
    ending.next_step.show(stderr=True)
    return ending.status


@contextmanager
def _reserved_stdout() -> Iterator[TextIO]:
    """Give standard output, and send what a model or a library prints to standard error."""
    stdout, is_the_real_one = sys.stdout, sys.stdout is sys.__stdout__
    with redirect_stdout(sys.stderr):
        if not is_the_real_one:
            yield stdout
            return
        # C code and child processes write to the descriptor, some as late as at exit.
        with os.fdopen(os.dup(stdout.fileno()), "w") as reserved:
            os.dup2(sys.stderr.fileno(), stdout.fileno())
            yield reserved


def _write(fields: Mapping[str, Any], stream: TextIO) -> None:
    """JSON has no NaN, so a missing figure becomes null."""
    lenient = json.dumps(fields, default=lambda number: number.item())  # of NumPy
    print(json.dumps(json.loads(lenient, parse_constant=lambda _: None), indent=2), file=stream)
