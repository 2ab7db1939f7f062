"""Writing the report of a study into its folder."""

from sweep.analysis.results import Results
from sweep.analysis.robustness import POINTS, Curves
from sweep.analysis.study import StudyAnalysis
from sweep.output.folder import Folder
from sweep.output.spreadsheet import as_csv
from sweep.report import tables
from sweep.report.ablation import ablations
from sweep.report.files import write_files
from sweep.report.paper import table_1
from sweep.report.rendering import rendered
from sweep.report.sections import Section
from sweep.store.plans import Cell
from sweep.store.records import Example
from sweep.study.entries import LEARNT

_EXAMPLES = 3


def write_study_report(analysis: StudyAnalysis, folder: Folder) -> None:
    results, study = analysis.results, analysis.study
    folder.write(folder.results, as_csv(results.table))
    folder.write(folder.study, results.plan.study)
    curves = Curves.of_each_dataset(results.by_method)
    sections = [Section.of(noise, study, results.by_method) for noise in study.noise_axis]
    overall = {
        "ranking": tables.ranking(curves),
        "five-points": tables.five_points(curves),
        "unchanged": table_1(study, results.by_method),
    }
    write_files(sections, overall, folder)
    page = rendered(
        "study",
        study=study,
        plan=results.plan,
        findings=analysis.findings,
        points=POINTS,
        overall=overall,
        evaluations=set(results.by_method["evaluation"]),
        own_vectors=dict.fromkeys(model.name for model in study.models if model.vectors == LEARNT),
        checked=results.spell_checked,
        corpora=tables.corpora(results),
        unfinished=tables.unfinished(results),
        warnings=tables.warnings(results),
        ablations=list(ablations(study, results.by_method)),
        sections=sections,
        classes={
            x.name: tables.suffering_classes(results, curves, x.name) for x in study.noise_axis
        },
        examples={noise.name: _examples(results, noise.name) for noise in study.noise_axis},
        versions=results.versions,
    )
    folder.write(folder.report, page)


def _examples(results: Results, noise: str) -> tuple[Cell, tuple[Example, ...]] | None:
    """Of the first dataset, at the middle one of its levels."""
    found = [
        (each.cell, each.train_set.examples[:_EXAMPLES])
        for each in results.cells
        if each.cell.noise == noise and each.train_set and each.train_set.examples
    ]
    levels = {
        cell.level: (cell, own) for cell, own in found[::-1] if cell.dataset == found[0][0].dataset
    }
    return levels[sorted(levels)[(len(levels) - 1) // 2]] if levels else None
