"""Numba's `njit`, with a cache that is never stale. `noise` and `trainables` each have this file.

Numba compiles helpers and constants into a kernel, but checks only the kernel's own file before it
takes that from its cache. It names a cached kernel after the function, so we add to that name a
hash of all our modules that the kernel's module imports. Data files are not hashed, so give their
tables to a kernel as arguments.
"""

import hashlib
import re
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import numba
from numba.types import unliteral

_ROOT = Path(__file__).parents[1]
# Parsing the files would add a tenth of a second to each command.
_IMPORT = re.compile(rb"^(?:from|import) ([\w.]+)(?: import (\([^)]*\)|.*))?", re.MULTILINE)


def njit(**options: Any) -> Callable[[Callable[..., Any]], Any]:
    """Give a decorator that takes the options of `numba.njit`."""

    def decorate(function: Callable[..., Any]) -> Any:
        name = function.__qualname__
        function.__qualname__ = f"{name}-{_hash_of_imports(function.__module__)}"
        kernel = numba.njit(no_cfunc_wrapper=True, **options)(function)
        function.__qualname__ = kernel.__qualname__ = name
        # Numba would compile a helper once more for each constant that a kernel passes to it.
        template = kernel.get_call_template
        kernel.get_call_template = lambda given, named: template([*map(unliteral, given)], named)
        return kernel

    return decorate


@cache
def _hash_of_imports(module: str) -> str:
    modules = [module]
    for each in modules:
        modules += sorted(_read(each)[1].difference(modules))
    return hashlib.sha256(b"".join(_read(each)[0] for each in modules[1:])).hexdigest()[:12]


@cache
def _read(module: str) -> tuple[bytes, set[str]]:
    """Give the text of one of our modules, and each name in its imports that may be a module."""
    if module.partition(".")[0] not in ("noise", "trainables", "sweep"):
        return b"", set()
    stem = _ROOT.joinpath(*module.split("."))
    file = stem / "__init__.py" if stem.is_dir() else stem.with_suffix(".py")
    text, names = file.read_bytes() if file.is_file() else b"", set()
    for base, inside in _IMPORT.findall(text):
        names.add(base := base.decode())
        if _ROOT.joinpath(*base.split(".")).is_dir():
            names.update(f"{base}.{name}" for name in re.findall(r"\w+", inside.decode()))
    return text, names
