"""Writing the report of a study into its folder."""

from sweep.pages.problems import model_warnings, unfinished_cells
from sweep.pages.rendering import rendered
from sweep.questions.run.analysis import StudyAnalysis
from sweep.questions.run.findings.ablation import Ablation
from sweep.questions.run.findings.noise_loss import POINTS
from sweep.questions.run.report import paper, tables
from sweep.questions.run.report.files import write_files
from sweep.questions.run.report.sections import Section
from sweep.questions.run.report.sentences import in_words
from sweep.questions.run.report.sentences.scores import worst_part
from sweep.results.cells import Results
from sweep.spreadsheet import as_csv
from sweep.store.folder import Folder
from sweep.store.plans import Cell
from sweep.store.records import Example
from sweep.study.entries import LEARNT

_EXAMPLES = 3


def write_study_report(analysis: StudyAnalysis, folder: Folder) -> None:
    """Write the page, its figures and tables as files, `results.csv` and `study.yaml`."""
    results, study, datasets = analysis.results, analysis.study, analysis.datasets
    folder.write(folder.results, as_csv(results.table))
    folder.write(folder.study, results.plan.study)
    models = list(dict.fromkeys(point.model for point in analysis.points))
    sections = [Section.of(noise, study.reference, models) for noise in analysis.noises]
    overall = {
        "ranking": tables.ranking(datasets),
        "remedies": tables.remedies(datasets),
        "five-points": tables.five_points(datasets),
        "unchanged": paper.unchanged(analysis.unchanged),
    }
    write_files(sections, overall, folder)
    page = rendered(
        __name__,
        "page",
        study=study,
        plan=results.plan,
        findings={name: list(map(in_words, each.findings)) for name, each in datasets.items()},
        points=POINTS,
        checked_rows=analysis.checked_rows,
        overall=overall,
        evaluations=set(results.table["evaluation"]),
        own_vectors=dict.fromkeys(model.name for model in study.models if model.vectors == LEARNT),
        spell_checked=results.spell_checked,
        corpora=tables.corpora(results.plan.corpora, datasets),
        unfinished=unfinished_cells(results),
        warnings=model_warnings(results),
        ablations=[(x.recipe, _worst_parts(x), tables.ablation(x)) for x in analysis.ablations],
        sections=sections,
        classes={noise: tables.recalls(each) for noise, each in analysis.recalls.items()},
        examples={section.noise: _examples(results, section.noise) for section in sections},
        versions=results.versions,
    )
    folder.write(folder.report, page)


def _worst_parts(ablation: Ablation) -> list[str]:
    """Give a sentence for each dataset and model, on its highest level."""
    highest = {(each.dataset, each.model): each for each in ablation.costs}
    return [worst_part(each) for each in highest.values()]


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
