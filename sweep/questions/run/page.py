"""Writing a study's report into its folder: the page, and its figures and tables as files."""

import re
from collections.abc import Iterable, Mapping
from pathlib import Path

from sweep.pages.problems import model_warnings, unfinished_cells
from sweep.pages.rendering import rendered
from sweep.pages.table import Table
from sweep.questions.run.curves import SCORED_ON, DatasetResults
from sweep.questions.run.findings.ablation import Ablation
from sweep.questions.run.findings.noise import POINTS, NoiseLoss
from sweep.questions.run.findings.ranking import Ranking
from sweep.questions.run.findings.remedies import RemedyEffects
from sweep.questions.run.papers import unchanged_scores
from sweep.questions.run.result import StudyAnalysis, checked_rows
from sweep.questions.run.sections import Section
from sweep.results.cells import Results
from sweep.spreadsheet import as_csv
from sweep.stats.confusion import Confusion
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
_OUR_FIGURE = r"(curves|accuracy|binary_f1|levels)-.*\.(svg|pdf|png)"
_OUR_TABLE = (
    r"(ranking|remedies|five-points|unchanged|(scores|slopes|rates|test_rates)-.*)\.(md|tex)"
)


def write_study_report(analysis: StudyAnalysis, folder: Folder) -> None:
    """Write the page, its figures and tables as files, `results.csv` and `study.yaml`."""
    results, study = analysis.results, analysis.study
    folder.write(folder.results, as_csv(results.table))
    folder.write(folder.study, results.plan.study)
    sections = [Section.of(noise, study, analysis.table) for noise in study.noise_axis]
    overall = {
        "ranking": Ranking.table(analysis.found(Ranking)),
        "remedies": RemedyEffects.table(analysis.found(RemedyEffects)),
        "five-points": NoiseLoss.table(analysis.found(NoiseLoss)),
        "unchanged": unchanged_scores(study, analysis.table),
    }
    _write_files(sections, overall, folder)
    page = rendered(
        __name__,
        "page",
        study=study,
        plan=results.plan,
        findings=analysis.sentences,
        points=POINTS,
        checked_rows=checked_rows(results),
        overall=overall,
        evaluations=set(results.table["evaluation"]),
        own_vectors=dict.fromkeys(model.name for model in study.models if model.vectors == LEARNT),
        spell_checked=results.spell_checked,
        corpora=_corpora(analysis.datasets),
        unfinished=unfinished_cells(results),
        warnings=model_warnings(results),
        ablations=Ablation.tables(analysis.found(Ablation)),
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
        counts = (len(corpus.classes), corpus.train.documents, corpus.test.documents)
        best = max(clean["accuracy"].dropna(), default=0.5)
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
        if each.cell.noise == noise and each.train_set and each.train_set.examples
    ]
    levels = {
        cell.level: (cell, own) for cell, own in found[::-1] if cell.dataset == found[0][0].dataset
    }
    return levels[sorted(levels)[(len(levels) - 1) // 2]] if levels else None


def _write_files(sections: Iterable[Section], overall: Mapping[str, Table], folder: Folder) -> None:
    """Write the figures and tables for a paper, and remove those of an earlier report."""
    figures: dict[str, bytes] = {}
    tables = dict(overall)
    for name, section in by_file_name(sections).items():
        for kind, drawing in section.figures.items():
            figures |= {f"{kind}-{name}.{form}": content for form, content in vars(drawing).items()}
        for kind in ("scores", "slopes", "rates", "test_rates"):
            tables[f"{kind}-{name}"] = getattr(section, kind)
    texts = {
        f"{name}.{form}": text.encode()
        for name, table in tables.items()
        if table.rows
        for form, text in (("md", table.markdown()), ("tex", table.latex()))
    }
    _replace(folder.figures, _OUR_FIGURE, figures)
    _replace(folder.tables, _OUR_TABLE, texts)


def by_file_name(sections: Iterable[Section]) -> dict[str, Section]:
    """Give each section a name of its own that is safe in a path."""
    found: dict[str, Section] = {}
    for section in sections:
        name = re.sub(r"[^\w-]+", "-", section.noise.lower())[:60]
        while name in found:
            name += "_"
        found[name] = section
    return found


def _replace(folder: Path, ours: str, files: Mapping[str, bytes]) -> None:
    for old in folder.glob("*"):
        if re.fullmatch(ours, old.name):
            old.unlink()
    for name, content in files.items():
        Folder.write(folder / name, content)
