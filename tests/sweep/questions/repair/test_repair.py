"""Rounds of a repair, through the command line and from Python."""

import io
import json
import shutil
from unittest.mock import patch

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

import sweep
from sweep import BadInput
from sweep.checking.handing_in import gather_answers
from sweep.checking.labelled_file import LabelledFile
from sweep.checking.request import Round
from sweep.models.model_format import SavedModel
from sweep.privacy import private
from sweep.running.arguments import entry_of
from sweep.store.folder import Folder
from sweep.tracking.run import database_uri
from tests.support import printed, said, tickets

EVERY = tickets(900)
TRUTH, UNSEEN = EVERY["label"][:600], EVERY[600:]
# A habit that a model learns too: four in five rows of billing are given as bug.
HABIT = TRUTH.mask((TRUTH == "billing") & (TRUTH.index % 5 > 0), "bug")
GIVEN = pd.DataFrame({"text": EVERY["text"][:600], "label": HABIT, "weight": "kg"})
GIVEN.loc[597:, "text"] = ["=1+1 <b>", GIVEN["text"][1], ""]
GIVEN.loc[596, "label"] = None


@pytest.fixture(scope="module")
def first_round(tmp_path_factory):
    """An audit, and then a repair in its folder."""
    folder = tmp_path_factory.mktemp("repair")
    GIVEN.to_csv(folder / "tickets.csv", index=False)
    printed("audit", folder / "tickets.csv", "--out", folder / "out", "--seed", 3, "--sample", 100)
    shutil.copytree(folder / "out", folder / "audited")
    answered(read(folder / "out/check.csv")).to_csv(folder / "checked.csv", index=False)
    (folder / "stdout").write_text(repair(folder, "--checked", folder / "checked.csv"))
    return folder


@pytest.fixture
def folder(first_round, tmp_path):
    return shutil.copytree(first_round, tmp_path / "copy")


@pytest.fixture
def without_mlflow():
    with (
        patch("sweep.questions.repair.stages.mirroring"),
        patch("sweep.questions.audit.stages.mirroring"),
    ):
        yield


def repair(folder, *options):
    return " ".join(
        said("repair", folder / "tickets.csv", "--out", folder / "out", *options).split()
    )


def read(path):
    return pd.read_csv(path, dtype={"row": int, "true_label": str})


def answered(form, truth=TRUTH):
    return form.assign(true_label=truth[form["row"]].to_numpy())


def figures(folder):
    return json.loads((folder / "out/repair.json").read_text())


def from_python(frame, truth, out, sample, **options):
    file = LabelledFile.read(entry_of(frame, Folder(out)))
    rows = gather_answers(file, Round(sample=sample), Folder(out), []).drawn
    checked = frame.loc[rows, ["text"]].assign(row=rows, true_label=truth)
    return sweep.repair(frame, out=out, checked=checked, sample=sample, quiet=True, **options)


def test_a_habit_is_undone_and_the_interval_holds_the_accuracy_on_new_text(first_round):
    found, model = figures(first_round), SavedModel.load(first_round / "out/model")
    accuracy = np.mean(model.predict(UNSEEN) == UNSEEN["label"])
    assert found["remedy"] in ("relabel", "checked-only") and found["gain"]["low"] > 0.1
    assert found["after"]["low"] <= accuracy <= found["after"]["high"]
    assert found["before"]["high"] < accuracy
    assert found["remedies"].keys() == {"none", "fix", "prune", "relabel", "checked-only"}
    assert found["remedies"][found["remedy"]]["after"] == found["after"]
    assert "the saved model gains +" in (first_round / "stdout").read_text()
    assert [point["checked"] for point in found["curve"]] == [0, 25, 50, 80]
    billing = next(each for each in found["classes"] if each["label"] == "billing")
    assert billing["recall"]["gain"]["low"] > 0.3 and found["macro_f1"]["gain"]["low"] > 0.1
    assert 'class="alert"' not in (first_round / "out/repair.html").read_text()


def test_the_new_labels_are_as_often_right_as_the_report_says(first_round):
    rows, said = pd.read_parquet(first_round / "out/repaired.parquet"), figures(first_round)
    is_right, new = rows["label"] == TRUTH, rows["reason"] == "relabelled"
    assert said["relabelled"]["rows"] == new.sum()
    assert said["relabelled"]["right"]["low"] <= is_right[new].mean()
    assert is_right[new].mean() <= said["relabelled"]["right"]["high"]
    assert said["relabelled"]["were_right"]["high"] < 0.3
    assert rows["probability"].mean() == pytest.approx(is_right.mean(), abs=0.05)
    assert {*rows["probability"][rows["reason"] == "checked"]} == {1}


def test_predict_routes_at_a_precision_and_holds_back_an_empty_text(first_round, tmp_path):
    UNSEEN.assign(text=["", *UNSEEN["text"][1:]]).to_csv(file := tmp_path / "new.csv", index=False)
    options = [first_round / "out/model", file, "--precision"]
    rows = pd.read_csv(io.StringIO(printed("predict", *options, 0.9)))
    routed = rows.dropna(subset="predicted")
    assert 0 not in routed.index and (routed["predicted"] == routed["label"]).mean() >= 0.9
    promise = next(x for x in figures(first_round)["routing"]["promises"] if x["precision"] == 0.9)
    assert len(routed) / len(rows) == pytest.approx(promise["share"], abs=0.1) and len(routed)
    assert rows["probability"].between(0.5, 1)[routed.index].all()
    best = next(x["precision"] for x in figures(first_round)["routing"]["promises"] if x["share"])
    options[:0] = ["--out", out := tmp_path / "routed.csv"]
    warning = " ".join(said("predict", *options, 0.999).split())
    assert "Every text is held back" in warning and f"can promise is {best}." in warning
    said("predict", *options, best)
    assert pd.read_csv(out)["predicted"].count()
    with pytest.raises(BadInput, match="would be overwritten"):
        said("predict", *options, best)


def test_texts_that_the_model_cannot_read_are_held_back_whatever_their_score(first_round):
    model, own = SavedModel.load(first_round / "out/model"), UNSEEN["text"].iloc[0]
    foreign = f"посылка так и не пришла, верните деньги {own.split()[0]}"
    texts = pa.chunked_array([[own, f"{own.upper()} ещё", foreign, "~~~", " ", None]])
    labels = model.labelled(texts, least_score=-np.inf)["predicted"]
    assert labels.is_valid().to_pylist() == [True, True, False, False, False, False]


def test_a_newer_export_does_not_cost_the_model_that_could_route(folder, without_mlflow):
    before = SavedModel.load(folder / "out/model").predict(UNSEEN, {"precision": 0.9})
    pd.concat([GIVEN, UNSEEN]).to_csv(folder / "tickets.csv", index=False)
    for _ in range(2):
        output = repair(folder)
        assert "is kept in the folder earlier-model" in output
    assert f"It has {figures(folder)['skipped']} rows with no answer" in output
    kept = SavedModel.load(folder / "out/earlier-model").predict(UNSEEN, {"precision": 0.9})
    assert kept.tolist() == before.tolist() and any(kept)


def test_the_repaired_file_has_every_row_and_column(first_round):
    rows = pd.read_parquet(first_round / "out/repaired.parquet")
    ours = ["given_label", "weight", "reason", "probability"]
    assert list(rows) == ["text", "label", "input_weight", *ours]
    assert rows["given_label"].fillna("").tolist() == GIVEN["label"].fillna("").tolist()
    assert (rows["label"] == TRUTH).mean() > 0.95 > 0.75 > (HABIT == TRUTH).mean()
    assert {*rows.index[rows["reason"] == "checked"]} == {*read(first_round / "checked.csv")["row"]}
    assert rows["reason"][[596, 599]].tolist() == ["labelled", "no text"]
    assert rows["weight"][596] > 0 == rows["weight"][599]
    assert "'=1+1 <b>" in (first_round / "out/repaired.csv").read_text()


def test_the_audit_is_brought_up_to_date_and_both_reports_can_be_rebuilt(folder):
    for name in ("check.csv", "results.csv"):
        assert (folder / "out" / name).read_bytes() == (folder / "audited" / name).read_bytes()
    audit = json.loads((folder / "out/audit.json").read_text())
    assert audit["label_error_rate"] == figures(folder)["label_error_rate"]
    page = (folder / "out/repair.html").read_text()
    (folder / "out/repair.html").unlink()
    assert printed("report", folder / "out").count(".html") == 2
    assert (folder / "out/repair.html").read_text() == page
    assert "other folds" in page and "other folds" in (folder / "out/report.html").read_text()
    assert "<code>checked</code>, 100 rows. Your answer in the random sample" in page


def test_mlflow_has_the_gain(first_round):
    with private():
        from mlflow import MlflowClient

        client = MlflowClient(database_uri(first_round / "out/mlflow.db"))
        experiments = [each.experiment_id for each in client.search_experiments()]
        (run,) = client.search_runs(experiments, "run_name = 'repair'")
    assert run.data.metrics["gain/low"] == figures(first_round)["gain"]["low"]


def test_the_same_answers_train_nothing_again(folder, without_mlflow):
    before = figures(folder)
    assert "Training" not in repair(folder) and figures(folder) == before
    assert not list((folder / "out").glob("*-2.*"))


def test_a_second_round_adds_to_the_first_and_does_not_join_the_sample(folder, without_mlflow):
    form = answered(read(folder / "out/next.csv"))[:30]
    assert not {*form["row"]} & {*read(folder / "checked.csv")["row"]}
    form.loc[:1, "true_label"] = ["none of these", "refund"]
    form.loc[30, ["row", "true_label"]] = [596, "delivery"]
    form[["row", "true_label"]].astype({"row": int}).to_csv(folder / "out/next.csv", index=False)
    with pytest.raises(BadInput, match="--new-class"):
        repair(folder, "--fixes", folder / "out/next.csv")
    repair(folder, "--fixes", folder / "out/next.csv", "--new-class", "refund")
    rows = pd.read_parquet(folder / "out/repaired.parquet").loc[form["row"]]
    assert (figures(folder)["checked"], figures(folder)["fixes"]) == (100, 31)
    assert rows["label"].fillna("none of these").tolist() == form["true_label"].tolist()
    assert (rows["weight"] > 0).tolist() == [False] + [True] * 30
    assert "refund" in SavedModel.load(folder / "out/model").card.classes
    assert len(read(folder / "out/next.csv")) == 31
    assert not {*form["row"]} & {*read(folder / "out/next-2.csv")["row"]}


def test_a_longer_file_with_the_answers_copied_in_is_still_repaired(folder, without_mlflow):
    checked = read(folder / "checked.csv")["row"]
    copied = GIVEN.assign(label=GIVEN["label"].mask(GIVEN.index.isin(checked), TRUTH))
    pd.concat([UNSEEN[:1], copied]).to_csv(folder / "tickets.csv", index=False)
    repair(folder)
    found, model = figures(folder), SavedModel.load(folder / "out/model")
    assert found["checked"] >= 99 and np.mean(model.predict(UNSEEN) == UNSEEN["label"]) > 0.9
    wrong = (copied["label"] != TRUTH).mean()
    assert found["label_error_rate"]["low"] < wrong < found["label_error_rate"]["high"]


def test_a_run_that_cannot_repair_leaves_the_last_model_in_place(folder, without_mlflow):
    kept = [folder / "out" / name for name in ("model/data/arrays.npz", "repaired.csv")]
    before = [path.read_bytes() for path in kept]
    for _ in range(2):
        assert "of the last repair stay in place" in repair(folder, "--seed", 4)
    assert [path.read_bytes() for path in kept] == before and figures(folder)["after"] is None


def test_no_sample_row_is_scored_by_a_fit_that_saw_it_or_its_copy(tmp_path, without_mlflow):
    """Only memory could tell these labels, and each text is there twice."""
    texts = [f"w{n}x" for n in range(60)] * 2
    truth = pd.Series(np.tile(np.random.default_rng(0).choice(["a", "b"], 60), 2))
    frame = pd.DataFrame({"text": texts, "label": truth.mask(truth.index < 3, "c")})
    result = from_python(frame, truth, tmp_path, sample=120, models="svm")
    assert max(each.after.estimate for each in result.remedies.values()) < 0.7
    assert np.mean(SavedModel.load(result.model).predict(texts) == truth) > 0.9


def test_with_no_checked_rows_nothing_is_claimed(tmp_path, without_mlflow):
    result = sweep.repair(GIVEN.set_axis(GIVEN.index + 7), out=tmp_path, quiet=True)
    found = json.loads((tmp_path / "repair.json").read_text())
    assert [found[name] for name in ("remedy", "before", "after", "gain")] == ["none", *[None] * 3]
    assert "check.html" in repr(result) and (tmp_path / "check.html").exists()
    assert result.repaired.index[0] == 7 and (result.next.index == result.next["row"] + 7).all()


def test_clean_labels_stay_as_they_are(tmp_path, without_mlflow):
    result = from_python(EVERY[:300], TRUTH, tmp_path, sample=60)
    assert result.remedy == "none" and result.gain.low <= 0 and not result.relabelled
    assert result.repaired["probability"].min() > 0.9
    assert result.classes["in_sample"].sum() == len(SavedModel.load(result.model).calibration.right)
    more = from_python(EVERY[:300], TRUTH, tmp_path, sample=80)  # which trains the same model
    assert len(SavedModel.load(more.model).calibration.right) == 80
    assert result.repaired["label"].tolist() == TRUTH[:300].tolist()


def test_first_labels_are_judged_without_the_samples_answers(tmp_path, without_mlflow):
    """The texts say nothing of these true labels, so no more than a third of guesses are right."""
    frame, truth = EVERY[:300], TRUTH[:300].copy()
    truth[:150] = np.random.default_rng(0).permutation(truth[:150])
    given = frame.assign(label=truth.mask(truth.index < 150))
    result = from_python(given, truth, tmp_path, sample=100, models="svm")
    new, said = result.repaired.query("reason == 'labelled'"), result.figures.labelled
    is_right = (new["label"] == truth[new.index]).mean()
    assert said.rows == len(new) and said.right.low < is_right < said.right.high < 0.6
    assert new["probability"].notna().all() and "safe to write" not in repr(result)


def test_20_checked_rows_are_called_too_few_for_100_classes(tmp_path, without_mlflow):
    frame = tickets(500, classes=[f"<i>{n}" for n in range(100)])
    given = frame.assign(label=frame["label"].mask(frame.index % 7 == 0, "<i>0"))
    result = from_python(given, frame["label"], tmp_path, sample=20)
    assert "too small to compare" in repr(result) and "Too few rows are checked" in repr(result)
    others = result.repaired.query("reason != 'checked' and given_label != '<i>0'")
    assert (others["label"] == others["given_label"]).all()
    assert "<i>" not in result.report.read_text() + result._repr_html_()


def test_a_folder_called_model_is_not_written_over(tmp_path):
    (tmp_path / "model").mkdir()
    with pytest.raises(BadInput, match="would be overwritten"):
        sweep.repair(GIVEN, out=tmp_path, quiet=True)


def test_copies_of_the_samples_texts_do_not_starve_the_baseline(tmp_path, without_mlflow):
    """The sample is 2% of the rows, but with its copies it is nearly all of them."""
    frame = pd.concat([EVERY[:45]] * 60, ignore_index=True)
    result = from_python(frame, frame["label"], tmp_path, 54, models="svm")
    by_remedy = {name: each.after.estimate for name, each in result.remedies.items()}
    assert by_remedy["none"] == pytest.approx(by_remedy["relabel"], abs=0.02)
    assert "count as one, so the intervals are wide" in repr(result)
    plan = Folder(tmp_path).earlier_plan("repair")
    scored = [e for cell in plan.cells if cell.remedy == "none" for e in cell.evaluations]
    assert {len(each.scores) for each in scored if each.name == "checked-rows"} == {5}


def test_wrong_trusted_rows_are_left_out_and_named(folder, without_mlflow):
    rotated = {"billing": "bug", "bug": "delivery", "delivery": "billing"}
    EVERY[300:].replace({"label": rotated}).to_csv(folder / "old.csv", index=False)
    before = figures(folder)
    assert "Your trusted rows were left out" in repair(folder, "--trusted", folder / "old.csv")
    found, rows = figures(folder), pd.read_parquet(folder / "out/repaired.parquet")
    assert found["without_trusted"] and not found["fixes"] and "fixed" not in {*rows["reason"]}
    assert found["after"]["estimate"] > before["after"]["estimate"] - 0.05
    assert (rows["label"] == TRUTH).mean() > 0.9
    assert 'href="next.html"' in (folder / "out/repair.html").read_text()
