"""Finding the Python files that a user's module imports, without running any of them.

Files beside the study are sent to the workers. Installed files are only hashed, for the key.
"""

import ast
import inspect
import json
import os
import site
import sys
import sysconfig
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import cache, partial
from importlib import metadata
from importlib.machinery import ModuleSpec, PathFinder
from importlib.util import decode_source, resolve_name
from pathlib import Path

from sweep.errors import BadInput

PACKAGE = ".__init__"  # ends the name under which a package's own file is kept

_RESERVED = {"noise", "sweep", "trainables", *sys.stdlib_module_names}
_NEVER_FOLLOWED = {"sklearn", "numpy", "scipy", "pandas", *_RESERVED}


def sources_beside(module: str, folder: Path, source: str | None = None) -> dict[str, str]:
    """Give the text of this module and of all that it imports from `folder`, by module name.

    A module that has no file is given as its `source`.
    """
    files = _follow(_imports(module, source) if source else [module], partial(_file_beside, folder))
    sources = {name: decode_source(file.read_bytes()) for name, file in files.items()}
    if source:
        return sources | {module: source}
    return sources if sources.keys() & {module, module + PACKAGE} else {}


def installed_files(module: str, sources: dict[str, str]) -> dict[str, Path]:
    """Give the installed files that count as the user's code, by module name.

    They are those that the module imports, directly or not, from its own package and from any other
    that is not a library. `sources` holds the files that were found beside the study.
    """
    beside, own = set(map(_top, sources)), _top(module)

    def file_of(name: str) -> Path | None:
        top = _top(name)
        spec = None if top in beside or top in _NEVER_FOLLOWED else _spec(top, sys.path)
        if not spec:
            return None
        places = [Path(each) for each in spec.submodule_search_locations or ()]
        if not places and not spec.has_location:
            return None
        if top != own and _is_library(top, places[0] if places else Path(str(spec.origin))):
            return None
        if name == top:
            return Path(str(spec.origin)) if spec.has_location else None
        return next(filter(None, (_file_in(x, name.partition(".")[2]) for x in places)), None)

    imported = (each for name, text in sources.items() for each in _imports(name, text))
    return _follow([module, *imported], file_of)


def imported_own_packages() -> set[str]:
    """Give the top-level names of the user's own modules and packages that are imported now.

    A package with compiled code is left out, since Python cannot import it a second time.
    """
    own, others = set[str](), {"__main__", "__mp_main__", *_NEVER_FOLLOWED}
    library_folders = tuple(folder + os.sep for folder in _library_folders())
    for name, module in sys.modules.copy().items():
        if isinstance(file := inspect.getattr_static(module, "__file__", None), str):
            is_own = file.endswith(".py") and not file.startswith(library_folders)
            (own if is_own else others).add(_top(name))
    return {top for top in own - others if not _is_from_an_index(top)}


def _is_from_an_index(top: str) -> bool:
    """Whether a package outside site-packages is a library, as after `pip install --target`."""
    found = (each for each in _distributions().get(top, ()) if not _is_from_source(each))
    return any(metadata.distribution(each).read_text("INSTALLER") for each in found)


def _follow(modules: Iterable[str], file_of: Callable[[str], Path | None]) -> dict[str, Path]:
    """Give the files of these modules, of their packages, and of all that those files import."""
    found: dict[str, Path] = {}
    seen: set[str] = set()
    waiting = list(modules)[::-1]
    while waiting:
        if not (module := waiting.pop()) or module in seen:
            continue
        seen.add(module)
        waiting.append(module.rpartition(".")[0])
        if file := file_of(module):
            name = module + PACKAGE * (file.name == "__init__.py")
            found[name] = file
            if file.suffix == ".py":
                waiting += list(_imports(name, file.read_bytes()))[::-1]
    return found


def _imports(name: str, source: str | bytes) -> Iterator[str]:
    """Give each name that may be a module. In `from a import b`, those are `a` and `a.b`."""
    for node in ast.walk(ast.parse(source, f"{name.replace('.', '/')}.py")):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            base = node.module or ""
            with suppress(ImportError):  # The file is in no package. Python will say so.
                base = resolve_name("." * node.level + base, name.rpartition(".")[0])
            yield from (base, *(f"{base}.{alias.name}" for alias in node.names if base))


def _file_beside(folder: Path, module: str) -> Path | None:
    top = _top(module)
    if (file := folder / f"{top}.py").is_file():
        if top in _RESERVED:
            raise BadInput(f"{file.name} would hide the package {top}. Rename the file.")
        return file if module == top else None
    if not (folder / top).is_dir() or top in _RESERVED:
        return None
    # An installed package is used where it is, with its data files. The first entry of `sys.path`
    # does not make it installed: that is only the folder in which Python was started.
    installed = _spec(top, sys.path[1:])
    return None if installed and installed.has_location else _file_in(folder, module)


def _file_in(folder: Path, module: str) -> Path | None:
    stem = folder.joinpath(*module.split("."))
    return next(filter(Path.is_file, (stem / "__init__.py", stem.with_suffix(".py"))), None)


def _spec(top: str, path: list[str]) -> ModuleSpec | None:
    """Ask Python's finders, and not `sys.modules`, which may hold another study's files."""
    specs = (x.find_spec(top, path if x is PathFinder else None) for x in sys.meta_path)
    return next(filter(None, specs), None)


def _is_library(top: str, place: Path) -> bool:
    """Whether a package manager put it into site-packages, from an index or from a wheel."""
    if not any(place.is_relative_to(folder) for folder in _library_folders()):
        return False
    return not all(map(_is_from_source, _distributions().get(top, ())))


def _library_folders() -> tuple[str, ...]:
    return (*site.getsitepackages(), site.getusersitepackages(), sysconfig.get_path("stdlib"))


@cache
def _is_from_source(distribution: str) -> bool:
    """Whether it was installed from a folder or a repository. Conda's packages only seem so."""
    read = metadata.distribution(distribution).read_text
    origin = json.loads(read("direct_url.json") or "{}")
    return bool(origin.keys() & {"dir_info", "vcs_info"}) and "conda" not in str(read("INSTALLER"))


_distributions = cache(metadata.packages_distributions)


def _top(module: str) -> str:
    return module.partition(".")[0]
