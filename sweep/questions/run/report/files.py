"""The figures and tables as files, for a paper."""

import re
from collections.abc import Iterable, Mapping
from pathlib import Path

from sweep.pages.table import Table
from sweep.questions.run.report.sections import Section
from sweep.store.folder import Folder

_OUR_FIGURE = re.compile(r"(curves|accuracy|binary_f1|levels)-.*\.(svg|pdf|png)")
_OUR_TABLE = re.compile(
    r"(ranking|remedies|five-points|unchanged|(scores|slopes|rates)-.*)\.(md|tex)"
)


def write_files(sections: Iterable[Section], tables: Mapping[str, Table], folder: Folder) -> None:
    """Write the figures and tables, and remove those of an earlier report."""
    figures: dict[str, bytes] = {}
    every: dict[str, Table | None] = dict(tables)
    for name, section in by_file_name(sections).items():
        for kind, drawing in section.figures.items():
            figures |= {f"{kind}-{name}.{form}": content for form, content in vars(drawing).items()}
        own = {"scores": section.scores, "slopes": section.slopes, "rates": section.rates}
        every |= {f"{kind}-{name}": table for kind, table in own.items()}
    texts = {
        f"{name}.{form}": text.encode()
        for name, table in every.items()
        if table and table.rows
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


def _replace(folder: Path, ours: re.Pattern[str], files: Mapping[str, bytes]) -> None:
    for old in folder.glob("*"):
        if ours.fullmatch(old.name):
            old.unlink()
    for name, content in files.items():
        Folder.write(folder / name, content)
