"""Answers that the release e14b93d stored by row number become answers that belong to texts."""

import json

import pandas as pd
import pytest
import yaml

from noise.draws import Draws
from sweep import BadInput
from tests.support import printed
from tests.sweep.checking.person import Person


def test_old_answers_and_forms_find_their_texts_in_a_changed_file(released):
    folder = released("e14b93d")
    before = json.loads((folder / "checked/audit.json").read_text())["label_error_rate"]
    given, form = (pd.read_csv(folder / name) for name in ("tickets.csv", "not-handed-in.csv"))
    person = Person(folder / "checked", given[::-1])
    assert vars(person.give().judged.error_rate()) == pytest.approx(before)

    answers = person.give(checked=[folder / "not-handed-in.csv"], fixes=[folder / "fixes.csv"])
    assert list(person.frame["text"][answers.checked.index]) == list(form["text"])
    assert list(answers.checked) == list(form["true_label"])
    assert (len(answers.fixes), answers.agreement) == (10, None)
    assert list(person.give(seed=1).checked) == list(
        pd.read_csv(folder / "seed-1.csv")["true_label"]
    )


def test_old_answers_under_a_label_map_keep_their_classes(released):
    """The old file is taken to have had two classes swapped, which the map put right."""
    folder, swap = released("e14b93d"), {"billing": "bug", "bug": "billing"}
    for path in (*folder.glob("checked/store/plans/*"), *folder.glob("checked/store/repairs/*")):
        stored = json.loads(path.read_text())
        study = yaml.safe_load((plan := stored.get("plan", stored))["study"])
        study["datasets"][0]["label_map"] = swap
        plan["study"] = yaml.safe_dump(study)
        path.write_text(json.dumps(stored))
    before = json.loads((folder / "checked/audit.json").read_text())["label_error_rate"]
    given = pd.read_csv(folder / "tickets.csv").replace({"label": swap})
    answers = Person(folder / "checked", given, label_map=swap).give()
    assert vars(answers.judged.error_rate()) == pytest.approx(before)


def test_a_true_accuracy_that_left_out_unlabelled_rows_is_withheld(released):
    out = released("e14b93d") / "checked"
    for path in out.glob("store/plans/*.json"):
        plan = json.loads(path.read_text())
        for corpus in plan["corpora"].values():
            corpus["notes"].append("left out 40 rows with no label")
        path.write_text(json.dumps(plan))
    with pytest.raises(BadInput, match="left the rows with no label out"):
        printed("report", out)


@pytest.mark.parametrize("was_repaired", [False, True])
def test_an_old_sample_keeps_its_order_whichever_file_opens_the_folder(released, was_repaired):
    """The sample of a file that `repair` wrote had another order, and left its answered rows out."""
    folder = released("e14b93d")
    path, given = folder / "checked/answers.json", pd.read_csv(folder / "tickets.csv")
    old = json.loads(path.read_text())
    lots = Draws(old["seed"], "check after 5" if was_repaired else "check").uniform(
        given.index.to_numpy()
    )
    order = [row for row in lots.argsort().tolist() if row >= 5 * was_repaired][: old["sample"]]
    answers = {str(row): "bug" for row in order[:25]}
    path.write_text(json.dumps(old | {"checked": answers, "fixes": {}, "latest": answers}))
    repaired = given.assign(given_label=given["label"], weight=1, reason="kept")
    repaired.loc[:4, "reason"] = "checked"
    if not was_repaired:
        repaired.loc[0, "label"] = given["label"][given["label"] != given["label"][0]].iloc[0]
    for frame in (repaired, given[:-1]):
        person = Person(folder / "checked", frame)
        drawn = person.give(keep=False).drawn
        assert [row for row in drawn if row in order][:20] == [
            x for x in order if x in frame.index
        ][:20]
        assert len(drawn) <= old["sample"] + 5
    assert set(order) <= set(person.export(repaired).give().drawn)
