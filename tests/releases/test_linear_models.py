"""The linear models now read the characters of Chinese, and read English as they did."""

import io
import json
import re

import pandas as pd

from tests.support import printed, said


def test_models_that_were_saved_on_chinese_predict_the_same(released):
    folder = released("chinese")
    predictions = sorted(folder.glob("predicted/*.csv"))
    assert len(predictions) == 3
    for file in predictions:
        model, expected = folder / "study/models" / file.stem, pd.read_csv(file)
        found = pd.read_csv(io.StringIO(printed("predict", model, folder / "chinese.csv")))
        pd.testing.assert_frame_equal(found[list(expected)], expected, atol=2e-4)


def test_only_chinese_is_fitted_again_and_english_keeps_its_scores_and_models(released):
    folder = released("chinese")
    study, table = (
        [folder / "tickets.yaml", "--out", folder / "study"],
        folder / "study/results.csv",
    )
    before = pd.read_csv(table)
    notes = said("run", *study)
    assert "6 done already, 12 to run" in notes
    changed = {"svm", "ngram-svm", "committee", "prune", "relabel"}
    assert set(re.findall(r"Cells with (\S+) are computed again", notes)) == changed

    after, same = pd.read_csv(table), ["accuracy", "seconds", "saved_model"]
    is_kept = (before["dataset"] == "tickets") & (before["remedy"] != "relabel")
    pd.testing.assert_frame_equal(after[same][is_kept], before[same][is_kept])
    assert not set(after["saved_model"][~is_kept]) & set(before["saved_model"])
    printed("gc", folder / "study", "--yes")  # which takes the release's plan
    assert "18 done already, 0 to run" in printed("run", *study, "--dry-run")


def test_a_cut_in_bytes_that_was_seen_in_letters_of_three_bytes_is_withheld(released):
    out = released("format-1") / "audit"
    for record in out.glob("store/audits/*.json"):
        stored = json.loads(record.read_text())
        cuts = next(x for x in stored["figures"]["signs"] if "cut off" in x["name"])
        cuts["rows"] = 9
        cuts["instances"] = [
            {"what": "at 30 bytes", "rows": 9, "row": 0, "text": "关于看到牛奶今天故事"}
        ]
        record.write_text(json.dumps(stored))
    printed("report", out)
    names = [sign["name"] for sign in json.loads((out / "audit.json").read_text())["signs"]]
    assert "repeated boilerplate" in names and cuts["name"] not in names
