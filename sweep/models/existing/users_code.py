"""Running a model that is, or holds, the user's own code."""

import pickle
import sys
from collections.abc import Iterator
from contextlib import chdir, contextmanager
from importlib import import_module
from importlib.metadata import version
from operator import attrgetter
from pathlib import Path
from types import FunctionType, SimpleNamespace
from typing import Any

from sweep.errors import BadInput, nearest
from sweep.models.existing.model import Location

# Packages whose objects hold all that they know, by the names that they are installed under.
_LIBRARIES = {"sklearn": "scikit-learn", "numpy": "numpy", "scipy": "scipy"}
_PLAIN = {"builtins", "collections", "copyreg", "re", *_LIBRARIES}


@contextmanager
def working_in(location: Location) -> Iterator[None]:
    """Let code find its modules and files as it would if the user had started it in its folder."""
    if not Path(location.folder).is_dir():  # on a cluster's node, only installed modules are found
        yield
        return
    file = _file_of(location)
    roots = [str(_root_of(file)), location.folder] if file else [location.folder]
    sys.path[:0] = roots
    try:
        with chdir(location.folder):
            yield
    finally:
        for root in roots:
            sys.path.remove(root)


def _file_of(location: Location) -> Path | None:
    """Give the file of a function that is named by a path, and not by its module."""
    module = location.given.rpartition(":")[0]
    if location.form != "function" or not (module.endswith(".py") or "/" in module):
        return None
    file = Path(location.folder, Path(module.removesuffix(".py") + ".py").expanduser())
    return file.parent.resolve() / file.name


def _root_of(file: Path) -> Path:
    """Give the folder from which a file is imported: its own, or the one above its package."""
    return next(each for each in file.parents if not (each / "__init__.py").is_file())


def imported(location: Location) -> Any:
    """Give what `module:name` or `path/to/module.py:name` stands for."""
    module, _, name = location.given.rpartition(":")
    if file := _file_of(location):
        if not file.is_file():
            raise BadInput(f"{location.given}: there is no file {file}.")
        module = ".".join(file.relative_to(_root_of(file)).with_suffix("").parts)
    found = import_module(module)
    if file and not (getattr(found, "__file__", None) and file.samefile(str(found.__file__))):
        raise BadInput(f"{file} has the name of another module, {module}. Rename the file.")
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
