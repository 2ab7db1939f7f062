"""Draw each published figure again from its study and results: `python reports/redraw.py`."""

from pathlib import Path

import pandas as pd

from sweep.report.files import named
from sweep.report.sections import Section
from sweep.study.loading import load_study

for file in sorted(Path(__file__).parent.glob("*/study.yaml")):
    study, table = load_study(file), pd.read_csv(file.with_name("results.csv"))
    sections = named(Section.of(noise, study, table) for noise in study.noise)
    for path in sorted(file.parent.glob("figures/*.png")):
        kind, _, noise = path.stem.partition("-")
        path.write_bytes(sections[noise].figures[kind].png)
        print(path)
