"""Running a model that is, or holds, the user's own code."""

import pickle
import sys
from collections.abc import Iterator
from contextlib import chdir, contextmanager
from importlib import import_module, invalidate_caches
from importlib.metadata import version
from operator import attrgetter
from pathlib import Path
from types import FunctionType, SimpleNamespace
from typing import Any

from sweep.errors import BadInput, nearest

# Packages whose objects hold all that they know, by the names that they are installed under.
_LIBRARIES = {"sklearn": "scikit-learn", "numpy": "numpy", "scipy": "scipy"}
_PLAIN = {"builtins", "collections", "copyreg", "re", *_LIBRARIES}


@contextmanager
def working_in(folder: str) -> Iterator[None]:
    """Let code find its modules and files as it would if the user had started it in this folder."""
    if not Path(folder).is_dir():  # on a cluster's node, only installed modules are found then
        yield
        return
    sys.path.insert(0, folder)
    try:
        with chdir(folder):
            yield
    finally:
        sys.path.remove(folder)


def imported(given: str) -> Any:
    """Give what `module:name` or `path/to/module.py:name` stands for."""
    module, _, name = given.rpartition(":")
    module = module.removesuffix(".py").replace("/", ".").lstrip(".")
    invalidate_caches()
    file = getattr(sys.modules.get(module), "__file__", None)
    if module != "__main__" and file == str(Path(module.replace(".", "/") + ".py").absolute()):
        del sys.modules[module]  # a notebook may have imported it before its last edit
    found = import_module(module)
    try:
        return attrgetter(name)(found)
    except AttributeError:
        names = (each for each in vars(found) if not each.startswith("_"))
        raise BadInput(f'{module} has no "{name}". {nearest(name, names)[:400]}') from None


def library_versions(model: Any) -> list[str] | None:
    """Give the versions of the libraries that a model is made of, or None if it holds other code.

    A pickle holds only the names of classes and functions. Their code can change, or can read
    other files, while the pickle's bytes stay the same.
    """
    packages: set[str] = set()

    class Walker(pickle.Pickler):
        def reducer_override(self, value: Any) -> Any:
            named = value if isinstance(value, type | FunctionType) else type(value)
            packages.add(str(named.__module__).partition(".")[0])
            return NotImplemented

    try:
        Walker(SimpleNamespace(write=lambda data: None), protocol=5).dump(model)
    except Exception:  # what cannot be pickled again is no plain estimator
        return None
    return [version(name) for name in _LIBRARIES.values()] if packages <= _PLAIN else None
