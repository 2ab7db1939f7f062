"""What `list` prints."""

from collections.abc import Iterable, Mapping
from dataclasses import fields
from typing import Any

import yaml
from rich.padding import Padding
from rich.table import Table

from noise.kinds import KINDS
from sweep.data.catalogue.items import CATALOGUE, COMPOSITIONS, CorpusItem, VectorsItem
from sweep.data.catalogue.locations import BUILT_IN, datasets_at_hand, vectors_at_hand
from sweep.display import console
from sweep.study.kinds import MODEL_ENTRIES, NOISE_ENTRIES, REMEDY_ENTRIES
from sweep.study.loading import PRESETS
from trainables.models import MODELS
from trainables.remedies import REMEDIES


def print_listing() -> None:
    composed = [
        (name, f"Composed of {', '.join(part.name for part in parts)}, labelled by source.")
        for name, parts in COMPOSITIONS.items()
    ]
    built_in = (BUILT_IN, "Docstrings of installed libraries, labelled by subpackage. Built in.")
    presets = {name: yaml.safe_load(path.read_bytes()) for name, path in PRESETS.items()}
    _section("Noise kinds, at level p", _units(NOISE_ENTRIES))
    _section("Models", _units(MODEL_ENTRIES))
    _section("Remedies", _units(REMEDY_ENTRIES))
    _section("Datasets", [built_in, *composed, *_files(CorpusItem, datasets_at_hand())])
    _section("Word vectors", _files(VectorsItem, vectors_at_hand()))
    _section("Presets", ((name, study["description"]) for name, study in presets.items()))


def _units(entries: Mapping[str, Any]) -> Iterable[tuple[str, str]]:
    for name, entry in entries.items():
        own = fields(entry.unit) if name in (*KINDS, *MODELS, *REMEDIES) else ()
        defaults = (f"{f.name}={'auto' if f.default is None else f.default}" for f in own)
        yield name, f"{entry.__doc__.splitlines()[0]}\n{' '.join(defaults)}".strip()


def _files(kind: type, at_hand: Mapping[str, object]) -> Iterable[tuple[str, str]]:
    for name, item in CATALOGUE.items():
        if isinstance(item, kind):
            way = f"Fetched by hand from {item.url}" if item.by_hand else "Downloaded on first use."
            state = "At hand." if name in at_hand else way
            yield name, f"{item.about}. {state}\nCredit: {item.credit}. Terms: {item.terms}."
    yield from ((name, "At hand.") for name in at_hand if name not in CATALOGUE)


def _section(title: str, rows: Iterable[tuple[str, str]]) -> None:
    table = Table.grid(padding=(0, 2))
    table.add_column(style="cyan", min_width=16, overflow="fold")
    table.add_column(overflow="fold")
    for row in rows:
        table.add_row(*row)
    console().print(title, style="bold")
    console().print(Padding(table, (0, 0, 1, 2), expand=False), soft_wrap=False)
