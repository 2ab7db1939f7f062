"""The tutorial, run block by block as it is printed."""

import json
import re
import shlex
from pathlib import Path

import pandas as pd

from tests.support import said

TUTORIAL = (Path(__file__).parent.parent / "docs/tutorial.md").read_text()


def test_the_tutorial_ends_in_a_better_model_whose_accuracy_was_foretold(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for language, code in re.findall(r"```(python|sh)\n(.*?)```", TUTORIAL, re.S):
        if language == "python":
            exec(code, {})
        else:
            program, *arguments = shlex.split(code)
            assert program == "noisesweep"
            said(*arguments)
    for name in re.findall(r"`((?:out|stress)/[\w.]+)`", TUTORIAL):
        assert Path(name).exists()

    audit, repair = (json.loads(Path(f"out/{x}.json").read_text()) for x in ("audit", "repair"))
    wrong = (pd.read_csv("dirty.csv")["label"] != pd.read_csv("truth.csv")["true_label"]).mean()
    assert abs(audit["label_error_rate"]["estimate"] - wrong) < 0.12
    predictions = pd.read_csv("predictions.csv")
    held_out = (predictions["predicted"] == pd.read_csv("held-out.csv")["label"]).mean()
    assert abs(held_out - pd.read_csv("stress/results.csv")["accuracy"][0]) < 1e-6
    assert held_out > repair["before"]["estimate"]
    assert abs(held_out - repair["after"]["estimate"]) < 0.12
