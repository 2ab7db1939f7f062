"""A study, as its YAML file states it."""

from collections.abc import Callable, Mapping, Sequence
from typing import Annotated, Any, Literal, Self

from pydantic import Field, ModelWrapValidatorHandler, PositiveFloat, model_validator

from sweep.errors import BadInput, nearest
from sweep.study.axes import (
    GRID,
    Entry,
    Variants,
    first_variant,
    misplaced,
    require_distinct_variants,
)
from sweep.study.datasets import DatasetEntry
from sweep.study.entries import AS_GIVEN, ModelEntry, NoiseEntry
from sweep.study.kinds import AnyModel, AnyNoise, AnyRemedy
from sweep.study.values import (
    Evaluation,
    Folds,
    Level,
    Name,
    OneOrMore,
    Precision,
    Seeds,
    Some,
    Strict,
    as_list,
    require_distinct,
)
from sweep.wording import method_name

MOST_CELLS = 100_000

LISTS_OF_ENTRIES = ("datasets", "models", "remedies", "noise", "test_noise")

_NOT_EMPTY = Field(min_length=1)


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
    datasets: Annotated[Variants[DatasetEntry], _NOT_EMPTY]
    models: Annotated[Variants[AnyModel], _NOT_EMPTY]
    remedies: Annotated[Variants[AnyRemedy], _NOT_EMPTY] | None = None
    noise: Variants[AnyNoise] = ()
    test_noise: Variants[AnyNoise] | None = None  # every cell is also tested under each of these
    levels: Some[Level] = (0.0, 0.25, 0.5)
    seeds: Seeds = (0, 1, 2)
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

    @property
    def entries(self) -> list[Entry]:
        return [entry for key in LISTS_OF_ENTRIES for entry in getattr(self, key) or ()]

    def levels_of(self, dataset: DatasetEntry, noise: NoiseEntry) -> list[float]:
        return sorted(dataset.levels or noise.levels or self.levels)

    def test_levels_of(self, test_noise: NoiseEntry) -> list[float]:
        """Level 0 is left out, since that is the evaluation `clean`."""
        levels = test_noise.levels or test_noise.test_levels or self.test_levels or self.levels
        return sorted(filter(None, levels))

    def precision_of(self, model: ModelEntry) -> Precision | None:
        seeds = model.seeds or self.seeds
        return seeds if isinstance(seeds, Precision) else None

    def seeds_of(self, model: ModelEntry) -> Sequence[int]:
        """Give all seeds that a model may get. Asked for a precision, it may need fewer."""
        seeds = model.seeds or self.seeds
        return range(seeds.most) if isinstance(seeds, Precision) else seeds

    def models_on(self, dataset: DatasetEntry) -> list[ModelEntry]:
        return [
            model for model in self.models if dataset.name in (model.datasets or [dataset.name])
        ]

    def as_plain(self, command: str) -> Self:
        """Refuse what only `run` can make sense of, in the study of another command."""
        found = {
            GRID: any(entry.settings for entry in self.entries),
            "train_size": any(dataset.train_size for dataset in self.datasets),
            "test_noise": self.test_noise,
            "a precision for its seeds": any(map(self.precision_of, self.models)),
            "a part with its own level": any(noise.has_fixed_noise for noise in self.noise),
        }
        for what in filter(found.get, found):
            raise BadInput(f"{command} cannot take {what}. For that, write a study and run it.")
        return self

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
        datasets = {dataset.name: dataset for dataset in self.datasets}
        require_distinct_variants("datasets", self.datasets)
        require_distinct_variants("noise entries", self.noise)
        require_distinct_variants("entries of test_noise", self.test_noise or ())
        require_distinct_variants("remedies", self.remedies or ())
        if self.remedies and any(model.kind == "existing" for model in self.models):
            raise ValueError("an existing model is never trained, so a study of it has no remedies")
        for noise in (*self.noise, *(self.test_noise or ())):
            noise.as_a_whole()
        for noise in self.test_noise or ():
            if not self.test_levels_of(noise):
                raise ValueError(f"the test noise {noise.name} needs levels, such as [0.1]")
        for model in self.models:
            for name in set(model.datasets or ()) - set(datasets):
                raise ValueError(
                    f'{model.name} is for a dataset "{name}", which the study lacks. '
                    + nearest(name, datasets)
                )
            offered = [remedy.name for remedy in self.remedies or ()]
            for name in set(model.remedies or ()) - set(offered):
                raise ValueError(f'{model.name} is for a remedy "{name}", which the study lacks')
        for dataset in datasets.values():
            if not self.models_on(dataset):
                raise ValueError(f'no model is for the dataset "{dataset.name}"')
            require_distinct_variants("models", self.models_on(dataset))
            models = {model.name for model in self.models_on(dataset)}
            remedies = {"none", *(remedy.name for remedy in self.remedies or ())}
            methods = (method_name(model, remedy) for model in models for remedy in remedies)
            require_distinct("models, with or without a remedy,", methods)
        test_levels = () if self.test_noise else self.test_levels or ()
        if test_levels and not any("noisy" in (m.evaluate or self.evaluate) for m in self.models):
            raise ValueError('test_levels is for the evaluation "noisy": add that to evaluate')

        levels = [*self.levels, *test_levels]
        levels += [level for dataset in self.datasets for level in dataset.levels or ()]
        if not self.noise and any(levels):
            raise ValueError("levels above 0 need noise: add the key noise, or leave them out")
        return self

    def _cells(self, variants: Callable[[Entry], int]) -> int:
        def methods(model: ModelEntry) -> int:
            own = (x for x in self.remedies or () if x.name in (model.remedies or [x.name]))
            return variants(model) * (sum(map(variants, own)) or 1)

        return sum(
            variants(dataset)
            * sum(methods(x) * len(self.seeds_of(x)) for x in self.models_on(dataset))
            * sum(variants(x) * len(self.levels_of(dataset, x)) for x in self.noise_axis)
            for dataset in self.datasets
        )

    @model_validator(mode="wrap")
    @classmethod
    def _is_not_too_large(cls, given: Any, validate: ModelWrapValidatorHandler[Self]) -> Self:
        """Count the cells from the first variant of each entry, before any grid is expanded."""
        if not isinstance(given, Mapping):
            return validate(given)
        for key, value in given.items():
            if key in cls.model_fields and isinstance(value, Mapping) and {*value} == {GRID}:
                raise ValueError(misplaced(key, is_list=key in LISTS_OF_ENTRIES))
        lists = {key: as_list(given.get(key)) for key in LISTS_OF_ENTRIES}
        firsts = {
            key: [first_variant(entry) for entry in entries]
            for key, entries in lists.items()
            if isinstance(entries, list | tuple)
        }
        study = validate({**given, **{key: [x for x, _ in own] for key, own in firsts.items()}})
        counts = {
            id(entry): count
            for key, own in firsts.items()
            for entry, (_, count) in zip(getattr(study, key), own, strict=True)
        }
        cells = study._cells(lambda entry: counts.get(id(entry), 1))
        if cells > MOST_CELLS:
            raise ValueError(f"{cells:,} cells are more than {MOST_CELLS:,}: split the study")
        tests = cells * sum(counts.get(id(entry), 1) for entry in study.test_noise or ())
        if tests > 10 * MOST_CELLS:
            raise ValueError(f"test_noise asks for {tests:,} tests or more: split the study")
        return validate(given) if max(counts.values(), default=1) > 1 else study
