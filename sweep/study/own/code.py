"""A user's code as a value, which is hashed into keys and is sent to workers with the work."""

import ast
import importlib
import inspect
import os
import sys
import traceback
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple, Self

from sweep.errors import BadInput, nearest
from sweep.study.own.home import Home, SourceLoader
from sweep.study.own.imports import (
    PACKAGE,
    digest,
    file_name,
    files_of_package,
    imports_in,
    library_versions,
    modules_under,
    own_modules,
    own_packages,
    spec_of,
    text_of,
    top_of,
)
from sweep.study.own.names import files_named, is_in_sight, variables_named, words_in

IN_MEMORY = "in_memory"  # the module of an object that has no file: see in_memory.py

_afresh: set[str] = set()  # the top-level modules that `importing_afresh` has replaced


class _Keyed(NamedTuple):
    module: str
    name: str
    parameters: dict[str, Any]
    sources: dict[str, str]  # the text of the files beside the study, by module name
    installed: str = ""  # a hash of the installed files that it depends on, and its edition


class Code(_Keyed):
    """A user's class, function or object. Keys and saved models hold its fields as a list."""

    home: Home  # is no field, so that a study can be moved and keep its results

    @classmethod
    def find(
        cls, path: str, parameters: Mapping[str, Any], folder: Path, source: str | None = None
    ) -> "Code":
        """Look for `module:name` in `folder` and then among installed packages, and import it.

        A module that has no file is given as its `source`.
        """
        return cls.find_steps([(path, parameters)], folder, source)[0]

    @classmethod
    def find_steps(
        cls, steps: Sequence[tuple[str, Mapping[str, Any]]], folder: Path, source: str | None = None
    ) -> tuple["Code", ...]:
        """Find the steps of a pipeline, which share one import of their modules."""
        found, installed, folder = [], dict[str, Path](), folder.absolute()
        for path, parameters in steps:
            module, _, name = path.rpartition(":" if ":" in path else ".")
            module = module.removesuffix(".py")
            if not all(map(str.isidentifier, [*module.split("."), name])):
                raise BadInput(f'"{path}" is no import path. Write module:name for module.py.')
            with errors_as_bad_input(path):
                first = imports_in(module, source) if source else [module]
                sources, files = own_modules(first, folder)
            sources |= {module: source} if source else {}
            if not sources and not spec_of(top_of(module), sys.path):
                file = folder / file_name(module)
                raise BadInput(f"{path}: there is no file {file}, nor such a package.")
            found.append(cls(module, name, dict(parameters), sources))
            installed |= files
        home = _home_of(found, installed, folder)
        return tuple(code.at(home, _hash_of_installed(code.at(home))) for code in found)

    def at(self, home: Home, installed: str = "") -> Self:
        code = self._replace(installed=installed)
        code.home = home
        return code

    @property
    def path(self) -> str:
        return f"{self.module}:{self.name}"

    def load(self) -> Any:
        """Give the object. Call it only while its `home` is `running`."""
        with errors_as_bad_input(self.path), self.home.running():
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
    """Afterwards, give the caller's program back the modules that were imported afresh."""
    before = sys.modules.copy()
    try:
        yield
    finally:
        for name in modules_under(_afresh, sys.modules):
            del sys.modules[name]
        sys.modules.update(modules_under(_afresh, before))


@contextmanager
def importing_afresh() -> Iterator[None]:
    """Let imports read the user's files as they are now, whatever this process imported before."""
    _afresh.update(tops := own_packages(sys.modules.copy()))
    for name in modules_under(tops, sys.modules):
        del sys.modules[name]
    importlib.invalidate_caches()
    try:
        yield
    finally:
        _afresh.update(own_packages(sys.modules.copy()))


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
    for frame, line in reversed(list(traceback.walk_tb(error.__traceback__))):
        file, loader = frame.f_code.co_filename, frame.f_globals.get("__loader__")
        if file == f"<{IN_MEMORY}>":
            return f" in {frame.f_code.co_name}, line {line}"
        if isinstance(loader, SourceLoader) and (name := loader.name) != IN_MEMORY:
            return f" in {file_name(name + PACKAGE * file.endswith('__init__.py'))}, line {line}"
    return ""


def _home_of(steps: Sequence[Code], installed: dict[str, Path], folder: Path) -> Home:
    """Find the libraries, variables and files that the code and its parameters name."""
    sources = {name: text for step in steps for name, text in step.sources.items()}
    files = {name: folder / file_name(name) for name in sources} | installed
    texts = {name: text_of(file) for name, file in installed.items()} | sources
    imports = {top_of(each) for name, text in texts.items() for each in imports_in(name, text)}
    imports = (imports | {top_of(step.module) for step in steps}) - {"", *map(top_of, sources)}

    parameters = [step.parameters for step in steps]
    words = set(words_in([*map(ast.parse, texts.values()), parameters]))
    # Paths start at the study, as all of a study's do, unless they lead to a file only from here.
    relative = (word for word in words if not word.startswith(("/", "~")))
    only_here = any(os.path.isfile(x) and not os.path.isfile(folder / x) for x in relative)  # noqa: PTH113
    working = Path.cwd() if IN_MEMORY in sources or only_here else folder
    named = files_named(words, [working, folder, *(file.parent for file in files.values())])
    libraries = imports - set(map(top_of, installed))
    return Home(
        sources,
        str(folder),
        str(working),
        installed=tuple(str(installed[name]) for name in sorted(installed)),
        imports=tuple(sorted(imports)),
        libraries=library_versions(imports),
        variables=variables_named(words, texts.values()),
        is_in_sight=is_in_sight(libraries, [repr(parameters), *texts.values()]),
        named=tuple(sorted(named - set(map(str, files.values())))),
    )


def _hash_of_installed(code: Code) -> str:
    """Hash the user's installed files, and the package that defines the object if one does."""
    with code.home.running():
        module = inspect.getmodule(code.load())
    defining = None if code.sources else getattr(module, "__file__", None)
    files = dict.fromkeys(filter(None, (*code.home.installed, defining)))
    if defining and not code.home.installed:
        files |= dict.fromkeys(files_of_package(top_of(code.module)))
    return digest(b"\0".join(Path(each).read_bytes() for each in files)) if files else ""
