"""How commands end: with `--json`, and with a next step that can be pasted."""

import json
import shlex
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
import typer
from typer.testing import CliRunner

from sweep.checking.page import download_name
from sweep.cli.app import app
from sweep.cli.ending import gives_findings
from sweep.cli.next_step import NextStep
from sweep.display import Display
from sweep.errors import CellsFailed
from sweep.study.loading import load_study
from tests.support import noisesweep, parsed, printed, said, tickets, write_study

FILE = "Ann's $tickets.csv"


@pytest.fixture(autouse=True)
def _in_a_folder_with_a_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    frame = tickets(90).rename(columns={"text": "the body"})
    frame.loc[::9, "label"] = "bug"
    frame.to_csv(FILE, index=False)


def as_json(*words, status=0):
    result = CliRunner().invoke(app, [*map(str, words), "--json"], catch_exceptions=False)
    assert result.exit_code == status, result.output
    found = json.loads(result.stdout, parse_constant=pytest.fail)
    assert result.stderr.endswith(f"\n  {found['next']}\n")
    assert all(Path(path).exists() for path in found["files"].values())
    return found


def words_of(command):
    return [word for word in shlex.split(command)[1:] if word != "--json"]


def last_command(output):
    return words_of(output.splitlines()[-1])


def test_the_next_steps_lead_from_an_audit_to_a_repaired_model_under_stress():
    first = as_json("audit", FILE, "--text", "the body", "--out", "my out", "--sample", 30)
    assert json.loads(Path("my out/audit.json").read_text()).items() <= first.items()
    check = pd.read_csv(first["files"]["check.csv"])
    check["true_label"] = tickets(90)["label"][check["row"]].to_numpy()
    check.to_csv(download_name(FILE, "check"), index=False)

    repair = last_command(printed(*words_of(first["next"])))
    assert repair == ["repair", FILE, "--out", "my out", "--text", "the body"]
    repaired = as_json(*repair)
    assert json.loads(Path("my out/repair.json").read_text()).items() <= repaired.items()
    assert repaired["checked"] == 30
    stress = ["stress", "my out/model", f"held-out-{FILE}", "--text", "the body"]
    assert words_of(repaired["next"]) == stress

    predicted = CliRunner().invoke(app, ["predict", "my out/model", FILE])
    assert len(predicted.stdout.splitlines()) == 1 + 90
    assert last_command(predicted.stderr) == [
        "stress",
        "my out/model",
        FILE,
        "--no-labels",
        *stress[3:],
    ]

    tickets(90).rename(columns={"text": "the body"}).to_csv(stress[2], index=False)
    found = as_json(*stress, "--noise", "delete", "--level", 1, "--max-drop", 5, status=3)
    assert found["passed"] is False
    assert found["drop"] == pytest.approx(100 * (found["accuracy"]["estimate"] - 1 / 3))
    hardening = load_study(words_of(found["next"])[1]).datasets[0]
    assert (Path(hardening.path).name, hardening.text) == ("repaired.parquet", ("the body",))
    found = as_json(*stress, "--noise", "delete", "--level", 1)
    assert "before  " in printed(*words_of(found["next"]))


def test_run_gives_the_rows_of_its_table_and_a_dry_run_leads_to_it():
    study = write_study(Path("in"), noise=["flip"], levels=[0, 1], seeds=[0], evaluate=["clean"])
    dry = as_json("run", study, "--out", "out", "--dry-run")
    assert (dry["cells"], dry["done"], dry["to_run"]) == (2, 0, 2)
    found = as_json(*words_of(dry["next"]))
    table = pd.read_csv("out/results.csv")
    assert [row["accuracy"] for row in found["results"]] == pytest.approx(list(table["accuracy"]))
    assert found["results"][0]["binary_f1"] is None
    assert found["findings"]["tickets"] and found["failures"] == []
    assert words_of(found["next"]) == last_command(said("report", "out")) == ["ui", "out"]


def test_bad_input_is_json_too_and_keeps_its_status():
    run = noisesweep("audit", FILE, "--label-map", "=", "--json")
    assert run.returncode == 2
    assert json.loads(run.stdout) == {"error": run.stderr.strip()}


def test_a_failed_model_gives_an_error_and_status_1(capsys):
    @gives_findings
    def command(as_json):
        raise CellsFailed("svm failed")

    with pytest.raises(typer.Exit) as ended:
        command(as_json=True)
    assert ended.value.exit_code == 1
    assert json.loads(capsys.readouterr().out) == {"error": "svm failed"}


NOISY_COMMAND = """
import atexit, os, subprocess
from sweep.cli.ending import Ending, Summary, gives_findings
from sweep.cli.next_step import NextStep

@gives_findings
def command(as_json):
    print("Python"), os.write(1, b"C"), subprocess.run(["echo", "child"])
    atexit.register(print, "late")
    return Ending(Summary(print, {"drop": float("nan")}, {}), NextStep("Next:", ["list"]))

command(as_json=True)
"""


def test_what_a_model_prints_stays_out_of_the_json():
    run = subprocess.run([sys.executable, "-c", NOISY_COMMAND], capture_output=True, text=True)
    assert json.loads(run.stdout) == {"drop": None, "files": {}, "next": "noisesweep list"}
    assert all(word in run.stderr for word in ("Python", "C", "child", "late"))


def test_a_preview_leads_to_inject_and_wrong_labels_to_an_audit():
    inject = last_command(printed("preview", "--noise", "flip", "--level", 0.2, "--data", FILE))
    audit = last_command(printed(*inject))
    assert audit[0] == "audit"
    assert {"text", "label"} <= set(pd.read_parquet(audit[1]))


@pytest.mark.parametrize("name", ["list", "schema"])
def test_the_next_step_of_a_plain_command_parses(name):
    assert parsed(said(name).splitlines()[-1])


def test_a_password_is_not_printed():
    uri = "postgresql://ann:secret@localhost/runs"
    assert "secret" not in said("run", "--data", FILE, "--dry-run", "--tracking-uri", uri)


def test_bash_reads_a_next_step_as_the_words_that_were_meant():
    words = ["it's", '"a b"', "$HOME", "*", "~", "a;b", "\t", "é\x1b\n", "", "!x"]
    command = NextStep("", [*words, Path("-a.csv")]).command
    assert command.isprintable()
    script = f"noisesweep() {{ printf '%s\\0' \"$@\"; }}; {command}"
    read = subprocess.run(["bash", "-c", script], capture_output=True).stdout.decode()
    assert read.split("\0")[:-1] == [*words, "./-a.csv"]


def test_a_burst_of_progress_is_told_by_its_first_and_last_line(capsys, monkeypatch):
    monkeypatch.setattr("time.monotonic", lambda: 1.0)
    with Display() as display:
        display.stage("Training")
        for done in range(1, 10):
            display.tally(f"{done} done", news="a cell")
        display.note("12:00:00 a later note")
    lines = [line[len("12:00:00 ") :] for line in capsys.readouterr().err.splitlines()]
    assert lines == ["Training", "a cell: 1 done", "a cell: 9 done", "a later note"]
