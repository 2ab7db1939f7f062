"""A study's entry for a model that was trained elsewhere."""

from typing import Any, Literal, Self

from pydantic import Field, model_validator

from sweep.study.entries import ModelEntry
from sweep.study.values import Evaluation, File, OneOrMore
from trainables.model import Model

OBJECT_FILE = ".object.pkl"  # ends the name of the file that we write for a model in memory


class ExistingEntry(ModelEntry):
    """A model that you already have, which is scored and never trained. See `stress`."""

    unit = Model
    reads_files = True
    kind: Literal["existing"]
    model: str = Field(min_length=1)  # a path, an MLflow URI, module:function, or a name on the hub
    classes: dict[str, str] = Field(default={})  # from the model's names to the dataset's
    revision: str | None = None  # of a model on the hub
    column: str | None = None  # the name of the texts' column, for a model that takes a DataFrame
    folder: File = Field(".", validate_default=True)  # where paths and modules are looked for
    evaluate: OneOrMore[Evaluation] | None = ("noisy",)

    @property
    def parameters(self) -> dict[str, Any]:
        pin = {"revision": self.revision} if self.revision else {}
        return {"model": self.model, "classes": self.classes, **pin}

    @model_validator(mode="after")
    def _needs_no_fit(self) -> Self:
        if not self.evaluate or any(name.startswith("dirty-cv") for name in self.evaluate):
            raise ValueError(
                "an existing model cannot be cross-validated, since it is never trained. "
                "Evaluate it as noisy, clean or original"
            )
        return self
