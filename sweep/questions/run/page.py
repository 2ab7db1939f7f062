"""Writing a study's report into its folder: the page, and its figures and tables as files."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self, TypeVar

from sweep.pages.problems import model_warnings, unfinished_cells
from sweep.pages.rendering import rendered
from sweep.pages.table import Table
from sweep.questions.run.curves import SCORED_ON, DatasetResults, has_fixed_noise
from sweep.questions.run.figures import Drawing
from sweep.questions.run.findings import FINDINGS
from sweep.questions.run.findings.base import Finding
from sweep.questions.run.papers import unchanged_scores
from sweep.questions.run.reading import checked_rows
from sweep.questions.run.result import StudyAnalysis, answer_among
from sweep.questions.run.sections import Section
from sweep.results.cells import Results
from sweep.spreadsheet import as_csv
from sweep.stats.confusion import Confusion
from sweep.stats.metrics import WORDS
from sweep.store.folder import Folder
from sweep.store.plans import Cell
from sweep.store.records import Example
from sweep.study.entries import LEARNT
from sweep.tasks.noise_shards import EXAMPLE_CHARACTERS

_EXAMPLES, _CLASSES = 3, 5
_SPLITS = {
    "published": "published",
    "stratified": "70/30, stratified",
    "file": "your test file",
    "date": "the newest 30%",
    "group": "70/30, by group",
}
_NAMES = "|".join(kind.name for kind in FINDINGS if kind.name)
_OUR_FIGURE = rf"(curves|levels|{'|'.join(WORDS)}|{_NAMES})-.*\.(svg|pdf|png)"
_OUR_TABLE = rf"({_NAMES}|unchanged|(scores|slopes|rates|test_rates)-.*)\.(md|tex)"
_Value = TypeVar("_Value")

CSV_FILES = {f"{kind.name}.csv": kind for kind in FINDINGS if "csv" in vars(kind)}
"""The files that findings write beside `results.csv`."""


@dataclass(frozen=True)
class _Exhibit:
    """The report's section on one kind of finding."""

    kind: type[Finding]
    figures: list[tuple[str, Drawing]]  # each with its dataset. The opening ones are among them
    table: Table | None

    @classmethod
    def of(
        cls, kind: type[Finding], analysis: StudyAnalysis, opening: Mapping[str, Drawing | None]
    ) -> Self:
        found, figures = analysis.found(kind), []
        for dataset, own in found.items():
            answer = answer_among(analysis.findings[dataset])
            is_shared = kind.opening_figure is Finding.opening_figure
            drawn = (opening[dataset] if x is answer and is_shared else x.figure() for x in own)
            figures += [(dataset, each) for each in drawn if each]
        table = kind.table(found) if any(found.values()) else None
        return cls(kind, figures, table if table and table.rows else None)


def study_files(folder: Folder) -> tuple[Path, ...]:
    """Give the files that `write_study_report` has written, with the report first."""
    csv_files = (folder.path / name for name in CSV_FILES)
    return folder.report, folder.study, folder.results, *filter(Path.exists, csv_files)


def write_study_report(analysis: StudyAnalysis, folder: Folder) -> None:
    """Write the page, its figures and tables as files, the CSV files and `study.yaml`."""
    results, study = analysis.results, analysis.study
    folder.write(folder.results, as_csv(results.table))
    folder.write(folder.study, results.plan.study)
    for name, kind in CSV_FILES.items():
        found = analysis.found(kind)
        if any(found.values()) and (frame := kind.csv(found)) is not None:
            folder.write(folder.path / name, as_csv(frame))
        else:
            (folder.path / name).unlink(missing_ok=True)
    answers = {name: answer_among(found) for name, found in analysis.findings.items()}
    opening = {name: x.opening_figure() if x else None for name, x in answers.items()}
    exhibits = [_Exhibit.of(kind, analysis, opening) for kind in FINDINGS if kind.name]
    sections = [Section.of(noise, study, analysis.table) for noise in study.noise_axis]
    unchanged = unchanged_scores(study, analysis.table[~has_fixed_noise(analysis.table)])
    _write_files(sections, exhibits, unchanged, folder)
    page = rendered(
        __name__,
        "page",
        study=study,
        plan=results.plan,
        metric=next(iter(analysis.datasets.values())).metric,
        outlines=analysis.outlines,
        opening=opening,
        exhibits=exhibits,
        unchanged=unchanged,
        checked_rows=checked_rows(results),
        evaluations=set(results.table["evaluation"]),
        own_vectors=dict.fromkeys(model.name for model in study.models if model.vectors == LEARNT),
        spell_checked=results.spell_checked,
        corpora=_corpora(analysis.datasets),
        unfinished=unfinished_cells(results),
        warnings=model_warnings(results),
        sections=sections,
        classes={section.noise: _recalls(analysis, section.noise) for section in sections},
        examples={section.noise: _examples(results, section.noise) for section in sections},
        cut_at=EXAMPLE_CHARACTERS,
        versions=results.versions,
    )
    folder.write(folder.report, page)


def _corpora(datasets: Mapping[str, DatasetResults]) -> Table:
    """Give each dataset's split and sizes, and the sampling error of its test set."""
    rows = []
    for name, data in datasets.items():
        corpus, clean = data.corpus, data.rows[data.rows["evaluation"] == "clean"]
        trained = data.rows["cell"].iloc[0].train_size or corpus.train.documents
        counts = (len(corpus.classes), trained, corpus.test.documents)
        best = max(clean["score"].dropna(), default=0.5)
        errors = " to ".join(dict.fromkeys(f"± {data.sampling_error(x):.3f}" for x in (best, 0.5)))
        rows.append([name, _SPLITS[corpus.split], *(f"{count:,}" for count in counts), errors])
    header = ["dataset", "split", "classes", "training rows", "test rows", "test sampling error"]
    return Table(header, rows, names=2)


def _recalls(analysis: StudyAnalysis, noise: str) -> Table:
    """Give the classes that lose most recall, over all models and seeds with a whole curve."""
    results = (result for cell in analysis.results.cells for result in cell.evaluations)
    scores = {result.evaluation.scores[0]: result.scores[0] for result in results}
    rows = []
    for dataset, data in analysis.datasets.items():
        every = (each.only(noise=[noise], model=data.plain_models) for each in data.curves)
        if not (curves := next((each for each in every if each.noises_with_a_start), None)):
            continue
        runs, level = curves.complete.index, curves.levels[noise][-1]
        before, after = (
            Confusion.pooled(
                scores[curves.score_keys[model, noise, x, seed]] for model, seed in runs
            )
            for x in (0.0, level)
        )
        sizes = before.sizes
        recalls = {x: (before.counts[x, x] / n, after.counts[x, x] / n) for x, n in sizes.items()}
        falls = {name: old - new for name, (old, new) in recalls.items() if new < old}
        for name in sorted(falls, key=lambda each: -falls[each])[:_CLASSES]:
            place = [dataset, SCORED_ON[curves.scenario], name, f"{level:g}"]
            rows.append(
                [*place, f"{sizes[name] // len(runs):,}", *(f"{x:.3f}" for x in recalls[name])]
            )
    header = ["dataset", "scored on", "class", "level", "test rows", "recall at 0", "recall there"]
    return Table(header, rows, names=3)


def _examples(results: Results, noise: str) -> tuple[Cell, tuple[Example, ...]] | None:
    """Pick a few noised rows of the first dataset, at the middle one of its levels."""
    found = [
        (each.cell, each.train_set.examples[:_EXAMPLES])
        for each in results.cells
        if each.cell.variant("noise") == noise and each.train_set and each.train_set.examples
    ]
    levels = {
        cell.level: (cell, own) for cell, own in found[::-1] if cell.dataset == found[0][0].dataset
    }
    return levels[sorted(levels)[(len(levels) - 1) // 2]] if levels else None


def _write_files(
    sections: Sequence[Section], exhibits: Sequence[_Exhibit], unchanged: Table, folder: Folder
) -> None:
    """Write the figures and tables for a paper, and remove those of an earlier report."""
    drawings = [(f"{x.kind.name}-{name}", figure) for x in exhibits for name, figure in x.figures]
    tables = {x.kind.name: x.table for x in exhibits if x.table} | {"unchanged": unchanged}
    for name, section in by_file_name((x.noise, x) for x in sections).items():
        drawings += [(f"{kind}-{name}", drawing) for kind, drawing in section.figures.items()]
        for kind in ("scores", "slopes", "rates", "test_rates"):
            tables[f"{kind}-{name}"] = getattr(section, kind)
    figures = {
        f"{name}.{form}": getattr(drawing, form)
        for name, drawing in by_file_name(drawings, longest=80).items()
        for form in ("svg", "pdf", "png")
    }
    texts = {
        f"{name}.{form}": text.encode()
        for name, table in tables.items()
        if table.rows
        for form, text in (("md", table.markdown()), ("tex", table.latex()))
    }
    _replace(folder.figures, _OUR_FIGURE, figures)
    _replace(folder.tables, _OUR_TABLE, texts)


def by_file_name(named: Iterable[tuple[str, _Value]], longest: int = 60) -> dict[str, _Value]:
    """Give each value a name of its own that is safe in a path."""
    found: dict[str, _Value] = {}
    for given, value in named:
        name = re.sub(r"[^\w-]+", "-", given.lower())[:longest]
        while name in found:
            name += "_"
        found[name] = value
    return found


def _replace(folder: Path, ours: str, files: Mapping[str, bytes]) -> None:
    for old in folder.glob("*"):
        if re.fullmatch(ours, old.name):
            old.unlink()
    for name, content in files.items():
        Folder.write(folder / name, content)
