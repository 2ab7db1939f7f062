"""What MLflow's runs page opens on: the runs that sum a study up, and the views that show them.

The page hides child runs and shows no score unless it is given a saved view. That is a tag of the
experiment, in the form that the page's own "Save view" writes, so it works on any server.
"""

import base64
import html
import json
import math
import re
import zlib
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from itertools import cycle
from typing import NamedTuple

from sweep.pages.colours import MODELS
from sweep.store.keys import key_of
from sweep.tracking.run import CONTENT_TAG, STUDY_TAG, Conclusion, Metric, Run

_MOST_CHARTS = 24
_MOST_COLUMNS = 24
_TABLE_CARD: dict[str, object] = {
    "type": "DIFFERENCE",
    "chartName": "Mean over seeds",
    "compareGroups": ["Parameters"],
    "showDifferencesOnly": False,
}
_SCORES = ("/accuracy", "/macro_f1", "/binary_f1")


class _Chart(NamedTuple):
    metric: str
    levels_metric: str
    levels: tuple[float, ...]


@dataclass(frozen=True)
class Summary:
    """A question's answer as MLflow shows it. `study` is the identity of the parent run."""

    question: str
    conclusion: Conclusion
    study: str
    ended: float

    @cached_property
    def runs(self) -> list[Run]:
        """The runs that are no cells. A run of an earlier answer keeps another `summary` tag."""
        runs = [*self._findings_run(), *self._curve_runs()]
        tag = key_of([run.identity for run in runs])[:8]
        for run in runs:
            run.tags["summary"] = tag
        return runs

    def address(self, experiment: str) -> str:
        """Give the part of the results' address that follows the server's."""
        mode = "CHART" if self._charts else "TABLE"
        view = f"{'results' if self.runs else 'cells'}-{self.study[:8]}"
        options = f"viewStateShareKey={view}&compareRunsMode={mode}&workflowType=machine_learning"
        return f"#/experiments/{experiment}/runs?{options}"

    def description(self, experiment: str) -> str:
        """Give the answer in Markdown. The runs page shows the start of its first paragraph."""
        escaped = (re.sub(r"([\\`*_\[\]|~])", r"\\\1", x) for x in self.conclusion.sentences)
        text = "\n\n".join(html.escape(each, quote=False) for each in escaped)[:4000]
        text = re.sub(r"\.\s+(?=[A-Z])", ".\n\n", text, count=1)  # the page shows one line
        return f"[Results]({self.address(experiment)}): {text}"

    def views(self, cells: Sequence[Run], axes: Sequence[str]) -> dict[str, str]:
        """Give the experiment's tags that hold the saved views."""
        metrics = dict.fromkeys(metric.name for run in cells for metric in run.metrics)
        columns = [_column("metrics" if each in metrics else "params", each) for each in axes]
        columns += [_column("metrics", each) for each in metrics if each.endswith(_SCORES)]
        of_study = f"tags.`{STUDY_TAG}` = '{self.study}'"
        of_cells = _table(columns, f"metrics.level >= 0 and {of_study}", "metrics.`level`")
        views = {"cells": _saved("Every cell", of_cells)}
        if self.runs:
            views["results"] = _saved("Results", self._results())
        return {f"mlflow.sharedViewState.{key}-{self.study[:8]}": x for key, x in views.items()}

    def _results(self) -> dict[str, object]:
        figures = (x.name for run in self._findings_run() for x in run.metrics)
        columns = [_column("metrics", name) for name in figures]
        columns += dict.fromkeys(_column("params", x) for run in self.runs for x in run.params)
        search = f"tags.summary = '{self.runs[0].tags['summary']}'"
        state = _table(columns, search, "tags.`mlflow.runName`")
        if not self._charts:
            return state
        lines = [_line_card(title, chart) for title, chart in self._charts.items()]
        cards = enumerate([lines[0], _TABLE_CARD, *lines[1:]])
        section = {"uuid": "results", "name": "Scores by noise level", "display": True}
        return state | {
            "compareRunCharts": [
                card | {"uuid": f"card-{n}", "metricSectionId": "results"} for n, card in cards
            ],
            "compareRunSections": [
                section | {"columns": 2, "cardHeight": 310, "isReordered": True}
            ],
            "isAccordionReordered": True,  # or the page would sort its own sections before ours
            "runListHidden": True,
        }

    def _findings_run(self) -> Iterator[Run]:
        """Give the run of a question's headline figures, each with both ends of its interval."""
        given, figures = self.conclusion.params, self.conclusion.figures
        params = {name: str(value) for name, value in given.items() if value is not None}
        metrics = [
            Metric(f"{name}/{end}", value)
            for name, interval in figures.items()
            if interval
            for end, value in asdict(interval).items()
        ]
        if params:
            yield self._run(self.question, self.question, params, metrics)

    def _curve_runs(self) -> Iterator[Run]:
        """MLflow draws a line from the steps of one run. So each model has a run of its curves."""
        metrics: dict[str, dict[tuple[str, int], float]] = defaultdict(dict)
        params: dict[str, dict[str, str]] = defaultdict(dict)
        tabled: dict[str, str] = {}
        for curve in (each for each in self.conclusion.curves if each.chart in self._charts):
            chart = self._charts[curve.chart]
            digits = max(len(f"{x:f}".rstrip("0")) - 2 for x in chart.levels)  # so the rows sort
            # The page pairs the two metrics by position, so a level with no score keeps its step.
            for step, level in enumerate(chart.levels):
                score = curve.scores.get(level)
                metrics[curve.model][chart.levels_metric, step] = level
                metrics[curve.model][chart.metric, step] = math.nan if score is None else score
                if score is not None and tabled.setdefault(curve.noise, curve.score) == curve.score:
                    row = metric_name(f"{curve.noise} {level:.{digits}f}: {curve.score}")
                    params[curve.model][row] = f"{score:.3f}"
        for (model, own), colour in zip(metrics.items(), cycle(MODELS), strict=False):
            steps = [Metric(name, value, step) for (name, step), value in own.items()]
            run = self._run(model, f"curves of {model}", params[model], steps)
            run.tags["mlflow.runColor"] = colour
            yield run

    def _run(self, name: str, place: str, params: dict[str, str], metrics: list[Metric]) -> Run:
        # The tag's name is the question's, and any change of its value replaces the run.
        tags = {CONTENT_TAG + self.question: key_of(params, metrics)}
        identity = key_of(self.study, place)
        return Run(name, identity, "FINISHED", self.ended, self.ended, params, tags, metrics)

    @cached_property
    def _charts(self) -> dict[str, _Chart]:
        levels: dict[str, set[float]] = defaultdict(set)
        for curve in self.conclusion.curves:
            levels[curve.chart] |= curve.scores.keys()
        charts, of_scores, of_levels = {}, dict[object, str](), dict[object, str]()
        for title in [title for title, own in levels.items() if len(own) > 1][:_MOST_CHARTS]:
            steps = tuple(sorted(levels[title]))
            metric = _named(title, metric_name(title), of_scores)
            charts[title] = _Chart(metric, _named(steps, "noise level", of_levels), steps)
        return charts


def metric_name(text: str) -> str:
    """Keep what MLflow allows in a name, and cannot take for a path."""
    return re.sub(r"(?:[^\w.:-]|\.{2,})+", " ", text).strip(" .")[:200] or "unnamed"


def _named(thing: object, wanted: str, names: dict[object, str]) -> str:
    """Number a name that another thing has taken."""
    is_taken = wanted in names.values()
    return names.setdefault(thing, f"{wanted} {len(names) + 1}" if is_taken else wanted)


def _column(kind: str, name: str) -> str:
    return f"{kind}.`{name}`"


def _table(columns: Sequence[str], search: str, order: str) -> dict[str, object]:
    """A search also makes the page list child runs, which it would fold under their parent."""
    shown = columns[:_MOST_COLUMNS]
    return {
        "searchFilter": search,
        "orderByKey": order,
        "orderByAsc": True,
        "selectedColumns": shown,
        "columnOrder": ["attributes.`Run Name`", *shown],
        "runsHiddenMode": "SHOW_ALL",
    }


def _line_card(title: str, chart: _Chart) -> dict[str, object]:
    return {
        "type": "LINE",
        "displayName": title,
        "metricKey": chart.metric,
        "xAxisKey": "metric",
        "selectedXAxisMetricKey": chart.levels_metric,
        "useGlobalXaxisKey": False,
        "displayPoints": True,
        "lineSmoothness": 0,
    }


def _saved(name: str, state: Mapping[str, object]) -> str:
    packed = base64.b64encode(zlib.compress(json.dumps(state).encode())).decode()
    return json.dumps({"name": name, "createdAt": 0, "state": f"deflate;{packed}"})
