import base64
import csv
import io
import re
import xml.dom.minidom
from dataclasses import astuple
from unittest.mock import MagicMock, patch

import numpy as np
import pandas as pd
import pytest
import yaml
from matplotlib.font_manager import fontManager
from matplotlib.image import imread
from scipy import stats

import sweep
from sweep.display import console
from sweep.pages import colours
from sweep.pages.table import Table, with_margin
from sweep.questions.run.figures import Drawing, draw_heat_maps, draw_models
from sweep.questions.run.page import write_study_report
from sweep.questions.run.papers import slopes_and_gains
from sweep.questions.run.points import by_test_level, points_of
from sweep.questions.run.result import analyse_study
from sweep.questions.run.sections import Section, level_grids, noise_rates
from sweep.results.cells import Results
from sweep.spreadsheet import as_csv
from sweep.stats.intervals import Estimate, sampling_margin
from sweep.store.folder import Folder
from sweep.study.loading import load_study
from sweep.study.schema import Reference
from sweep.wording import quoted
from tests.support import tickets

pytestmark = pytest.mark.usefixtures("drawn")


def write_report(results, folder):
    write_study_report(analyse_study(results, folder.store), folder)


def results_table(accuracies):
    """From {(noise, level, evaluation): an accuracy for each seed}."""
    rows = [
        {"noise": noise, "level": level, "seed": seed, "evaluation": evaluation, "accuracy": value}
        for (noise, level, evaluation), values in accuracies.items()
        for seed, value in enumerate(values)
    ]
    table = pd.DataFrame(rows).assign(dataset="d", model="m", test_level=np.nan)
    return table.assign(status=np.where(table["accuracy"].isna(), "failed", "done"))


CURVE = results_table(
    {
        ("n", 0.0, "clean"): [0.9, 0.8, 0.7],
        ("n", 0.0, "dirty-cv"): [0.89, 0.79, 0.69],
        ("n", 0.25, "clean"): [0.85, 0.75, 0.65],
        ("n", 0.25, "dirty-cv"): [0.7, 0.6, np.nan],
        ("n", 0.5, "clean"): [0.7, 0.6, 0.5],
        ("n", 0.5, "dirty-cv"): [0.4, 0.3, 0.2],
    }
)


def test_intervals_are_scipys():
    values = [0.81, 0.84, 0.8, 0.79]
    low, high = stats.ttest_1samp(values, 0).confidence_interval()
    assert astuple(Estimate.of(values)) == pytest.approx((0.81, (high - low) / 2, 4))
    assert Estimate.of([0.5, np.nan]) == Estimate(0.5, None, 1)
    low, high = stats.binomtest(45, 50).proportion_ci(method="wilson")
    assert sampling_margin(0.9, 50) == pytest.approx((high - low) / 2)


def test_slopes_and_gains_are_paired_by_seed():
    start, quarter, half = points_of(CURVE)
    assert (half.slope.mean, half.slope.margin) == pytest.approx((-0.4, 0))
    assert (half.gains["dirty-cv"].mean, half.gains["dirty-cv"].margin) == pytest.approx((30, 0))
    assert half.scores["clean"].margin > 0.2
    assert (start.slope, start.gains["dirty-cv"].mean) == (None, pytest.approx(1))
    assert (quarter.unfinished, quarter.gains["dirty-cv"].seeds) == (1, 2)


def test_table_3_needs_its_levels_and_sets_the_reference_beside_ours():
    assert not slopes_and_gains(points_of(CURVE[CURVE["level"] != 0.25]), ()).rows
    figure = {
        "dataset": "d",
        "model": "m",
        "noise": "n",
        "level": 0.5,
        "slope": -0.28,
        "gain": 43.1,
    }
    table = slopes_and_gains(
        points_of(CURVE), Reference(source="a paper", figures=[figure]).figures
    )
    assert table.header[2:5] == ["slope at 0.5", "reference", "slope at 0.25"]
    assert table.rows == [
        ["d", "m", "−0.40", "−0.28", "−0.20", "", "30.0", "43.1", "15.0", ""]
    ]  # fmt: skip


def test_no_margin_is_shown_as_zero():
    assert [with_margin(Estimate.of(each), 3) for each in ([0.8], [0.8] * 3, [0.8, 0.80001])] == [
        "0.800", "0.800", "0.800 ± 0.001"
    ]  # fmt: skip


def test_a_rate_that_is_not_known_is_not_shown_as_zero():
    [noise] = load_study({"datasets": "d", "models": "svm", "noise": "flip"}).noise
    rates = pd.DataFrame({"dataset": ["known", "not"], "rate_wrong_labels": [0.2, np.nan]})
    rates = rates.assign(level=0.2, seed=0, rate_a=0.0)
    assert noise_rates(noise, rates, "").rows == [
        ["known", "0.2", "20.0%"],
        ["not", "0.2", "unknown"],
    ]


def test_test_levels_give_a_grid_whose_diagonal_is_the_curve():
    rows = [
        results_table({("n", level, "noisy"): [level + tested / 10] * 2}).assign(test_level=tested)
        for level in (0.0, 0.5)
        for tested in (0.0, 0.5)
    ]
    table = pd.concat(rows, ignore_index=True)
    [grid] = level_grids(table).values()
    assert grid.to_numpy().tolist() == [[0, 0.05], [0.5, 0.55]]
    assert [row[-2:] for row in by_test_level(points_of(table)).rows] == [
        ["0.000", "0.050"],
        ["0.500", "0.550"],
    ]
    assert [point.scores["noisy"].mean for point in points_of(table)] == [0, 0.55]
    assert not list(level_grids(table[table["level"] == table["test_level"]]))
    assert list(points_of(table[table["test_level"] == 0.5])[0].scores) == ["noisy at 0.5"]


def test_the_page_stands_alone_and_its_figures_are_files_too(finished):
    page = (finished / "out/report.html").read_text()
    assert all(
        link.startswith(("data:", "#")) for link in re.findall(r'(?:src|href)="([^"]*)', page)
    )
    assert "against your given labels" in page
    assert {path.name for path in (finished / "out/figures").iterdir()} == {
        f"{kind}-{noise}.{form}"
        for kind in ("curves", "accuracy")
        for noise in ("historical", "typos")
        for form in ("pdf", "png", "svg")
    }
    assert r"\begin{tabular}{lllrrrr}" in (finished / "out/tables/ranking.tex").read_text()


@pytest.mark.parametrize("kept", [0, 100])
def test_cells_without_scores_show_as_missing(copied, kept):
    for path in sorted((copied / "out/store/scores").glob("*.json"))[kept:]:
        path.unlink()
    folder = Folder(copied / "out")
    write_report(Results.read(folder.plans()[0], folder.store, {}), folder)
    table = pd.read_csv(folder.results)
    assert table["accuracy"].isna().any()
    assert table["accuracy"].isna().equals(table["status"] == "missing")
    assert "Failed or missing cells" in folder.report.read_text()
    assert "cells failed or missing" in (folder.figures / "curves-typos.svg").read_text()


def test_users_names_stay_text_in_the_page_the_figures_the_paths_and_the_csv(copied):
    name = "=$\\x$<script>../я{{1}}"
    folder = Folder(copied / "out")
    plan = folder.plans()[0]
    study = yaml.safe_load(plan.study)
    study["name"] = study["noise"][1]["name"] = name
    cells = [c.model_copy(update={"noise": name}) if c.noise == "typos" else c for c in plan.cells]
    plan = plan.model_copy(update={"study": yaml.safe_dump(study), "cells": cells})
    write_report(Results.read(plan, folder.store, {}), folder)

    page = folder.report.read_text()
    assert "<script>" not in page
    assert (
        "$\\x$&lt;script&gt;../я"
        in base64.b64decode(re.findall(r' src="[^"]*base64,([^"]*)', page)[3]).decode()
    )
    assert len(list(folder.figures.iterdir())) == 12
    assert f"'{name}" in set(pd.read_csv(folder.results)["noise"])


def test_a_title_wider_than_its_panel_is_not_cut_off(all_formats):
    grid = pd.DataFrame([[0.9, 0.7], [0.8, 0.8]])
    drawing = draw_heat_maps({("d", name): grid for name in ("first", "W" * 30)})
    edges = imread(io.BytesIO(drawing.png))[:, [0, 1, 2, 3, -4, -3, -2, -1]]
    assert (edges == 1).all()


@pytest.mark.parametrize(("models", "has_bars"), [(5, True), (6, False)])
def test_many_models_in_one_panel_have_no_bars(models, has_bars):
    names = [f"m{number}" for number in range(models)]
    table = pd.concat(CURVE.assign(model=name) for name in names)
    assert (b"Bars:" in draw_models(points_of(table), "accuracy", [], names).svg) == has_bars


def test_a_dataset_that_is_trained_at_level_0_alone_gets_no_panel():
    only_tested = results_table({("flip", 0.0, "noisy"): [0.5]}).assign(test_level=0.2)
    table = pd.concat([CURVE.assign(noise="flip"), only_tested.assign(dataset="untrained")])
    study = load_study({"datasets": "d", "models": "svm", "noise": "flip"})
    section = Section.of(study.noise[0], study, table.assign(binary_f1=np.nan))
    assert b"untrained" not in section.figures["curves"].svg
    assert section.scores.rows[-1][0] == "untrained"


def test_a_colour_means_one_thing_in_all_figures(monkeypatch):
    """The first model has no F1, so the others would move up a colour in that figure."""
    evaluations = ["clean", "original", "noisy", "dirty-cv", "dirty-cv-grouped"]
    models = [f"model {number}" for number in range(7)]
    curve = results_table({("flip", x, name): [0.5] for x in (0.0, 0.5) for name in evaluations})
    table = pd.concat(
        curve.assign(model=name, dataset="binary", binary_f1=0.5) for name in models[1:]
    )
    table = pd.concat([curve.assign(model=models[0]), table], ignore_index=True)
    study = load_study({"datasets": "d", "models": "svm", "noise": "flip"})
    monkeypatch.setattr(Drawing, "of", lambda figure: figure)
    figures = Section.of(study.noise[0], study, table).figures
    assert list(figures) == ["curves", "accuracy", "binary_f1"]

    same_idea = {"original": "clean", "dirty-cv-grouped": "dirty-cv"}
    lines = [line for figure in figures.values() for axes in figure.axes for line in axes.lines]
    pairs = {(x.get_color(), same_idea.get(x.get_label(), x.get_label())) for x in lines}
    assert sorted(name for _, name in pairs) == ["clean", "dirty-cv", *models, "noisy"]
    assert len(dict(pairs)) == len(pairs)
    assert {(colours.TRUE, "clean"), (colours.DIRTY, "dirty-cv")} <= pairs  # as in an audit


def test_chinese_names_are_drawn_with_an_installed_font_and_not_as_boxes(all_formats):
    if not any("CJK" in font.name for font in fontManager.ttflist):
        pytest.skip("needs a font with Chinese letters")
    drawing = draw_heat_maps({("新闻", "模型"): pd.DataFrame([[0.9, 0.7], [0.8, 0.8]])})
    assert b"LastResort" not in drawing.pdf and len(re.findall(b"/FontFile", drawing.pdf)) == 3


def test_two_long_names_that_differ_at_their_end_are_told_apart():
    first, second = (quoted("Support / Billing and payments / Refunds / " + x) for x in "AB")
    assert first != second and len(first) < 45


def test_formulas_are_made_inert_and_numbers_are_left_alone():
    text = as_csv(pd.DataFrame({"@a": ["=1+1", "-1", "-x", "a=b"], "n": [-1.5, 2, 3, None]}))
    assert list(csv.reader(io.StringIO(text))) == [
        ["'@a", "n"], ["'=1+1", "-1.5"], ["-1", "2.0"], ["'-x", "3.0"], ["a=b", ""]
    ]  # fmt: skip


def test_a_tables_text_stays_text_in_markdown_and_latex():
    table = Table(["class", "share"], [["[a|b]_$x$\n<i>\\", "−5% ± 1"]], names=1)
    assert table.markdown().splitlines()[2] == r"| \[a\|b\]\_\$x\$ \<i\>\\ | −5% ± 1 |"
    assert table.latex().splitlines()[4] == (
        r"{[}a\textbar{}b]\_\$x\$ \textless{}i\textgreater{}\textbackslash{} & $-$5\% $\pm$ 1 \\"
    )


def test_control_characters_in_a_name_are_spelt_out_wherever_it_is_written(capsys):
    name, spelt = "a\x00\x1b[2J\x0b\x9b\uffff", r"a\x00\x1b[2J \x9b\uffff"
    svg = draw_models(
        points_of(CURVE.assign(dataset=name, model=name, noise=name)), "accuracy", [], [name]
    ).svg
    texts = xml.dom.minidom.parseString(svg).getElementsByTagName("text")
    assert spelt in [each.firstChild.data for each in texts]
    table = Table([name], [[name]], names=1)
    assert all(line.isprintable() for line in (table.markdown() + table.latex()).split("\n"))
    console().print(name)
    assert capsys.readouterr().out == spelt + "\n"


def test_a_browser_shows_the_answer_and_its_figure_first_and_odd_labels_as_text(tmp_path, browser):
    classes = ("<script>document.title='ran'</script>", "жалоба", "$5 or $6", "شكوى 12")
    frame = tickets(classes=(*classes, classes[-1]))
    study = {
        "datasets": [frame],
        "models": "svm",
        "noise": "flip",
        "levels": [0, 0.7],
        "seeds": [0],
    }
    with patch("sweep.questions.run.stages.mirroring", MagicMock()):
        result = sweep.run_study(
            study | {"name": "t", "evaluate": "clean"}, out=tmp_path, quiet=True
        )
    with browser.new_context(offline=True, viewport={"width": 1366, "height": 768}) as context:
        page = context.new_page()
        page.goto(result.report.as_uri())
        assert page.inner_text("h1 + .answer > p:first-child") == result.analysis.opening[0]
        figure = page.locator("img").first.bounding_box()
        assert figure["width"] > 300 and figure["y"] + figure["height"] < 768
        assert page.locator(".alert, script").count() == 0 and page.title() == "t · noisesweep"
        assert "rest on one seed" in page.inner_text(".checks")
        assert page.inner_text(".checks bdi") == classes[-1]
        page.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
        assert all(name in page.inner_text("body") for name in classes)
        assert page.evaluate("document.documentElement.scrollWidth") == 1366
