"""The function that MLflow calls to load one of our saved models."""

from pathlib import Path

from sweep.models.model_format import SavedModel


def _load_pyfunc(data: str) -> SavedModel:
    return SavedModel.load(Path(data).parent)
