"""The entry class of each kind: built-in kinds, recipes, and the user's own code."""

from collections.abc import Callable, Mapping
from dataclasses import fields
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal, Self, Union

from pydantic import (
    BeforeValidator,
    ConfigDict,
    Discriminator,
    Field,
    InstanceOf,
    PlainSerializer,
    PositiveInt,
    Tag,
    create_model,
    model_validator,
)
from pydantic.json_schema import SkipJsonSchema

from noise.kinds import KINDS
from noise.kinds.learnt import MOST_STRENGTH, Learnt
from noise.operation import Noise
from noise.recipe import AtLevel, Recipe
from sweep.errors import BadInput, nearest
from sweep.study.entries import ExistingEntry, KindEntry, ModelEntry, NoiseEntry, RemedyEntry
from sweep.study.own.code import Code
from sweep.study.own.in_memory import Snapshot, with_snapshot
from sweep.study.own.units import OwnModel, OwnRemedy, own_noise
from sweep.study.values import File, Language, Level, as_list
from sweep.study.yaml_text import typed
from sweep.wording import listed
from trainables.models import MODELS
from trainables.remedies import REMEDIES

OWN = "module:name"

Typed = Annotated[Any, BeforeValidator(typed)]
_HashInJson = Annotated[InstanceOf[Snapshot], PlainSerializer(str, when_used="json")]


class _Own(KindEntry):
    reads_files = True
    folder: File = Field(".", validate_default=True)  # in which a module is looked for first


class _OwnKind(_Own):
    model_config = ConfigDict(extra="allow")
    __pydantic_extra__: dict[str, Typed] = Field(init=False)
    # Of an object that was given in place of a name. `study.yaml` holds only its hash.
    object_snapshot: SkipJsonSchema[_HashInJson | str | None] = None

    @property
    def parameters(self) -> dict[str, Any]:
        return dict(self.__pydantic_extra__)

    @property
    def code(self) -> Code:
        if isinstance(self.object_snapshot, str):
            raise BadInput(
                f"{self.name} was defined in a notebook or a script, so a study file cannot hold "
                "it. Run the study from there, or put the code into a file and name it module:name."
            )
        source = self.object_snapshot.source if self.object_snapshot else None
        return Code.find(self.kind, self.parameters, Path(self.folder), source)


class OwnModelEntry(ModelEntry, _OwnKind):
    """Your own classifier, from a file beside the study."""

    unit = OwnModel

    def build(self) -> OwnModel:
        return OwnModel((self.code,))


class OwnNoiseEntry(NoiseEntry, _OwnKind):
    """Your own function of a text or a label, from a file beside the study."""

    def build(self) -> Any:
        return own_noise(self.code)


class OwnRemedyEntry(RemedyEntry, _OwnKind):
    """Your own function from labels to better labels, from a file beside the study."""

    checked: PositiveInt | None = None

    def build(self) -> OwnRemedy:
        return OwnRemedy.of(self.code, self.checked)


class SklearnEntry(ModelEntry, _Own):
    """Any scikit-learn text pipeline: its import path, or those of its steps."""

    unit = OwnModel
    kind: Literal["sklearn"]
    pipeline: Annotated[tuple[Typed, ...], Field(min_length=1), BeforeValidator(as_list)]

    @property
    def parameters(self) -> dict[str, Any]:
        return {"pipeline": self.pipeline}

    def build(self) -> OwnModel:
        steps = [{"class": each} if isinstance(each, str) else dict(each) for each in self.pipeline]
        return OwnModel(Code.find_steps([(s.pop("class"), s) for s in steps], Path(self.folder)))

    @model_validator(mode="after")
    def _has_paths(self) -> Self:
        for step in self.pipeline:
            if not isinstance(step.get("class") if isinstance(step, Mapping) else step, str):
                raise ValueError("a step of pipeline is an import path, or {class: PATH, ...}")
        return self


class LearntEntry(NoiseEntry):
    __doc__ = Learnt.__doc__

    unit = Learnt
    reads_files = True
    kind: Literal["learnt"]
    pairs: File
    strength: float = Field(1.0, gt=0, le=MOST_STRENGTH)


def _entries(base: type[KindEntry], units: Mapping[str, Any]) -> dict[str, type[KindEntry]]:
    entries = {}
    for kind, unit in units.items():
        keys: dict[str, Any] = {field.name: (field.type, field.default) for field in fields(unit)}
        keys["kind"] = (Literal[kind], ...)
        entries[kind] = create_model(kind, __base__=base, **keys)
        entries[kind].unit, entries[kind].__doc__ = unit, unit.__doc__
    return entries


def _any_of(entries: Mapping[str, type[KindEntry]], noun: str) -> Any:
    def tag(given: Any) -> str | None:
        kind = given["kind"] if isinstance(given, Mapping) else getattr(given, "kind", None)
        return kind and (OWN if ":" in str(kind) else str(kind))

    def known(given: Any) -> Any:
        given = KindEntry.with_defaults(with_snapshot(given))
        if not isinstance(given, Mapping | KindEntry):
            raise ValueError("must be a name, or keys and values")
        if isinstance(given, Mapping) and "kind" not in given:
            raise ValueError(f'the key "kind" is missing. {nearest(given.get("name"), entries)}')
        if tag(given) not in entries:
            raise ValueError(f'there is no {noun} "{tag(given)}". {nearest(tag(given), entries)}')
        return given

    union = Union[tuple(Annotated[entry, Tag(kind)] for kind, entry in entries.items())]  # type: ignore[valid-type]  # noqa: UP007
    return Annotated[union, Discriminator(tag), BeforeValidator(known)]


_PARTS = _entries(NoiseEntry, KINDS) | {"learnt": LearntEntry, OWN: OwnNoiseEntry}
if TYPE_CHECKING:
    AnyPart = NoiseEntry
else:
    AnyPart = _any_of(_PARTS, "noise kind")


class RecipeEntry(NoiseEntry):
    __doc__ = Recipe.__doc__

    unit = Recipe
    kind: Literal["recipe"]
    parts: tuple[AnyPart, ...]

    @property
    def parameters(self) -> dict[str, Any]:
        def amount(part: NoiseEntry) -> dict[str, float]:
            return {"share": part.share or 1} if part.level is None else {"level": part.level}

        return {"parts": [{"kind": x.kind, **amount(x), **x.parameters} for x in self.parts]}

    @property
    def meaning(self) -> str:
        def amount(part: NoiseEntry) -> str:
            share = f"{part.share:g} p" if part.share else "p"
            return share if part.level is None else f"{part.level:g}, whatever p is"

        return f"A recipe: {', then '.join(f'{x.kind} at {amount(x)}' for x in self.parts)}."

    @property
    def has_fixed_noise(self) -> bool:
        return any(part.level for part in self.parts)

    @property
    def reads_files(self) -> bool:  # type: ignore[override]
        return any(part.reads_files for part in self.parts)

    def build(self, of_part: Callable[[NoiseEntry], Noise] = lambda x: x.build()) -> Recipe:
        def noise(part: NoiseEntry) -> Noise:
            return of_part(part) if part.level is None else AtLevel(of_part(part), part.level)

        return Recipe(tuple((noise(part), part.share or 1) for part in self.parts))

    @model_validator(mode="after")
    def _has_one_level(self) -> Self:
        if any(part.levels or part.test_levels for part in self.parts):
            raise ValueError(
                "a part has a share of the recipe's level, and no levels of its own. To cross it "
                "with the recipe's levels, write level: {grid_search: [...]}"
            )
        if any(part.share and part.level is not None for part in self.parts):
            raise ValueError("a part has a share of the recipe's level or its own level, not both")
        if all(part.level is not None for part in self.parts):
            raise ValueError("every part has its own level. Let one of them take the recipe's")
        return self


NOISE_ENTRIES = _PARTS | {"recipe": RecipeEntry}
if TYPE_CHECKING:
    AnyNoise = NoiseEntry
else:
    AnyNoise = _any_of(NOISE_ENTRIES, "noise kind")


class AugmentEntry(RemedyEntry):
    """Train on noised copies of the training rows too. Test text stays as it is."""

    reads_files = True
    kind: Literal["augment"]
    noise: Annotated[tuple[AnyNoise, ...], Field(min_length=1), BeforeValidator(as_list)] = Field(
        "typos", validate_default=True
    )
    level: Level = 0.1  # of each noise that has none of its own
    copies: int = Field(3, ge=1, le=100)  # of each row, under each noise

    def level_of(self, noise: NoiseEntry) -> float:
        return self.level if noise.level is None else noise.level

    @property
    def parameters(self) -> dict[str, Any]:
        noises = [{"kind": x.kind, "level": self.level_of(x), **x.parameters} for x in self.noise]
        return {"noise": noises, "level": self.level, "copies": self.copies}

    @property
    def meaning(self) -> str:
        under = listed([f"under {x.name} at {self.level_of(x):g}" for x in self.noise], None)
        copies = "a copy" if self.copies == 1 else f"{self.copies} copies"
        return f"Train on each row, and on {copies} of it {under}."

    @model_validator(mode="after")
    def _has_one_level(self) -> Self:
        if any(each.levels or each.test_levels or each.share for each in self.noise):
            raise ValueError(
                "a noise of augment takes one level. To try several, write "
                "level: {grid_search: [...]}"
            )
        return self


class SpellCheckEntry(RemedyEntry):
    """Correct the spelling after the noise, in training and at prediction."""

    reads_files = True
    kind: Literal["spellcheck"]
    language: Language | None = None  # by default that of each dataset

    @property
    def parameters(self) -> dict[str, Any]:
        return {"language": self.language}


MODEL_ENTRIES = _entries(ModelEntry, MODELS) | {
    "sklearn": SklearnEntry,
    "existing": ExistingEntry,
    OWN: OwnModelEntry,
}
REMEDY_ENTRIES = _entries(RemedyEntry, REMEDIES) | {
    "augment": AugmentEntry,
    "spellcheck": SpellCheckEntry,
    OWN: OwnRemedyEntry,
}
if TYPE_CHECKING:
    AnyModel = ModelEntry
    AnyRemedy = RemedyEntry
else:
    AnyModel = _any_of(MODEL_ENTRIES, "model")
    AnyRemedy = _any_of(REMEDY_ENTRIES, "remedy")
