"""Match the labels that models are scored on to the classes that they train on.

True labels and test files are often typed apart from the training labels. Left as it is, "Bill"
beside the class "bill" would count as a wrong label, and as a model's mistake.
"""

from collections.abc import Collection, Iterator

from sweep.data.corpus.index import Index
from sweep.data.corpus.label_warnings import loosely, number_in
from sweep.study.datasets import DatasetEntry
from sweep.wording import counted, quoted

_MOST_NAMED = 5


def spelt_as_classes(index: Index, entry: DatasetEntry, notes: list[str]) -> Index:
    """Respell each true label or test file's label that is no class, but means exactly one."""
    if not (entry.test or entry.true_label):
        return index
    training = index[index["split"] != "test"] if entry.test else index
    classes = {*training["label"].dropna().unique()}
    columns = index.columns.intersection(["label", "true_label"])
    others = {label for name in columns for label in index[name].dropna().unique()} - classes
    if not (meant := dict(_matches(sorted(others), classes))):
        return index
    pairs = [f"{quoted(label)} as {quoted(name)}" for label, name in meant.items()]
    more = f" and {len(pairs) - _MOST_NAMED:,} more" if len(pairs) > _MOST_NAMED else ""
    rows = counted(int(index[columns].isin(meant.keys()).any(axis=1).sum()), "row")
    notes.append(
        f"read {', '.join(pairs[:_MOST_NAMED])}{more} in {rows}, as the training labels are spelt"
    )
    return index.assign(**{name: index[name].replace(meant) for name in columns})


def _matches(labels: list[str], classes: Collection[str]) -> Iterator[tuple[str, str]]:
    for meaning in (number_in, loosely):
        spellings: dict[object, list[str]] = {}
        for name in classes:
            spellings.setdefault(meaning(name), []).append(name)
        for label in labels:
            if len(found := spellings.get(meaning(label), [])) == 1:
                yield label, found[0]
