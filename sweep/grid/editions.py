"""Giving own code a new key whenever a file, a package or a variable that it used has changed.

What code reads is known only after it has run. So workers note it in the store, under the *edition*
of the code that they ran. A later run keeps an edition if all its notes still hold, and otherwise
begins a new one. The edition is part of the key of every result.
"""

import os
from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from typing import Any, TypeVar

from noise.recipe import AtLevel, Recipe
from sweep.store.keys import key_of
from sweep.store.migration import first_edition
from sweep.store.records import Record
from sweep.store.store import RecordFolder, Store
from sweep.study.own.code import Code
from sweep.study.own.reads import MISSING, Reads, state_of
from sweep.study.own.units import OwnModel, OwnNoise, OwnRemedy

Unit = TypeVar("Unit")


class Use(Record):
    """What one process saw own code use. It is stored as `uses/ENTRY/EDITION-HASH.json`."""

    code: str
    libraries: dict[str, str]
    variables: dict[str, str]
    folder: str
    working: str
    reads: Reads


def with_edition(unit: Unit, store: Store) -> Unit:
    """Give a model, remedy or noise with the edition of its own code. Others stay as they are."""
    given: Any = unit
    if isinstance(unit, Recipe):
        return replace(given, parts=tuple((with_edition(x, store), y) for x, y in unit.parts))
    if isinstance(unit, AtLevel):
        return replace(given, noise=with_edition(unit.noise, store))
    if isinstance(unit, OwnModel):
        return replace(given, steps=_edition_of(unit.steps, store))
    if isinstance(unit, OwnNoise | OwnRemedy):
        return replace(given, code=_edition_of((unit.code,), store)[0])
    return unit


def _edition_of(steps: tuple[Code, ...], store: Store) -> tuple[Code, ...]:
    home, state = steps[0].home, cache(state_of)
    entry = key_of([(step.path, step.parameters) for step in steps])
    uses = RecordFolder(store.root / "uses" / entry, Use)
    now = Use(
        code=key_of(steps),
        libraries=home.libraries,
        variables=home.variables,
        folder=home.folder,
        working=home.working,
        reads=Reads({}, {}, frozenset()),
    )
    editions: dict[str, list[Use | None]] = defaultdict(list)
    for key in sorted(uses.keys()):
        editions[key.partition("-")[0]].append(uses.get(key))
    changes = {name: _changes(each, now, state) for name, each in editions.items()}
    edition = min(changes, key=lambda name: len(changes[name]), default="")
    inputs = _inputs([use for use in editions.get(edition, ()) if use])
    read_before = tuple(sorted({_places(name, use, now)[0] for use, name, _ in inputs}))
    changed = changes.get(edition)
    if changed is None or changed:
        known = sorted(map(state, {*home.named, *read_before}))
        edition = key_of(now.code, home.libraries, home.variables, known, sorted(editions))
        if not editions and not home.installed:
            edition = first_edition(edition, home.sources, home.libraries)
    log = partial(_keep, uses, edition, now)
    at_home = replace(home, read_before=read_before, changes=changed, log=log)
    return tuple(step.at(at_home, step.installed + edition) for step in steps)


def _keep(uses: RecordFolder[Use], edition: str, use: Use, reads: Reads) -> None:
    key = key_of(use.folder, use.working, reads.opened, reads.hinted, sorted(reads.written))
    uses[f"{edition}-{key}"] = use.model_copy(update={"reads": reads})


def _inputs(uses: list[Use]) -> list[tuple[Use, str, str]]:
    """A file that one process wrote is no input of another that only names it."""
    written = frozenset().union(*(use.reads.written for use in uses))
    return [(use, *each) for use in uses for each in use.reads._replace(written=written).inputs]


def _changes(stored: list[Use | None], now: Use, state: Callable[[str], str]) -> tuple[str, ...]:
    """Name all that is not as an edition found it."""
    uses = [use for use in stored if use]
    changed = [] if len(uses) == len(stored) else ["the store's record of what it read"]
    for use in uses:
        if use.code != now.code:
            changed.append("its code")
        changed += [
            f"the package {name}"
            for name, version in now.libraries.items()
            if version != use.libraries.get(name, version if use.code != now.code else None)
        ]
        if use.code == now.code:
            differing = sorted(use.variables.items() ^ now.variables.items())
            changed += [f"the environment variable {name}" for name, _ in differing]
    inputs = _inputs(uses)
    # A file that the code keeps up itself has had many states, and may be in any of them.
    own = {name for use, name, then in inputs if name in use.reads.written and state(name) == then}
    for use, name, then in (each for each in inputs if each[1] not in own):
        first, *others = _places(name, use, now)
        if state(first) != then or any(_differs(each, then, state) for each in others):
            is_file = Path(first).is_absolute()
            changed.append(
                first.removeprefix(f"{now.folder}/") if is_file else f"the package {name}"
            )
    return tuple(dict.fromkeys(changed))


def _differs(place: str, then: str, state: Callable[[str], str]) -> bool:
    return Path(place).parent.exists() and state(place) not in (then, MISSING)


def _places(name: str, then: Use, now: Use) -> list[str]:
    """Give the places that the code may mean today, the likeliest first.

    They are several if the study has moved, since we cannot tell a relative path from a whole one.
    """
    if not Path(name).is_absolute():
        return [name]
    pairs = (then.folder, now.folder), (then.working, now.working)
    moved = [os.path.normpath(Path(new, os.path.relpath(name, old))) for old, new in pairs]
    is_inside = Path(name).is_relative_to(then.folder)
    return list(dict.fromkeys([*moved, name] if is_inside else [name, *moved]))
