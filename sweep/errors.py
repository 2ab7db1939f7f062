"""The errors that users are meant to see, and the hints that their messages end with."""

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches
from importlib.util import find_spec
from pathlib import Path

_OPTION = re.compile(r" --(?!from|data)([a-z][a-z-]+)")  # those two have no argument
_ARGUMENTS = {  # of the options that Python does not simply spell with underscores
    "class": "classes",
    "level": "levels",
    "model": "models",
    "new-class": "new_classes",
    "no-labels": "use_labels=False",
    "set": "settings",
}


class BadInput(ValueError):
    """Something that the user can mend. The message names the cause and the fix."""


class CellsFailed(RuntimeError):
    """A command needs all of its cells for its findings, and a model could not be trained."""


@contextmanager
def naming_arguments() -> Iterator[None]:
    """Translate the options in a message by notes, which only a traceback shows."""
    try:
        yield
    except BadInput as error:
        for option in dict.fromkeys(_OPTION.findall(f" {error}")):
            argument = _ARGUMENTS.get(option, option.replace("-", "_"))
            error.add_note(f"In Python, --{option} is the argument {argument}.")
        raise


def require_own_packages() -> None:
    """Python looks in a script's own folder first, where a user's noise.py would hide ours."""
    ours = Path(__file__).resolve().parent.parent
    for name in ("noise", "trainables"):
        spec = find_spec(name)
        found = spec and (spec.origin or next(iter(spec.submodule_search_locations or ()), None))
        if found and Path(found).resolve().parent != ours / name:
            raise BadInput(f"{found} hides noisesweep's own package {name}. Rename it.")


def require_extra(extra: str, purpose: str, *modules: str) -> None:
    if not all(map(find_spec, modules)):
        raise BadInput(f"{purpose} needs an extra: pip install 'noisesweep[{extra}]'")


def nearest(wrong: object, choices: Iterable[str]) -> str:
    names = list(choices)
    close = get_close_matches(str(wrong).lower(), names, n=1, cutoff=0.5)
    hint = f'Did you mean "{close[0]}"? ' if close else ""
    return f"{hint}The choices: {', '.join(names)}."
