"""A made-up corpus, and the command line."""

import os
import random
import shlex
import string
import subprocess
import sys
from unittest.mock import patch

import pandas as pd
import yaml
from typer.main import get_command
from typer.testing import CliRunner

from sweep.cli.app import app
from sweep.data.inputs import Inputs
from sweep.grid.expand import expand
from sweep.progress import Silent

COMMAND = [sys.executable, "-P", "-m", "sweep"]
ISOLATED = ["unshare", "--net", *["--map-root-user"] * (os.geteuid() != 0), "--"]
ISOLATED += ["sh", "-c", 'ip link set lo up && exec "$@"', "sh"]
# Variables for a local Ray. Each of its workers spends seconds on imports, and most tests need one.
ONE_CPU = {"RAY_OVERRIDE_RESOURCES": '{"CPU": 1}'}


def tickets(rows=300, classes=("billing", "bug", "delivery"), seed=0):
    """A third of a text's words are typical of its class."""
    rng = random.Random(seed)

    def words(count):
        return ["".join(rng.choices(string.ascii_lowercase, k=5)) for _ in range(count)]

    common, typical = words(100), {name: words(15) for name in classes}
    labels = [classes[row % len(classes)] for row in range(rows)]
    texts = [
        " ".join(rng.choice(rng.choice([common, common, typical[label]])) for _ in range(20))
        for label in labels
    ]
    return pd.DataFrame({"text": texts, "label": labels})


def templates(count=60, copies=10):
    """Messages that recur with other reference numbers. Only memory can tell their labels."""
    rng = random.Random(0)
    rows = []
    for template in range(count):
        text = " ".join("".join(rng.choices(string.ascii_lowercase, k=5)) for _ in range(12))
        label = rng.choice(["billing", "bug"])
        rows += [(f"{text} #{rng.randrange(100, 10**6)}", label, template) for _ in range(copies)]
    return pd.DataFrame(rows, columns=["text", "label", "template"])


def grid(values):
    return {"grid_search": values}


def write_study(folder, **keys):
    folder.mkdir(parents=True, exist_ok=True)
    tickets().to_csv(folder / "tickets.csv", index=False)
    study = {"datasets": ["tickets.csv"], "models": ["svm"], "noise": ["historical"]} | keys
    (folder / "tickets.yaml").write_text(yaml.safe_dump(study))
    return folder / "tickets.yaml"


def planned(study, store):
    """The plan and the work of a loaded study."""
    inputs = Inputs.scan(study, store, Silent())
    return expand(study, inputs.corpora, inputs.vectors, store)


def off_ray():
    """For a `with`, in a test that is not about Ray, each of whose workers takes seconds to start."""
    return patch("sweep.engine.choice.reason_for_ray", return_value=None)


def noisesweep(*arguments, **options):
    command = [*COMMAND, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, timeout=400, **options)


def parsed(line):
    """The command and the options of a line for the shell. It raises if they are not real."""
    program, name, *words = shlex.split(line)
    assert program == "noisesweep"
    return name, get_command(app).commands[name].make_context(name, words).params


def said(*arguments):
    """All that a command prints, on both streams."""
    result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.output


def printed(*arguments, status=0):
    """The output of a command that is run in this process."""
    result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result.output if status else result.stdout
