"""Writing a study's results into its folder."""

import re
from base64 import b64encode

from jinja2 import Environment, PackageLoader, StrictUndefined

from sweep.catalogue.locations import has_true_labels
from sweep.folder import Folder
from sweep.report import tables
from sweep.report.ablation import ablations
from sweep.report.paper import table_1
from sweep.report.sections import Section
from sweep.results.outcomes import Results
from sweep.spreadsheet import as_csv
from sweep.study.entries import LEARNT
from sweep.study.loading import stored_study

_OUR_FIGURE = re.compile(r"(curves|accuracy|binary_f1|levels)-.*\.(svg|png)")


def write_report(results: Results, folder: Folder) -> None:
    folder.write(folder.study, results.plan.study)
    folder.write(folder.results, as_csv(results.table))
    study = stored_study(results.plan.study)
    sections = [Section.of(noise, study, results.table) for noise in study.noise]
    _write_figures(sections, folder)

    templates = Environment(
        loader=PackageLoader("sweep.report", "."), autoescape=True, undefined=StrictUndefined
    )
    templates.filters["base64"] = lambda data: b64encode(data).decode()
    page = templates.get_template("page.html.jinja").render(
        study=study,
        plan=results.plan,
        evaluations=set(results.table["evaluation"]),
        own_files=[dataset.name for dataset in study.datasets if not has_true_labels(dataset)],
        own_vectors=dict.fromkeys(model.name for model in study.models if model.vectors == LEARNT),
        checked=results.checked,
        table_1=table_1(study, results.table),
        corpora=tables.corpora(results),
        unfinished=tables.unfinished(results),
        warnings=tables.warnings(results),
        ablations=list(ablations(study, results.table)),
        sections=sections,
    )
    folder.write(folder.report, page)


def _write_figures(sections: list[Section], folder: Folder) -> None:
    for old in folder.figures.glob("*"):
        if _OUR_FIGURE.fullmatch(old.name):
            old.unlink()
    taken = set()
    for section in sections:
        name = re.sub(r"[^\w-]+", "-", section.noise.lower())[:60]
        while name in taken:
            name += "_"
        taken.add(name)
        for kind, drawing in section.figures.items():
            folder.write(folder.figures / f"{kind}-{name}.svg", drawing.svg)
            folder.write(folder.figures / f"{kind}-{name}.png", drawing.png)
