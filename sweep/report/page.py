"""Writing a study's results into its folder."""

import re
from base64 import b64encode
from dataclasses import dataclass

from jinja2 import Environment, PackageLoader, StrictUndefined

from sweep.catalogue.locations import is_public
from sweep.folder import Folder
from sweep.report import tables
from sweep.report.ablation import ablations
from sweep.report.figures import draw_curves
from sweep.report.paper import table_3
from sweep.results.outcomes import Results
from sweep.results.statistics import points_of
from sweep.spreadsheet import as_csv
from sweep.study.loading import stored_study

_FIGURE = "curves-"


@dataclass(frozen=True)
class _Section:
    noise: str
    meaning: str
    figure: str  # SVG in base64
    table_3: tables.Table | None
    slopes: tables.Table
    rates: tables.Table


def write_report(results: Results, folder: Folder) -> None:
    folder.write(folder.study, results.plan.study)
    folder.write(folder.results, as_csv(results.table))
    study, points = stored_study(results.plan.study), points_of(results.table)

    for old in folder.figures.glob(f"{_FIGURE}*"):
        old.unlink()
    sections, taken = [], set[str]()
    for noise in study.noise:
        own = [point for point in points if point.noise == noise.name]
        drawing, name = draw_curves(own), _file_name(noise.name, taken)
        folder.write(folder.figures / f"{name}.svg", drawing.svg)
        folder.write(folder.figures / f"{name}.png", drawing.png)
        section = _Section(
            noise=noise.name,
            meaning=noise.unit.__doc__.splitlines()[0],
            figure=b64encode(drawing.svg).decode(),
            table_3=table_3(own, study.reference),
            slopes=tables.slopes_and_gains(own),
            rates=tables.measured_noise(own),
        )
        sections.append(section)

    templates = Environment(
        loader=PackageLoader("sweep.report", "."), autoescape=True, undefined=StrictUndefined
    )
    page = templates.get_template("page.html.jinja").render(
        study=study,
        plan=results.plan,
        evaluations=set(results.table["evaluation"]),
        own_files=[dataset.name for dataset in study.datasets if not is_public(dataset)],
        corpora=tables.corpora(results),
        unfinished=tables.unfinished(results),
        warnings=tables.warnings(results),
        ablations=list(ablations(study, results.table)),
        sections=sections,
    )
    folder.write(folder.report, page)


def _file_name(noise: str, taken: set[str]) -> str:
    name = _FIGURE + re.sub(r"[^\w-]+", "-", noise.lower())[:60]
    while name in taken:
        name += "_"
    taken.add(name)
    return name
