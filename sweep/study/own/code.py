"""A user's code as a value, which is hashed into keys and is sent to workers with the work."""

import hashlib
import importlib
import inspect
import sys
import tempfile
import traceback
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple

from sweep.errors import BadInput, nearest
from sweep.study.own.imports import PACKAGE, imported_own_packages, installed_files, sources_beside

IN_MEMORY = "in_memory"  # the module of an object that has no file: see in_memory.py

_COPY = "noisesweep-own-"  # begins the name of the folder from which a user's files are imported
_copied: set[str] = set()  # the top-level modules that we have imported a copy of, or afresh


class Code(NamedTuple):
    """A user's class, function or object. Keys and saved models hold its fields as a list."""

    module: str
    name: str
    parameters: dict[str, Any]
    sources: dict[str, str]  # the text of the files beside the study, by module name
    installed: str = ""  # the hashes of the installed files that it depends on

    @classmethod
    def find(
        cls, path: str, parameters: Mapping[str, Any], folder: Path, source: str | None = None
    ) -> "Code":
        """Look for `module:name` in `folder` and then among installed packages, and import it.

        A module that has no file is given as its `source`.
        """
        module, _, name = path.rpartition(":" if ":" in path else ".")
        module = module.removesuffix(".py")
        if not all(map(str.isidentifier, [*module.split("."), name])):
            raise BadInput(f'"{path}" is no import path. Write module:name, for a file module.py.')
        with errors_as_bad_input(path):
            code = cls(module, name, dict(parameters), sources_beside(module, folder, source))
            if not code.sources and not _is_installed(module):
                file = folder / module.replace(".", "/")
                raise BadInput(f"{path}: there is no file {file}.py, nor such a package.")
            return code._replace(installed=_installed_hashes(code))

    @property
    def path(self) -> str:
        return f"{self.module}:{self.name}"

    def load(self) -> Any:
        """Import the module, if that has not been done, and give the object."""
        with errors_as_bad_input(self.path):
            if self.sources:
                sys.modules.update(_import_copies(tuple(self.sources.items())))  # for pickle
            module = importlib.import_module(self.module)
        if not hasattr(module, self.name):
            names = (name for name in vars(module) if not name.startswith("_"))
            raise BadInput(f'{self.module} has no "{self.name}". {nearest(self.name, names)[:400]}')
        return getattr(module, self.name)

    def arguments_among(self, offered: Sequence[str]) -> list[str]:
        """Give the offered names that the function takes. Raises `BadInput` if it needs others."""
        function = self.load()
        with errors_as_bad_input(self.path):
            taken = accepted_by(function, dict.fromkeys(offered))
        try:
            inspect.signature(function).bind(**taken, **self.parameters)
        except TypeError as error:
            names = f"{', '.join(offered)} and its entry's parameters"
            raise BadInput(f"{self.path}: {error}. It may take {names}.") from None
        return list(taken)


def accepted_by(function: Callable[..., Any], offers: Mapping[str, Any]) -> dict[str, Any]:
    """Give those of the offered arguments that the function names among its parameters."""
    names = inspect.signature(function).parameters
    return {name: value for name, value in offers.items() if name in names}


@contextmanager
def restoring_imports() -> Iterator[None]:
    """Afterwards, give the caller's program back the modules that our copies have replaced."""
    before = sys.modules.copy()
    try:
        yield
    finally:
        for name in _modules_under(_copied, sys.modules):
            del sys.modules[name]
        sys.modules.update(_modules_under(_copied, before))


@contextmanager
def importing_afresh() -> Iterator[None]:
    """Let imports read the user's files as they are now, whatever this process imported before."""
    _set_aside(imported_own_packages())
    importlib.invalidate_caches()
    try:
        yield
    finally:
        _copied.update(imported_own_packages())


@contextmanager
def errors_as_bad_input(path: str) -> Iterator[None]:
    """Turn an error in the user's code, or its call of `sys.exit`, into a message with the line."""
    try:
        yield
    except BadInput:
        raise
    except SystemExit as error:
        raise BadInput(
            f"{path} called sys.exit({error.code!r}){_line_of(error)}. Code that is meant to run "
            'only as a script belongs under `if __name__ == "__main__":`.'
        ) from None
    except Exception as error:
        raise BadInput(f"{path} raised {type(error).__name__}{_line_of(error)}: {error}") from None


def _line_of(error: BaseException) -> str:
    for frame in reversed(traceback.extract_tb(error.__traceback__)):
        if frame.filename == f"<{IN_MEMORY}>":
            return f" in {frame.name}, line {frame.lineno}"
        if _COPY in frame.filename and not frame.filename.endswith(f"{IN_MEMORY}.py"):
            _, *inside = Path(frame.filename.rpartition(_COPY)[2]).parts
            return f" in {'/'.join(inside)}, line {frame.lineno}"
    return ""


def _installed_hashes(code: Code) -> str:
    """Hash the file that defines an installed object, and then the user's other installed files.

    The second hash is added only if there are such files, so that other keys stay as they were.
    """
    module = inspect.getmodule(code.load())
    file = None if code.sources else getattr(module, "__file__", None)
    defining = Path(file) if file else None
    others = sorted(installed_files(code.module, code.sources).items())
    hashes = [f"{name} {digest(path.read_bytes())}" for name, path in others if path != defining]
    first = digest(defining.read_bytes()) if defining else ""
    return f"{first}+{digest(' '.join(hashes).encode())}" if hashes else first


def digest(data: bytes) -> str:
    """Give a short hash of these bytes."""
    return hashlib.sha256(data).hexdigest()[:24]


def _is_installed(module: str) -> bool:
    try:
        return importlib.util.find_spec(module) is not None
    except ModuleNotFoundError as error:
        if f"{module}.".startswith(f"{error.name}."):
            return False
        raise  # The package is there, and lacks something that it imports.


@cache
def _import_copies(sources: tuple[tuple[str, str], ...]) -> dict[str, ModuleType]:
    """Import from a copy of the files, so that an edit during a run changes nothing in that run."""
    tops = {name.partition(".")[0] for name, _ in sources}
    _set_aside(tops)
    with tempfile.TemporaryDirectory(prefix=_COPY) as folder:
        for name, source in sources:
            file = Path(folder, f"{name.replace('.', '/')}.py")
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text(source, "utf-8")
        sys.path.insert(0, folder)
        try:
            for name, _ in sources:  # all of them, since the copy is gone when a function runs
                importlib.import_module(name.removesuffix(PACKAGE))
        finally:
            sys.path.remove(folder)
    return _modules_under(tops, sys.modules)


def _set_aside(tops: set[str]) -> None:
    """Forget these modules, until `restoring_imports` gives them back."""
    _copied.update(tops)
    for name in _modules_under(tops, sys.modules):
        del sys.modules[name]


def _modules_under(tops: set[str], modules: dict[str, ModuleType]) -> dict[str, ModuleType]:
    return {name: x for name, x in modules.copy().items() if name.partition(".")[0] in tops}
