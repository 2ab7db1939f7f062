"""The function that MLflow calls to load one of our saved models."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from mlflow.exceptions import MlflowException
from mlflow.protos.databricks_pb2 import BAD_REQUEST

from sweep.errors import BadInput
from sweep.models.model_format import SavedModel


class BadRequest(MlflowException, BadInput):
    """MLflow's server passes on the message of an error of its own type, and of no other."""


@dataclass(frozen=True)
class Served:
    model: SavedModel

    def predict(
        self, given: Any, params: Mapping[str, Any] | None = None
    ) -> np.ndarray | pd.DataFrame:
        try:
            return self.model.predict(given, params)
        except BadInput as error:
            raise BadRequest(str(error), BAD_REQUEST) from None

    def get_raw_model(self) -> SavedModel:
        """MLflow's method of this name calls this one."""
        return self.model


def _load_pyfunc(data: str) -> Served:
    return Served(SavedModel.load(Path(data).parent))
