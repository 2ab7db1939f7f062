"""Both steps of an audit, through the command line."""

import csv
import json
import shutil
import subprocess
import sys
from contextlib import nullcontext
from unittest.mock import patch

import pandas as pd
import pytest
from scipy.stats import binomtest

import sweep
from sweep import BadInput
from sweep.store.folder import Folder
from tests.support import printed, said, tickets, write_study
from tests.sweep.reading import mlflow_runs
from tests.tiny_encoder import tiny_encoder

MODELS = ["--model", "svm", "--model", "committee"]


def truth_and_given():
    """Every fifth label is wrong. The last rows are a formula, a copy and an empty text."""
    frame = tickets(600)
    frame.loc[597:, "text"] = ['=HYPERLINK("я")\rand more', frame["text"][1], ""]
    other = frame["label"].map({"billing": "bug", "bug": "delivery", "delivery": "billing"})
    given = frame.assign(label=frame["label"].where(frame.index % 5 > 0, other))
    given.loc[598, "label"] = "billing"
    return frame["label"], given.assign(ticket_id=[f"{n:04}" for n in range(600)])


TRUTH, GIVEN = truth_and_given()


@pytest.fixture(scope="module")
def first_step(tmp_path_factory):
    folder = tmp_path_factory.mktemp("audit")
    GIVEN.to_csv(folder / "tickets.csv", index=False, lineterminator="\r\n")
    (folder / "stdout").write_text(audit(folder))
    return folder


@pytest.fixture
def folder(first_step, tmp_path):
    return shutil.copytree(first_step, tmp_path / "copy")


def audit(folder, *options, with_mlflow=False):
    with nullcontext() if with_mlflow else patch("sweep.questions.audit.stages.mirroring"):
        return printed("audit", folder / "tickets.csv", "--out", folder / "out", *MODELS, *options)


def read(path):
    return pd.read_csv(path, dtype=str, keep_default_na=False).astype({"row": int})


def figures(folder):
    return json.loads((folder / "out/audit.json").read_text())


def filled(folder, rows=200):
    check = read(folder / "out/check.csv")
    check.loc[: rows - 1, "true_label"] = TRUTH[check["row"][:rows]].to_numpy()
    return check


def predictions(folder, number=0):
    out = Folder(folder / "out")
    keys = out.plans()[0].cells[number].evaluations[0].scores
    folds = (
        out.store.predictions([key], ["predicted"]).to_pandas().assign(fold=n)
        for n, key in enumerate(keys)
    )
    ledger = json.loads(out.answers.read_text())
    numbers = pd.Index(ledger["samples"][0]["numbers"]).take(ledger["numberings"][-1])
    table = pd.concat(folds)
    return table.set_axis(numbers.get_indexer(table["id"])).sort_index()


def wilson(hits, total):
    low, high = binomtest(int(hits), total).proportion_ci(method="wilson")
    return pytest.approx({"estimate": hits / total, "low": low, "high": high})


def test_the_first_step_scores_against_the_given_labels_and_claims_no_more(first_step):
    rows, found = predictions(first_step), figures(first_step)
    assert found["dirty_accuracy"] == wilson((rows["predicted"] == GIVEN["label"][:599]).sum(), 599)
    assert not {"true_accuracy", "label_error_rate"} & found.keys()
    assert rows["fold"][598] == rows["fold"][1]
    signs = {sign["name"]: sign["rows"] for sign in found["signs"]}
    assert (signs["identical texts with conflicting labels"], signs["empty texts"]) == (2, 1)
    assert "how future text will differ" in (first_step / "out/report.html").read_text()


def test_suspects_are_all_rows_with_the_wrong_ones_first(first_step):
    suspects = read(first_step / "out/suspects.csv")
    assert list(suspects) == ["row", "text", "label", "suggested_label", "score", "ticket_id"]
    assert sorted(suspects["row"]) == list(range(600))
    assert (suspects["ticket_id"] == suspects["row"].map("{:04}".format)).all()
    assert (
        suspects["suggested_label"][:100] == TRUTH[suspects["row"][:100]].to_numpy()
    ).mean() > 0.95
    assert (suspects["row"][:100] % 5 == 0).mean() > 0.9
    assert suspects.set_index("row")["text"][597] == "'" + GIVEN["text"][597]
    assert list(suspects.iloc[-1][["row", "score"]]) == [599, ""]


def test_the_sample_shows_no_label_and_a_larger_one_extends_it_without_touching_it(folder):
    assert list(read(folder / "out/check.csv")) == ["row", "text", "ticket_id", "true_label"]
    assert set(read(folder / "out/check.csv")["true_label"]) == {""}
    assert "delivery" in (folder / "out/labels.txt").read_text()
    (mine := filled(folder, 50)).to_csv(folder / "out/check.csv", index=False)
    before = (folder / "out/check.csv").read_bytes()
    assert "check-2" not in audit(folder)
    assert "check-2.csv" in audit(folder, "--sample", 300)
    assert (folder / "out/check.csv").read_bytes() == before
    longer = read(folder / "out/check-2.csv")
    assert (len(longer), longer[list(mine)][:200].equals(mine)) == (300, True)
    assert not (folder / "out/check-2.html").exists()
    audit(folder, "--checked", folder / "out/check.csv", "--checked", folder / "out/check-2.csv")
    assert (figures(folder)["check"]["filled"], "agreement" in figures(folder)) == (50, False)


def test_checked_rows_give_wilsons_intervals_and_a_verdict(folder):
    (check := filled(folder, 150)).to_csv(folder / "mine.csv", index=False)
    words = audit(folder, "--checked", folder / "mine.csv", with_mlflow=True)
    rows, found = check["row"][:150], figures(folder)
    assert found["true_accuracy"] == wilson(
        (predictions(folder)["predicted"][rows] == TRUTH[rows]).sum(), 150
    )
    assert found["label_error_rate"] == wilson((GIVEN["label"] != TRUTH)[rows].sum(), 150)
    assert (found["dirty_score"], found["check"]["skipped"]) == ("understates", 0)
    assert "understates" in words
    [run] = [run for run in mlflow_runs(folder / "out")[2] if run.info.run_name == "audit"]
    assert run.data.metrics["true_accuracy/low"] == found["true_accuracy"]["low"]
    page = (folder / "out/report.html").read_text()
    (folder / "out/report.html").unlink()
    printed("report", folder / "out")
    assert (folder / "out/report.html").read_text() == page


def test_a_round_trip_through_a_spreadsheet_changes_no_figure(folder):
    (check := filled(folder, 150)).to_csv(folder / "plain.csv", index=False)
    audit(folder, "--checked", folder / "plain.csv")
    expected = figures(folder)
    saved = check.sort_values("text").assign(
        note="x", true_label=lambda x: x["true_label"].str.title() + " "
    )
    saved = saved.astype({"row": float})[["true_label", "note", "text", "row"]]
    saved.to_csv(
        folder / "saved.csv",
        sep=";",
        decimal=",",
        encoding="utf-8-sig",
        index=False,
        quoting=csv.QUOTE_ALL,
    )
    saved.to_excel(folder / "saved.xlsx", index=False)
    for name in ("saved.csv", "saved.xlsx"):
        audit(folder, "--checked", folder / name)
        assert figures(folder) == expected


def test_fixes_give_a_cleaned_copy_and_a_paired_gain_and_enter_no_estimate(folder):
    filled(folder).to_csv(folder / "mine.csv", index=False)
    audit(folder, "--checked", folder / "mine.csv")
    before, data = figures(folder), (folder / "tickets.csv").read_bytes()
    suspects = read(folder / "out/suspects.csv")
    suspects.loc[:129, "label"] = TRUTH[suspects["row"][:130]].to_numpy()
    suspects.to_csv(folder / "out/suspects.csv", index=False, lineterminator="\r\n")
    audit(folder, "--checked", folder / "mine.csv", "--fixes", folder / "out/suspects.csv")

    found = figures(folder)
    after = found.pop("after_fixes")
    assert found == before
    assert after["models"]["svm"]["true_accuracy"]["estimate"] > before["true_accuracy"]["estimate"]
    left = (suspects["label"] != TRUTH[suspects["row"]].to_numpy())[:599].mean()
    assert after["label_error_rate"]["low"] <= left < after["label_error_rate"]["high"] < 0.12
    assert predictions(folder, 2)["fold"].equals(predictions(folder)["fold"])
    cleaned = pd.read_parquet(folder / "out/cleaned.parquet")
    assert cleaned.drop(columns="label").equals(GIVEN.drop(columns="label"))
    assert list(cleaned["label"]) == list(suspects.sort_values("row")["label"])
    assert read(folder / "out/suspects.csv").equals(suspects)
    assert (folder / "tickets.csv").read_bytes() == data


def test_a_sample_given_as_fixes_too_does_not_make_the_other_rows_right(folder):
    (check := filled(folder)).to_csv(mine := folder / "mine.csv", index=False)
    audit(folder, "--checked", mine, "--fixes", mine)
    left = (GIVEN["label"] != TRUTH)[:599].drop(check["row"]).sum() / 599
    found = figures(folder)
    after = found["after_fixes"]["label_error_rate"]
    assert 0.05 < after["low"] < left < after["high"]

    [record] = folder.glob(
        f"out/store/plans/{Folder(folder / 'out')._marked().plans['audit']}.json"
    )
    record.write_text(record.read_text()[:50])
    with pytest.raises(BadInput, match="Run the command that made it again"):
        printed("report", folder / "out")
    audit(folder, "--checked", mine)
    assert figures(folder) == found


def test_columns_of_predictions_are_scored_and_paired_on_the_same_checked_rows(folder):
    new, old = TRUTH.where(TRUTH.index % 10 > 0, "bug"), TRUTH.where(TRUTH.index % 3 > 0)
    wider = GIVEN.assign(new=new.str.upper(), old=old)
    wider.to_csv(folder / "tickets.csv", index=False, lineterminator="\r\n")
    (check := filled(folder)).to_csv(mine := folder / "mine.csv", index=False)
    words = audit(folder, "--checked", mine, "--predictions", "new", "--predictions", "old")
    found, new, old = figures(folder), (new == TRUTH)[check["row"]], (old == TRUTH)[check["row"]]
    assert found["true_accuracy"] == wilson(new.sum(), 200)
    assert found["models"]["old"]["true_accuracy"] == wilson(old.sum(), 200)
    [pair] = [x for x in found["comparisons"] if (x["better"], x["worse"]) == ("new", "old")]
    assert (pair["wins"], pair["losses"]) == ((new & ~old).sum(), (old & ~new).sum())
    assert "accuracy of the column “new” is" in " ".join(words.split())


def test_rows_with_no_label_count_in_the_true_accuracy(tmp_path):
    """No rule fired on a fourth class, which no model can therefore find."""
    frame = tickets(400, classes="abcd")
    given = frame.assign(label=frame["label"].replace("d", None))
    options = {"out": tmp_path, "new_classes": "d", "quiet": True}
    with patch("sweep.questions.audit.stages.mirroring"):
        check = sweep.audit(given, **options).check.assign(true_label=frame["label"])
        result = sweep.audit(given, checked=check, **options)
    assert result.dirty_accuracy.low > 0.9 and result.label_error_rate.estimate == 0
    assert result.true_accuracy.low < 0.75 < result.true_accuracy.high < 0.85
    assert "also covers the 100 rows with no label" in str(result)


def test_a_dataframe_gets_tables_with_its_own_index_and_its_files_figures(folder):
    frame = GIVEN.rename(columns={"text": "body"}).set_index("ticket_id")
    truth, options = TRUTH.set_axis(frame.index), {"out": folder / "out", "quiet": True}
    filled(folder).to_csv(folder / "mine.csv", index=False)
    first = sweep.audit(frame, text="body", **options)
    assert first.check["text"].equals(frame["body"][first.check.index])
    assert first.true_accuracy is None
    assert "call audit again" in first._repr_html_()

    checked, fixes = first.check.assign(true_label=truth), first.suspects[:50].assign(label=truth)
    second = sweep.audit(frame, text="body", checked=checked, fixes=fixes, **options)
    rows = read(folder / "mine.csv")["row"]
    assert vars(second.label_error_rate) == wilson((GIVEN["label"] != TRUTH)[rows].sum(), 200)
    assert second.figures.after_fixes.changed == (frame["label"] != truth)[fixes.index].sum()
    with pytest.raises(BadInput, match='no argument "lable". Did you mean "label"'):
        sweep.audit(frame, lable="queue", **options)


def test_a_default_audit_imports_nothing_slow_and_nothing_that_downloads(first_step, tmp_path):
    script = """if True:
        import sys, sweep
        sweep.audit(sys.argv[1], out=sys.argv[2], quiet=True)
        print({"huggingface_hub", "matplotlib", "mlflow", "ray", "torch"} & set(sys.modules))"""
    command = [sys.executable, "-c", script, first_step / "tickets.csv", tmp_path]
    assert subprocess.check_output(command, text=True) == "set()\n"


def test_the_encoder_is_scored_when_it_is_named(tmp_path):
    tickets(60).to_csv(file := tmp_path / "tickets.csv", index=False)
    options = ["--model", "encoder", "--set", f"encoder={tiny_encoder(tmp_path / 'tiny')}"]
    printed("audit", file, "--out", tmp_path / "out", *options)
    assert figures(tmp_path)["models"]["encoder"]["dirty_accuracy"]["low"] > 1 / 3
    assert list(tmp_path.glob("out/store/sentence-vectors/*"))


def chosen(check):
    row = min(set(range(600)) - set(check["row"]))
    return pd.concat([check[:10], pd.DataFrame({"row": [row], "true_label": ["bug"]})])


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda x: x.replace({"true_label": {"billing": "biling"}}), r'row \d+: "biling" is none of the labels. Did you mean "billing"'),
        (chosen, "is not in the random sample"),
        (lambda x: x.assign(text=x["text"].sort_values().to_numpy()), "one column sorted"),
        (lambda x: x.assign(true_label=""), "has a true_label yet"),
        (lambda x: x[["true_label"]], "needs the column true_label, and one of row, text"),
        (lambda x: x.assign(suggested_label="bug"), "Give it as --fixes"),
        (lambda x: pd.concat([x, x.assign(true_label="bug")]), "twice"),
        (lambda x: x[["true_label"]].assign(row=x["row"] + 1000), "ends at 599"),
    ],
)  # fmt: skip
def test_a_faulty_check_is_named_and_nothing_is_written(folder, change, message):
    change(filled(folder)).to_csv(folder / "mine.csv", index=False)
    with pytest.raises(BadInput, match=message):
        audit(folder, "--checked", folder / "mine.csv")
    assert "true_accuracy" not in figures(folder)


def test_a_sorted_file_trains_nothing_again_and_changes_no_figure(folder):
    filled(folder).to_csv(folder / "mine.csv", index=False)
    audit(folder, "--checked", folder / "mine.csv")
    before, scores = figures(folder), set(folder.glob("out/store/scores/*"))
    GIVEN[::-1].to_csv(folder / "tickets.csv", index=False, lineterminator="\r\n")
    audit(folder, "--checked", folder / "mine.csv")
    assert figures(folder) | {"signs": None} == before | {"signs": None}
    assert set(folder.glob("out/store/scores/*")) == scores


def test_two_checkers_get_their_agreement_and_a_form_and_lost_answers_are_named(folder):
    (mine := filled(folder)).to_csv(folder / "a.csv", index=False)
    mine.loc[:4, "true_label"] = "none of these"
    mine[:50].to_csv(folder / "b.csv", index=False)
    words = audit(folder, "--checked", folder / "a.csv", "--checked", folder / "b.csv").split()
    assert "agree on 45 of the 50 rows" in " ".join(words) and "disagreements.csv," in words
    assert set(read(folder / "out/disagreements.csv")["row"]) == set(mine["row"][:5])
    (folder / "out/answers.json").unlink()
    again = [
        "audit",
        folder / "tickets.csv",
        "--out",
        folder / "out",
        "--checked",
        folder / "a.csv",
    ]
    assert "answers.json is missing" in " ".join(said(*again).split())
    assert figures(folder)["check"]["filled"] == 200


def test_a_study_and_an_audit_do_not_share_a_folder(folder):
    study = Folder(folder / "study")
    study.adopt(Folder(folder / "out").plans()[0].model_copy(update={"question": "run"}))
    with pytest.raises(BadInput, match="results of noisesweep run"):
        printed("audit", folder / "tickets.csv", "--out", study.path)
    with pytest.raises(BadInput, match="results of noisesweep audit"):
        printed("run", write_study(folder / "other"), "--out", folder / "out")
