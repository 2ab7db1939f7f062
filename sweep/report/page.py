"""Writing the results of a study or an audit into its folder."""

from base64 import b64encode
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from sweep.display import counted
from sweep.folder import Folder
from sweep.report import audit, tables
from sweep.report.ablation import ablations
from sweep.report.edits import pieces
from sweep.report.files import write_files
from sweep.report.findings import findings
from sweep.report.paper import table_1
from sweep.report.sections import Section
from sweep.results.outcomes import Results
from sweep.results.robustness import POINTS, Curves
from sweep.spreadsheet import as_csv
from sweep.store.audits import Audit
from sweep.store.records import Cell, Example
from sweep.study.entries import LEARNT
from sweep.study.loading import stored_study

_EXAMPLES = 3


def write_report(results: Results, folder: Folder) -> dict[str, list[str]]:
    """Gives the findings that it opens with, by dataset."""
    folder.write(folder.results, as_csv(results.table))
    if results.audit:
        return _write_audit(results.audit, results, folder)
    return _write_study(results, folder)


def _write_study(results: Results, folder: Folder) -> dict[str, list[str]]:
    folder.write(folder.study, results.plan.study)
    study, curves = stored_study(results.plan.study), Curves.of_each_dataset(results.table)
    sections = [Section.of(noise, study, results.table) for noise in study.noise]
    overall = {
        "ranking": tables.ranking(curves),
        "five-points": tables.five_points(curves),
        "unchanged": table_1(study, results.table),
    }
    write_files(sections, overall, folder)
    found = findings(results, study, folder.store)
    page = _rendered(
        "study",
        study=study,
        plan=results.plan,
        findings=found,
        points=POINTS,
        overall=overall,
        evaluations=set(results.table["evaluation"]),
        own_vectors=dict.fromkeys(model.name for model in study.models if model.vectors == LEARNT),
        checked=results.checked,
        corpora=tables.corpora(results),
        unfinished=tables.unfinished(results),
        warnings=tables.warnings(results),
        ablations=list(ablations(study, results.table)),
        sections=sections,
        classes={x.name: tables.suffering_classes(results, curves, x.name) for x in study.noise},
        examples={noise.name: _examples(results, noise.name) for noise in study.noise},
        versions=results.versions,
    )
    folder.write(folder.report, page)
    return found


def _write_audit(found: Audit, results: Results, folder: Folder) -> dict[str, list[str]]:
    folder.write(folder.audit, found.figures.model_dump_json(indent=2, exclude_none=True))
    sentences = [*audit.sentences(found), audit.SCOPE]
    page = _rendered(
        "audit",
        audit=found,
        findings=sentences,
        accuracies=audit.accuracies(found.figures),
        comparisons=audit.comparisons(found.figures),
        corpus=next(iter(results.plan.corpora.values())),
        folds=len(results.plan.cells[0].evaluations[0].scores),
        warnings=tables.warnings(results),
    )
    folder.write(folder.report, page)
    return {found.file: sentences}


def _examples(results: Results, noise: str) -> tuple[Cell, tuple[Example, ...]] | None:
    """Of the first dataset, at the middle one of its levels."""
    found = [
        (each.cell, each.train_set.examples[:_EXAMPLES])
        for each in results.outcomes
        if each.cell.noise == noise and each.train_set and each.train_set.examples
    ]
    levels = {
        cell.level: (cell, own) for cell, own in found[::-1] if cell.dataset == found[0][0].dataset
    }
    return levels[sorted(levels)[(len(levels) - 1) // 2]] if levels else None


def _rendered(template: str, **values: Any) -> str:
    templates = Environment(
        loader=PackageLoader("sweep.report", "templates"),
        autoescape=True,
        undefined=StrictUndefined,
    )
    templates.filters["base64"] = lambda data: b64encode(data).decode()
    templates.globals.update(pieces=pieces, counted=counted)
    return templates.get_template(f"{template}.html.jinja").render(values)
