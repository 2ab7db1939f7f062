"""The trial of a model that needs no fit: predict a test set, in batches."""

import pyarrow as pa

from sweep.models.existing.loading import loaded_once
from sweep.models.existing.model import ExistingModel
from sweep.store.store import Store
from sweep.wording import class_list

_BATCH = 1024


def predictions_of(
    model: ExistingModel, documents: pa.Table, classes: tuple[str, ...], store: Store, device: str
) -> pa.Table:
    """Give the table that the store keeps, with each class under the dataset's name for it."""
    predict, labels = loaded_once(model, store, device).predict, []
    try:
        for first in range(0, len(documents), _BATCH):
            labels += predict(documents["text"].slice(first, _BATCH).fill_null("").to_pylist())
    except SystemExit as error:  # whose status could pass for a gate's verdict
        raise RuntimeError(f"the model called sys.exit({error.code!r})") from error
    names = {label: model.class_for(label, classes) for label in {*labels}}
    labels = [names[label] for label in labels]
    _require_a_known_class(model, {*labels}, classes)
    no_scores = pa.nulls(len(documents), pa.float32())
    table = documents.drop_columns(["text", "source_id"])
    table = table.append_column("predicted", pa.array(labels, pa.large_string()))
    return table.append_column("score", no_scores).append_column("label_score", no_scores)


def _require_a_known_class(model: ExistingModel, given: set[str], classes: tuple[str, ...]) -> None:
    """A model that does not list its classes is checked here, so it never scores 0% in silence."""
    if classes and not model.classes and given.isdisjoint({*classes, *model.renamed.values()}):
        raise ValueError(
            f"the model gave only {class_list(sorted(given))}, and the classes are "
            f"{class_list(classes)}. Say which is which with --class FROM=TO (in a study, classes:)"
        )
