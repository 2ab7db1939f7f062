"""The four reports in a real browser, with names far wider than the screen."""

from unittest.mock import MagicMock

import pytest

import sweep
from tests.support import tickets

LONG = "a_name_with_no_place_to_break_it_" * 3
ROWS = tickets(120, classes=[f"{LONG}{number}" for number in range(3)])
WIDTH = 360


def first_letter(texts):
    return [f"{LONG}{ord(text[0]) % 3}" for text in texts]


def run(data, **options):
    study = {
        "datasets": [str(data)],
        "models": [{"kind": "svm", "name": LONG}, "svm"],
        "noise": [{"kind": "flip", "name": LONG, "levels": [0.3]}],
        "seeds": [0],
        "evaluate": ["clean"],
    }
    sweep.run(study, **options)
    return options["out"] / "report.html"


def checked(command, data, **options):
    form = command(data, sample=60, **options).check
    answers = form.assign(true_label=ROWS["label"][form["row"]].to_numpy())
    return command(data, checked=answers, **options).report


REPORTS = {
    "run": run,
    "audit": lambda data, **options: checked(sweep.audit, data, **options),
    "repair": lambda data, **options: checked(sweep.repair, data, **options),
    "stress": lambda data, **options: (
        sweep.stress(first_letter, data, noise="typos", levels=[0.2], **options).report
    ),
}


@pytest.mark.parametrize("command", REPORTS)
def test_no_page_scrolls_sideways_or_cuts_a_number_off(command, browser, tmp_path, monkeypatch):
    monkeypatch.setattr(
        f"sweep.questions.{command}.stages.mirroring", MagicMock()
    )  # MLflow takes seconds
    ROWS.to_csv(data := tmp_path / f"{LONG}.csv", index=False)
    report = REPORTS[command](data, out=tmp_path / "out", quiet=True)
    with browser.new_context(offline=True, viewport={"width": WIDTH, "height": 700}) as context:
        page = context.new_page()
        page.goto(report.absolute().as_uri())
        page.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
        assert f"{LONG}0" in page.inner_text("body")
        assert page.evaluate("document.documentElement.scrollWidth") == WIDTH
        edges = "cells => cells.map(each => each.getBoundingClientRect().right)"
        assert max(page.eval_on_selector_all("td.figure, .answer img", edges)) <= WIDTH
