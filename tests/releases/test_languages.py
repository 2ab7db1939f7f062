"""What e14b93d's noise did to other languages is withheld, and only where it was wrong."""

import re
from itertools import product

import pandas as pd
import pytest
from rapidfuzz.distance import Hamming

from sweep.store.migration import opened_store
from sweep.study.loading import load_study
from tests.support import planned, printed


def test_only_wrong_noise_is_withheld_and_the_stored_rates_become_true(released):
    out = released("languages") / "study"
    for path in out.glob("store/plans/*.json"):  # the pairs have moved with the folder
        path.write_text(
            re.sub(r'"/[^"]*/pairs.csv"', f'"{out.parent}/pairs.csv"', path.read_text())
        )
    printed("report", out)
    rows = pd.read_csv(out / "results.csv").query("level > 0").set_index(["dataset", "noise"])
    withheld = rows.message[rows.accuracy.isna()]
    assert {*withheld.index} == {
        ("uk", "typos"),
        ("uk", "ocr"),
        ("uk", "keyboard"),
        ("zh", "ocr"),
        ("upper", "learnt"),
    }
    assert "only added spaces" in withheld["zh", "ocr"]
    assert rows.rate_mistyped["zh", "keyboard"] == 0

    store = opened_store(out / "store", "test")
    [plan] = store.plans_latest_first().values()
    cell = next(x for x in plan.cells if (x.dataset, x.noise, x.level) == ("en", "keyboard", 0.2))
    keys = (plan.corpora["en"].train.key, cell.train_set)
    before, after = ("".join(store.documents(key)["text"].to_pylist()) for key in keys)
    changed = Hamming.normalized_distance(before, after)
    assert rows.rate_changed_characters["en", "keyboard"] == pytest.approx(changed)


def test_english_keeps_its_keys(released):
    folder = released("languages")
    store = opened_store(folder / "study/store", "test")
    [old] = store.plans_latest_first().values()
    new, _ = planned(load_study(folder / "tickets.yaml"), store)
    kept = {x.train_set for x in old.cells} & {x.train_set for x in new.cells if x.level}
    places = {(x.dataset, x.noise) for x in new.cells if x.train_set in kept}
    assert places == {*product(("en", "upper"), ("typos", "keyboard"))}
