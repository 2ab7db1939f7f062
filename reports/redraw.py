"""Draw each published figure again from its study and results: `python reports/redraw.py`."""

import runpy
from pathlib import Path

import pandas as pd

from sweep.questions.run.figures import draw_curves
from sweep.questions.run.page import by_file_name
from sweep.questions.run.points import points_of
from sweep.questions.run.sections import Section
from sweep.study.loading import load_study

REPORTS = Path(__file__).parent

for name in ("historical-noise", "large-corpus", "typo-noise", "typo-noise-30-epochs"):
    file, figures = REPORTS / name / "study.yaml", REPORTS / name / "figures"
    study, table = load_study(file), pd.read_csv(file.with_name("results.csv"))
    sections = by_file_name((x.name, Section.of(x, study, table)) for x in study.noise)
    for path in sorted(figures.glob("*.png")):
        kind, _, noise = path.stem.partition("-")
        path.write_bytes(sections[noise].figures[kind].png)

for script in (REPORTS / "real-noise/summarise.py", *sorted(REPORTS.glob("*/figure.py"))):
    runpy.run_path(str(script), run_name="__main__")

table = pd.read_csv(REPORTS / "historical-noise/results.csv")
headline = table.query("dataset == '20news' and evaluation != 'dirty-cv-grouped'")
(REPORTS.parent / "docs/curves.png").write_bytes(draw_curves(points_of(headline)).png)
