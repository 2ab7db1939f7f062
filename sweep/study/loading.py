"""From a file, a preset's name or a dict to a checked study, and back to YAML."""

from collections.abc import Iterable, Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Annotated, Any

import yaml
from pydantic import AfterValidator, TypeAdapter, ValidationError
from pydantic_core import ErrorDetails

from sweep.errors import BadInput, nearest
from sweep.study.axes import GRID, as_written
from sweep.study.datasets import DatasetEntry
from sweep.study.entries import KindEntry, NoiseEntry
from sweep.study.kinds import AnyNoise
from sweep.study.schema import LISTS_OF_ENTRIES, Study
from sweep.study.values import FORMS_OF_SEEDS, Level, Strict, as_list, is_path
from sweep.study.yaml_text import MOST_CHARACTERS, Unquoted, parse_yaml

PRESETS = {path.stem: path for path in sorted(Path(__file__).with_name("presets").glob("*.yaml"))}

_LISTS_OF_KINDS = ("models", "remedies", "noise", "test_noise", "parts")
_ENTRIES: dict[str, type[Strict]] = {
    **dict.fromkeys(("datasets", "compose"), DatasetEntry),
    **dict.fromkeys(_LISTS_OF_KINDS, KindEntry),
}
_ALSO_IN = {"levels": "noise", "seeds": "models", "folds": "models", "evaluate": "models"}
_PLAINER = {
    "missing": "this key is missing",
    "tuple_type": "must be a list, written in [brackets]",
    "too_short": "must not be empty",
    "model_type": "must be a name, or keys and values",
    "model_attributes_type": "must be a name, or keys and values",
}


def load_study(
    given: str | PathLike[str] | Mapping[str, Any], settings: Sequence[str] = ()
) -> Study:
    """Read and validate a study, after applying each `--set` in `settings`. Raises `BadInput`."""
    if isinstance(given, Mapping):
        where, folder, raw = "The study", Path.cwd(), {"name": "study", **given}
    else:
        path = _find(str(given))
        where, folder = str(given), Path.cwd() if path in PRESETS.values() else path.parent
        with path.open("rb") as file:
            raw = parse_yaml(file.read(MOST_CHARACTERS + 1), where)
        if not isinstance(raw, dict):
            raise BadInput(f"{where} is no study. A study is YAML with datasets and models.")
        raw = {"name": path.stem} | raw
    for setting in settings:
        raw = overridden(raw, setting)
    return validated(Study, raw, where, folder.absolute())


def load_noise(kind: str, level: float, settings: Sequence[str]) -> NoiseEntry:
    """Give the noise that a command's options name."""
    validated(Level, level, "--level")
    raw = {"kind": kind}
    for setting in settings:
        raw = overridden(raw, setting)
    return validated(Annotated[AnyNoise, AfterValidator(NoiseEntry.as_a_whole)], raw, "--noise")


def load_table(path: Path, **keys: Any) -> DatasetEntry:
    """Give the dataset entry for the file that a command's options name."""
    return validated(DatasetEntry, {"path": path, **keys}, path.name)


def validated(schema: Any, raw: Any, where: str, folder: Path | None = None) -> Any:
    """Validate `raw`, or raise `BadInput` that begins with `where`. Paths start from `folder`."""
    try:
        return TypeAdapter(schema).validate_python(raw, context={"folder": folder or Path.cwd()})
    except ValidationError as error:
        raise BadInput(f"{where}: {_explained(error.errors()[0])}") from None


def as_yaml(study: Study) -> str:
    """Write a study with all its defaults filled in, as `study.yaml` holds it."""
    resolved = study.model_dump(mode="json", exclude_none=True)
    resolved |= {
        key: as_written(getattr(study, key)) for key in LISTS_OF_ENTRIES if key in resolved
    }
    return yaml.safe_dump(resolved, sort_keys=False, allow_unicode=True, default_flow_style=None)


def stored_study(text: str) -> Study:
    """Read a study that `as_yaml` wrote."""
    return validated(Study, yaml.safe_load(text), "The stored study")


def _find(given: str) -> Path:
    if Path(given).is_file():
        return Path(given)
    if given in PRESETS:
        return PRESETS[given]
    if is_path(given):
        raise BadInput(f"There is no study file {given}.")
    raise BadInput(f'There is no study file or preset "{given}". {nearest(given, PRESETS)}')


def _explained(error: ErrorDetails) -> str:
    loc = error["loc"]  # which has an entry's kind after its number, though that is no key
    steps = [x for n, x in enumerate(loc) if n < 2 or loc[n - 2] not in _LISTS_OF_KINDS]
    steps = [step for step in steps if step not in FORMS_OF_SEEDS]
    place = "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in steps)
    if error["type"] == "value_error":
        problem = error["msg"].removeprefix("Value error, ")
    elif error["type"] in _PLAINER:
        problem = _PLAINER[error["type"]]
    else:
        wanted = error["msg"].replace("Input should", "must").split(", unable to")[0]
        problem = f"{wanted}, not {str(error['input'])[:60]}"
        if not isinstance(error["input"], str | int | float | None) and len(steps) > 2:
            problem += f". To try several values, write {steps[-1]}: {{{GRID}: [...]}}"
    return f"{place[1:]}: {problem}".removeprefix(": ").removesuffix(".") + "."


def overridden(study: dict[str, Any], setting: str) -> dict[str, Any]:
    """Give a copy of a study that is not yet validated, with one `--set KEY=VALUE` applied.

    A key is a dotted path, in which a list's entry goes by name or number.
    """
    key, equals, text = setting.partition("=")
    if not (key and equals):
        raise BadInput(f'--set takes KEY=VALUE, such as --set "seeds=[0, 1]", not "{setting}".')
    entries = as_list(study.get(_ALSO_IN.get(key, "")))
    if isinstance(entries, list) and all(
        isinstance(each, dict) and key in each for each in entries
    ):
        raise BadInput(
            f"--set {key} would change nothing: each entry of {_ALSO_IN[key]} has its own. "
            f"Use --set {_ALSO_IN[key]}.NAME.{key}=..."
        )
    is_yaml = text.lstrip().startswith(("[", "{", '"', "'")) or text == "null"
    return _with(
        study, key.split("."), parse_yaml(text, f"--set {key}") if is_yaml else Unquoted(text), key
    )


def _with(mapping: Any, path: list[str], value: Any, key: str) -> dict[str, Any]:
    if not isinstance(mapping, dict):
        raise BadInput(f'--set {key}: what stands before "{path[0]}" has no keys.')
    first, *rest = path
    inner = mapping.get(first) or {}
    if rest and first in _ENTRIES:
        entries = [_ENTRIES[first].long_form(entry) for entry in as_list(inner or [])]
        for place in _places(map(_ENTRIES[first].with_defaults, entries), rest[0], key):
            entries[place] = _with(entries[place], rest[1:], value, key) if rest[1:] else value
        value = entries
    elif rest:
        value = _with(
            DatasetEntry.long_form(inner) if first in ("filler", "test") else inner,
            rest,
            value,
            key,
        )
    return mapping | {first: value}


def _places(entries: Iterable[Any], wanted: str, key: str) -> list[int]:
    names = [str(entry.get("name")) if isinstance(entry, dict) else "" for entry in entries]
    places = [place for place, name in enumerate(names) if wanted in (name, str(place))]
    if not places:
        raise BadInput(f'--set {key}: there is no entry "{wanted}". {nearest(wanted, names)}')
    return places
