"""A class, function or pipeline that is given as an object, as in a notebook or a script.

It has no file, so we write the source of a module that unpickles it. From there on it is treated as
a file beside the study. Its key hashes the very bytes that the workers run, so it cannot be stale.
"""

import base64
import dis
import functools
import io
import keyword
import pickletools
import re
import sys
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

import cloudpickle

from sweep.study.own.code import IN_MEMORY
from sweep.study.own.imports import digest

_MOST_MEGABYTES = 20
_LONGEST_PATH = 1000
_CLASS_ID = re.compile("[0-9a-f]{32}")


@dataclass(frozen=True)
class Snapshot:
    """An object as it was when it was given, with the global variables that it reads."""

    source: str = field(repr=False)

    def __str__(self) -> str:
        return digest(self.source.encode())


def with_snapshot(entry: Any) -> Any:
    """Turn an object, or an entry whose `kind` is one, into an entry. Anything else stays."""
    keys = entry if isinstance(entry, Mapping) else {"kind": entry}
    given = keys.get("kind")
    if not callable(given) and not hasattr(given, "fit"):
        return entry
    name, script = _name_of(given), getattr(sys.modules["__main__"], "__file__", None)
    defaults = {"name": name, "folder": Path(script).parent if script else "."}
    snapshot = Snapshot(_source_of(given, name))
    return {**defaults, **keys, "kind": f"{IN_MEMORY}:{name}", "object_snapshot": snapshot}


def pickled(given: Any) -> bytes:
    """Pickle an object so that loading it in this process leaves the user's classes as they are."""
    _Pickler(stream := io.BytesIO()).dump(given)
    return stream.getvalue()


def _name_of(given: Any) -> str:
    """A pipeline is named after its last step."""
    if hasattr(given, "named_steps") and not isinstance(given, type):
        return _name_of(given.steps[-1][1])
    name = str(getattr(given, "__name__", type(given).__name__))
    return name if name.isidentifier() and not keyword.iskeyword(name) else "function"


def _source_of(given: Any, name: str) -> str:
    pickler = _Pickler(stream := io.BytesIO())
    try:
        pickler.dump(given)
    except Exception as error:
        raise ValueError(
            f"{name} cannot be sent to the workers: {error}. Open files, connections and locks "
            "inside its methods, and not in a global variable that it reads"
        ) from None
    if (megabytes := stream.tell() / 1e6) > _MOST_MEGABYTES:
        raise ValueError(
            f"{name} takes {megabytes:,.0f} MB with the global variables that it reads, and the "
            f"limit is {_MOST_MEGABYTES} MB. Give it unfitted, and load large data inside fit"
        )
    modules = (x for x in sorted(pickler.modules) if all(map(str.isidentifier, x.split("."))))
    strings = {x for _, x, _ in pickletools.genops(stream.getvalue()) if isinstance(x, str)}
    strings -= {getattr(sys.modules["__main__"], "__file__", "")}  # The rest of it is no input.
    return "\n".join(
        [
            "import base64, pickle",
            "if False:  # These strings and imports are followed, to find the user's files.",
            f"    {sorted({x for x in strings if len(x) < _LONGEST_PATH})!a}",
            *(f"    import {module}" for module in modules),
            f"{name} = pickle.loads(base64.b64decode({base64.b64encode(stream.getvalue())!r}))",
        ]
    )


class _Pickler(cloudpickle.Pickler):
    """Notes the modules that the pickle needs, and leaves out what differs between sessions."""

    def __init__(self, stream: io.BytesIO) -> None:
        super().__init__(stream)
        self.modules: set[str] = set()

    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, CodeType):  # A notebook's file names hold the id of its process.
            self.modules |= _imported_by(value)
            return self.dispatch_table[CodeType](value.replace(co_filename=f"<{IN_MEMORY}>"))
        if isinstance(value, functools._lru_cache_wrapper) and value.__module__ == "__main__":
            return cached, (value.__wrapped__,)
        reduced = super().reducer_override(value)
        if isinstance(value, type) and reduced is not NotImplemented:
            return _without_class_id(reduced)
        if isinstance(value, ModuleType):
            self.modules.add(value.__name__)
        elif callable(value) and reduced is NotImplemented:
            self.modules |= {str(getattr(value, "__module__", ""))} - {"__main__"}
        return reduced


def cached(function: Callable[..., Any]) -> Any:
    """`functools.cache`, but pickled whole and not as a name. Saved models refer to this."""
    wrapper: Any = functools.cache(function)
    wrapper.__reduce_ex__ = lambda protocol: (cached, (function,))
    return wrapper


def _imported_by(code: CodeType) -> set[str]:
    """Give each name that may be a module. In `from a import b`, those are `a` and `a.b`."""
    names, module = set(), ""
    for instruction in dis.get_instructions(code):
        if instruction.opname == "IMPORT_NAME":
            names.add(module := instruction.argval)
        elif instruction.opname == "IMPORT_FROM":
            names.add(f"{module}.{instruction.argval}")
    return names


def _without_class_id(reduced: tuple[Any, ...]) -> tuple[Any, ...]:
    """Drop the random id that cloudpickle gives a class.

    With it, unpickling in this process would overwrite the methods of the user's own class with
    copies that no longer see the notebook's variables.
    """
    make, arguments, *state = reduced
    kept = (None if isinstance(x, str) and _CLASS_ID.fullmatch(x) else x for x in arguments)
    return make, tuple(kept), *state
