"""Fetching and loading other people's MLflow models. MLflow is imported only when one is named."""

import os
from pathlib import Path
from typing import Any

import yaml

from sweep.errors import BadInput
from sweep.models.existing.files import lasting_folder


def downloaded(uri: str) -> Path:
    """Download the model that a URI stands for now. An alias is so resolved in every run."""
    if uri.startswith(("models:", "runs:")) and not os.environ.get("MLFLOW_TRACKING_URI"):
        raise BadInput(f"To find {uri}, give --tracking-uri or set MLFLOW_TRACKING_URI.")
    from mlflow.artifacts import download_artifacts

    try:
        return Path(download_artifacts(uri, dst_path=str(lasting_folder())))
    except Exception as error:  # MLflow's own errors, and those of each kind of storage
        raise BadInput(f"MLflow did not give {uri}: {str(error)[:300]}") from None


def flavors_of(folder: Path) -> set[str]:
    return set(yaml.safe_load((folder / "MLmodel").read_bytes())["flavors"])


def load_mlflow(folder: Path) -> tuple[Any, str | None]:
    """Give an object that has `predict`, and the column that its signature names, if it does."""
    import mlflow.pyfunc

    model = mlflow.pyfunc.load_model(str(folder), suppress_warnings=True)
    if "sklearn" in flavors_of(folder):  # the estimator itself also tells its classes
        return model.get_raw_model(), None
    schema = model.metadata.get_input_schema()
    return model, schema.input_names()[0] if schema and schema.has_input_names() else None
