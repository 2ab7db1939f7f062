"""Rows whose true labels the user already has. They train, and never estimate.

The folder keeps them, so they hold in later rounds. A file that is given again replaces its rows.
"""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

import pandas as pd
import pyarrow as pa

from sweep.checking.class_names import class_meant
from sweep.checking.labelled_file import LabelledFile
from sweep.data.corpus.columns import open_entry
from sweep.data.corpus.index import index_of
from sweep.data.corpus.labels import mapped
from sweep.data.corpus.sources import entry_of_test_file, source_of
from sweep.data.formats.data_file import explain_read_errors
from sweep.data.formats.parquet import as_parquet
from sweep.errors import BadInput
from sweep.store.folder import Folder
from sweep.store.identity import text_identities
from sweep.study.datasets import DatasetEntry, TableEntry
from sweep.wording import counted, first_few, quoted


def with_trusted(
    data: LabelledFile, files: Mapping[str, Path], folder: Folder, notes: list[str]
) -> LabelledFile:
    """Give the data with the folder's trusted rows and those of `files`, by their texts' hashes."""
    place, tables = folder.path / "data" / "trusted.parquet", []
    if place.exists():
        with explain_read_errors(str(place)):
            tables.append(pd.read_parquet(place).loc[lambda rows: ~rows["file"].isin(files)])
        if len(tables[0]):
            notes.append(f"trusted rows are kept from earlier rounds. To drop them, delete {place}")
    tables += (_read(path, data, notes).assign(file=name) for name, path in files.items())
    if not tables:
        return data
    kept = pd.concat(tables, ignore_index=True)
    if files:
        folder.write(place, as_parquet(pa.Table.from_pandas(kept)))

    rows = kept.assign(label=_as_classes(kept["label"], data), key=text_identities(kept["text"]))
    rows = rows.dropna(subset="label").drop_duplicates(["key", "label"])
    if (is_torn := rows["key"].duplicated(keep=False)).any():
        torn = counted(rows["key"][is_torn].nunique(), "trusted text")
        notes.append(f"left out {torn} with more than one label")
    rows = rows[~is_torn].set_index("key").sort_index()[["text", "label"]]
    inside = rows.index.isin(data.identities).sum()
    notes.append(f"took {counted(len(rows), 'trusted row')}, of which {data.name} has {inside:,}")
    if new := sorted({*rows["label"]} - {*data.classes}):
        notes.append(f"only trusted rows have the label {first_few(new)}")
    return replace(data, trusted=rows)


def _read(path: Path, data: LabelledFile, notes: list[str]) -> pd.DataFrame:
    """Read a file as a study reads its test file: with the data's options and columns."""
    entry = data.entry.model_copy(update={"test": TableEntry.model_validate({"path": path})})
    entry = entry.model_copy(update={"label_map": None})
    table = entry_of_test_file(entry, data.columns)
    file = open_entry(table)
    table = table.model_copy(update={"label": file.find("true_label") or table.label})
    source = source_of(DatasetEntry(**table.model_dump(exclude_none=True)))
    try:
        columns = source.columns()
    except BadInput:  # whose advice would be options that describe the data, and not this file
        raise BadInput(
            f"{path.name} needs the columns text and true_label, or those of {data.name}. "
            f"Its columns: {', '.join(file.columns)[:300]}. Give labels by id as --fixes."
        ) from None
    assert columns
    batches = list(source.batches())
    notes += (f"in {path.name}, {note}" for note in columns.notes)
    index = index_of(batches)
    if not (is_whole := index["has_text"] & index["label"].notna()).any():
        raise BadInput(f"{path.name} has no row with both a text and a label.")
    if not is_whole.all():
        notes.append(f"in {path.name}, left out {counted((~is_whole).sum(), 'row')} with a blank")
    rows = index.assign(text=pa.concat_tables(batches)["text"].to_pandas())[is_whole]
    labels = _as_classes(rows["label"], data).dropna()
    if labels.nunique() > 1 and not labels.isin(data.classes).any():
        raise BadInput(
            f"No label in the column {quoted(str(columns.label))} of {path.name} is a class of "
            f"{data.name}. Call the right column true_label, or rename each label with "
            "--label-map OLD=NEW."
        )
    return rows[["text", "label"]]


def _as_classes(labels: pd.Series, data: LabelledFile) -> pd.Series:
    renamed = {each: mapped(each, data.label_map) for each in labels.unique()}
    meant = {old: new and (class_meant(new, data.classes) or new) for old, new in renamed.items()}
    return labels.map(meant).astype("str")
