import os
import shlex
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
from typer.main import get_command

from sweep.cli.app import app
from tests.support import parsed, printed

COMMANDS = get_command(app).commands


def test_the_version_is_the_packages():
    project = tomllib.loads((Path(__file__).parents[3] / "pyproject.toml").read_text())
    assert printed("--version") == f"noisesweep {project['project']['version']}\n"


@pytest.mark.parametrize("words", [[], *([name] for name in COMMANDS)], ids=str)
def test_no_line_of_help_is_too_long_or_cut_short(words, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    lines = printed(*words, "--help").splitlines()
    assert [x for x in lines[1:] if len(x) > 80 or x.endswith("...")] == []


def test_each_command_is_listed_whole_under_a_question():
    sections = [each.splitlines() for each in printed("--help").split("\n\n")]
    listed = " ".join(" ".join(" ".join(x[1:]).split()) for x in sections if x[0].endswith("?"))
    for name, command in COMMANDS.items():
        assert f"{name} {command.help.splitlines()[0]}" in listed


@pytest.mark.parametrize("name", COMMANDS)
def test_each_command_ends_its_help_with_examples_that_parse(name):
    examples = printed(name, "--help").split("\n\nExample")[1].splitlines()[1:]
    assert examples
    for example in examples:
        assert parsed(example.partition(" > ")[0])[0] == name


def test_bash_completes_commands_options_and_names(tmp_path):
    program = tmp_path / "noisesweep"
    program.write_text(f'#!/bin/sh\nexec {shlex.quote(sys.executable)} -P -m sweep "$@"\n')
    program.chmod(0o755)
    script = """
        eval "$(_NOISESWEEP_COMPLETE=source_bash noisesweep)"
        tab() {
            COMP_WORDS=(noisesweep "$@") COMP_CWORD=$#
            _noisesweep_completion noisesweep
            echo "${COMPREPLY[*]}"
        }
        tab rep; tab audit a.csv --ch; tab preview --noise ty; tab run dem; tab audit a
    """
    env = os.environ | {"PATH": f"{tmp_path}{os.pathsep}{os.environ['PATH']}"}
    bash = subprocess.run(["bash", "-c", script], cwd=tmp_path, env=env, capture_output=True)
    # Where nothing is offered, bash offers the files.
    assert bash.stdout.decode().splitlines() == ["repair report", "--checked", "typos", "demo", ""]
