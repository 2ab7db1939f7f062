"""The layout of `--help`: commands under their questions, options in sections, and examples."""

import inspect
import re
from collections import defaultdict
from typing import Any

from typer.core import TyperCommand, TyperGroup

_RANGE = re.compile(r"\s*\[[\d<=]*x[<>]=\d+\]")  # such as [x>=1], which only puzzles a reader


class Commands(TyperGroup):
    """Lists each command under its `rich_help_panel`, with the first line of its docstring."""

    def format_commands(self, ctx: Any, formatter: Any) -> None:
        width, sections = max(map(len, self.commands)), defaultdict(list)
        for name, command in self.commands.items():
            line = (command.help or "").partition("\n")[0]
            sections[getattr(command, "rich_help_panel", "")].append((name.ljust(width), line))
        for heading, rows in sections.items():
            formatter.write_paragraph()
            formatter.write(f"{heading}\n")
            with formatter.indentation():
                formatter.write_dl(rows)


class Command(TyperCommand):
    """A command whose docstring ends with `Examples:` and a command on each line."""

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self.help, _, examples = inspect.cleandoc(self.help or "").partition("\n\nExamples:\n")
        self.examples = [line.strip() for line in examples.splitlines()]

    def collect_usage_pieces(self, ctx: Any) -> list[str]:
        arguments = [each for each in self.params if each.param_type_name == "argument"]
        names = [f"{each.metavar}" if each.required else f"[{each.metavar}]" for each in arguments]
        return [*names, "[OPTIONS]"]

    def format_options(self, ctx: Any, formatter: Any) -> None:
        sections = defaultdict(list)
        for each in self.get_params(ctx):
            if each.param_type_name == "argument":
                sections["Arguments"].append((each.metavar, getattr(each, "help", "")))
            elif record := each.get_help_record(ctx):
                heading = getattr(each, "rich_help_panel", None) or "Options"
                sections[heading].append((record[0], _RANGE.sub("", record[1])))
        for heading in sorted(sections, key=lambda name: name not in ("Arguments", "Options")):
            with formatter.section(heading):
                formatter.write_dl(sections[heading])

    def format_epilog(self, ctx: Any, formatter: Any) -> None:
        """The examples come last, where they are still on the screen, and are never wrapped."""
        with formatter.section("Examples" if len(self.examples) > 1 else "Example"):
            for example in self.examples:
                formatter.write(f"  {example}\n")
