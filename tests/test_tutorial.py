"""The tutorials, run block by block as they are printed."""

import json
import re
import shlex
from pathlib import Path

import pandas as pd

from tests.support import parsed, said

ROOT = Path(__file__).parent.parent


def follow(name):
    """Do what a page says, and give what its commands print.

    A `bash` block needs a server or a cluster, so its commands are only parsed.
    """
    page, output = (ROOT / "docs" / name).read_text(), []
    for language, code in re.findall(r"```(\w+)\n(.*?)```", page, re.S):
        if language == "python":
            exec(code, {})
        elif language == "yaml":
            Path("study.yaml").write_text(code)
        elif language == "sh":
            for program, *arguments in map(shlex.split, code.splitlines()):
                assert program == "noisesweep"
                output.append(said(*arguments))
        elif language == "bash":
            for line in code.splitlines():
                parsed(re.sub(r"^sbatch .* cluster/slurm.sbatch", "noisesweep", line))
    for path in re.findall(r"[`{]((?:out|stress)/[\w./-]+)", page):
        assert Path(path).exists()
    return output


def test_the_first_study_ends_in_a_figure_and_a_table_of_its_scores(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    _, grown = follow("first-study.md")

    clean = pd.read_csv("out/results.csv").query("evaluation == 'clean'")
    curves = clean.groupby(["model", "level"])["accuracy"].mean()
    assert (curves[:, 0.4] < curves[:, 0] - 0.05).all()
    table = Path("out/tables/scores-flip.tex").read_text()
    assert len(curves) == 6 and all(f"{score:.3f}" in table for score in curves)
    assert "18 done already, 12 to run" in grown


def test_the_first_repair_ends_in_a_better_model_whose_accuracy_was_foretold(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    follow("tutorial.md")

    audit, repair = (json.loads(Path(f"out/{x}.json").read_text()) for x in ("audit", "repair"))
    wrong = (pd.read_csv("dirty.csv")["label"] != pd.read_csv("truth.csv")["true_label"]).mean()
    assert abs(audit["label_error_rate"]["estimate"] - wrong) < 0.12
    held_out = pd.read_csv("stress/results.csv")["accuracy"][0]
    assert held_out > repair["before"]["estimate"]
    assert abs(held_out - repair["after"]["estimate"]) < 0.12
    routed = pd.read_csv("routed.csv").dropna(subset="predicted")
    assert len(routed) > 50
    assert (routed["predicted"] == routed["label"]).mean() >= max(0.9, held_out)
