"""A study, as its YAML file states it."""

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, PositiveFloat, model_validator

from sweep.errors import nearest
from sweep.study.datasets import DatasetEntry
from sweep.study.entries import AS_GIVEN, ModelEntry, NoiseEntry
from sweep.study.kinds import AnyModel, AnyNoise, AnyRemedy
from sweep.study.values import (
    Evaluation,
    Folds,
    Level,
    Name,
    OneOrMore,
    Seed,
    Some,
    Strict,
    T,
    as_list,
    require_distinct,
)
from sweep.wording import method_name

MOST_CELLS = 100_000

Entries = Annotated[tuple[T, ...], Field(min_length=1), BeforeValidator(as_list)]


class ReferenceFigure(Strict):
    dataset: Name
    model: Name
    noise: Name
    level: Level
    slope: float | None = None
    gain: float | None = None  # in points
    evaluation: Evaluation = "clean"  # of the next two
    accuracy: float | None = None
    binary_f1: float | None = None


class Reference(Strict):
    """Figures from elsewhere, which the report sets beside the study's own."""

    source: str
    figures: tuple[ReferenceFigure, ...]


class Study(Strict):
    name: Name
    description: str = ""
    datasets: Entries[DatasetEntry]
    models: Entries[AnyModel]
    remedies: Entries[AnyRemedy] | None = None
    noise: Annotated[tuple[AnyNoise, ...], BeforeValidator(as_list)] = ()
    levels: Some[Level] = (0.0, 0.25, 0.5)
    seeds: Some[Seed] = (0, 1, 2)
    evaluate: OneOrMore[Evaluation] = ("clean", "dirty-cv")
    test_levels: Some[Level] | None = None
    folds: Folds = 5
    metric: Literal["accuracy", "macro_f1", "binary_f1"] = "accuracy"  # of the report and findings
    fresh_noise: bool = False  # neural models see text noise drawn again in each epoch
    save_models: bool = False
    time_limit: PositiveFloat | None = None  # in seconds, for each fit
    reference: Reference | None = None

    @classmethod
    def with_defaults(cls, given: Any) -> Any:
        has_no_noise = isinstance(given, Mapping) and not given.get("noise")
        return {"levels": [0], **given} if has_no_noise else given

    @property
    def noise_axis(self) -> tuple[NoiseEntry, ...]:
        """The noise entries. A study without noise has one place on that axis, "as given"."""
        return self.noise or (AS_GIVEN,)

    def grid_blocks(self) -> Iterator[dict[str, Sequence[str | float]]]:
        """Give the values of each axis, in blocks. Every combination within a block is a cell.

        The grid is not one block, since an entry may have its own levels, seeds or datasets.
        """
        remedies = {"remedy": [each.name for each in self.remedies]} if self.remedies else {}
        for dataset in self.datasets:
            for model in self.models_on(dataset):
                for noise in self.noise_axis:
                    yield {
                        "dataset": [dataset.name],
                        "model": [model.name],
                        **remedies,
                        "noise": [noise.name],
                        "level": sorted(dataset.levels or noise.levels or self.levels),
                        "seed": model.seeds or self.seeds,
                    }

    def models_on(self, dataset: DatasetEntry) -> list[ModelEntry]:
        return [
            model for model in self.models if dataset.name in (model.datasets or [dataset.name])
        ]

    @model_validator(mode="after")
    def _has_a_class_for_its_metric(self) -> Self:
        for dataset in self.datasets:
            if self.metric == "binary_f1" and dataset.positive is None:
                raise ValueError(
                    f"binary_f1 is the F1 of one class: give the dataset {dataset.name} the key "
                    "positive, with that class"
                )
        return self

    @model_validator(mode="after")
    def _holds_together(self) -> Self:
        datasets = [dataset.name for dataset in self.datasets]
        require_distinct("datasets", datasets)
        require_distinct("noise entries", (noise.name for noise in self.noise))
        require_distinct("remedies", (remedy.name for remedy in self.remedies or ()))
        if self.remedies and any(model.kind == "existing" for model in self.models):
            raise ValueError("an existing model is never trained, so a study of it has no remedies")
        if any(noise.share for noise in self.noise):
            raise ValueError("share is for the parts of a recipe")
        for model in self.models:
            for name in set(model.datasets or ()) - set(datasets):
                raise ValueError(
                    f'{model.name} is for a dataset "{name}", which the study lacks. '
                    + nearest(name, datasets)
                )
        for dataset in self.datasets:
            if not self.models_on(dataset):
                raise ValueError(f'no model is for the dataset "{dataset.name}"')
            models = [model.name for model in self.models_on(dataset)]
            require_distinct("models", models)
            remedies = {"none", *(remedy.name for remedy in self.remedies or ())}
            methods = (method_name(model, remedy) for model in models for remedy in remedies)
            require_distinct("models, with or without a remedy,", methods)
        if self.test_levels and not any(
            "noisy" in (m.evaluate or self.evaluate) for m in self.models
        ):
            raise ValueError('test_levels is for the evaluation "noisy": add that to evaluate')

        levels = [*self.levels, *(self.test_levels or ())]
        levels += [level for dataset in self.datasets for level in dataset.levels or ()]
        if not self.noise and any(levels):
            raise ValueError("levels above 0 need noise: add the key noise, or leave them out")

        cells = sum(math.prod(map(len, block.values())) for block in self.grid_blocks())
        if cells > MOST_CELLS:
            raise ValueError(f"{cells:,} cells are more than {MOST_CELLS:,}: split the study")
        return self
