"""A user's code as a value, which is hashed into keys and travels to workers with the work."""

import ast
import hashlib
import importlib
import inspect
import sys
import tempfile
import traceback
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import cache
from importlib.util import decode_source
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple

from sweep.errors import BadInput, nearest

_TAKEN = {"noise", "sweep", "trainables", *sys.stdlib_module_names}


class Code(NamedTuple):
    module: str
    name: str
    parameters: dict[str, Any]
    sources: dict[str, str]  # of the module and its neighbours, if it lies beside the study
    installed: str = ""  # or else the hash of the file that defines it

    @classmethod
    def find(cls, path: str, parameters: Mapping[str, Any], folder: Path) -> "Code":
        module, _, name = path.rpartition(":" if ":" in path else ".")
        module = module.removesuffix(".py")
        if not all(map(str.isidentifier, [*module.split("."), name])):
            raise BadInput(f'"{path}" is no import path. Write module:name, for a file module.py.')
        with errors_as_bad_input(path):
            code = cls(module, name, dict(parameters), _beside(module, folder, {}))
            if module not in code.sources and not _is_installed(module):
                raise BadInput(
                    f"{path}: there is no file {folder / module}.py, nor such a package."
                )
            found = code.load()
        file = not code.sources and getattr(inspect.getmodule(found), "__file__", None)
        return code._replace(installed=_hash_of(Path(file))) if file else code

    @property
    def path(self) -> str:
        return f"{self.module}:{self.name}"

    def load(self) -> Any:
        sys.modules.update(_modules(self.module, tuple(self.sources.items())))  # for pickle
        module = sys.modules[self.module]
        if not hasattr(module, self.name):
            names = (name for name in vars(module) if not name.startswith("_"))
            raise BadInput(f'{self.module} has no "{self.name}". {nearest(self.name, names)[:400]}')
        return getattr(module, self.name)


def accepted_by(function: Callable[..., Any], offers: Mapping[str, Any]) -> dict[str, Any]:
    names = inspect.signature(function).parameters
    return {name: value for name, value in offers.items() if name in names}


@contextmanager
def errors_as_bad_input(path: str) -> Iterator[None]:
    """An error in the user's code is bad input."""
    try:
        yield
    except BadInput:
        raise
    except Exception as error:
        frames = traceback.extract_tb(error.__traceback__)
        own = [frame for frame in frames if Path(frame.filename).parent.name.startswith("own-")]
        where = f" in {Path(own[-1].filename).name}, line {own[-1].lineno}" if own else ""
        raise BadInput(f"{path} raised {type(error).__name__}{where}: {error}") from None


def _beside(module: str, folder: Path, found: dict[str, str]) -> dict[str, str]:
    file = folder / f"{module}.py"
    if module in found or not file.is_file():
        return found
    if module in _TAKEN:
        raise BadInput(f"{file.name} would hide the package {module}. Rename the file.")
    found[module] = decode_source(file.read_bytes())
    for node in ast.walk(ast.parse(found[module], file.name)):
        if isinstance(node, ast.Import | ast.ImportFrom):
            for name in (
                [a.name for a in node.names] if isinstance(node, ast.Import) else [node.module]
            ):
                _beside(name or "", folder, found)
    return found


def _hash_of(file: Path) -> str:
    return hashlib.sha256(file.read_bytes()).hexdigest()[:24]


def _is_installed(module: str) -> bool:
    try:
        return importlib.util.find_spec(module) is not None
    except ModuleNotFoundError:
        return False


@cache
def _modules(module: str, sources: tuple[tuple[str, str], ...]) -> dict[str, ModuleType]:
    """Imported from a copy, so that an edit made during a run changes nothing in it."""
    if not sources:
        return {module: importlib.import_module(module)}
    with tempfile.TemporaryDirectory(prefix="own-") as folder:
        for name, source in sources:
            Path(folder, f"{name}.py").write_text(source, "utf-8")
            sys.modules.pop(name, None)
        sys.path.insert(0, folder)
        try:
            return {name: importlib.import_module(name) for name, _ in sources}
        finally:
            sys.path.remove(folder)
