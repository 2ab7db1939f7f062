"""Finding the modules, libraries and files that a user's code names, without running it."""

import ast
import inspect
import json
import os
import re
import site
import sys
import sysconfig
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from functools import cache, partial
from importlib import metadata
from importlib.machinery import ModuleSpec, PathFinder
from importlib.util import decode_source, resolve_name
from itertools import islice
from pathlib import Path
from types import ModuleType

from sweep.errors import BadInput

PACKAGE = ".__init__"  # ends the name under which a package's own file is kept

_RESERVED = {"noise", "sweep", "trainables", *sys.stdlib_module_names}
_NEVER_FOLLOWED = {"sklearn", "numpy", "scipy", "pandas", *_RESERVED}
_OURS = tuple(f"{Path(__file__).parents[3] / name}/" for name in ("noise", "sweep", "trainables"))
_MOST_FOLDERS = 200  # in which a named file is looked for


def sources_beside(module: str, folder: Path, source: str | None = None) -> dict[str, str]:
    """Give the text of this module and of all that it imports from `folder`, by module name.

    A module that has no file is given as its `source`.
    """
    files = _follow(
        imports_in(module, source) if source else [module], partial(_file_beside, folder)
    )
    sources = {name: decode_source(file.read_bytes()) for name, file in files.items()}
    if source:
        return sources | {module: source}
    return sources if sources.keys() & {module, module + PACKAGE} else {}


def installed_files(module: str, sources: dict[str, str]) -> dict[str, Path]:
    """Give the installed files that count as the user's code, by module name.

    They are those that the module imports, directly or not, from its own package and from any other
    that is not a library. `sources` holds the files that were found beside the study.
    """
    beside, own = set(map(top_of, sources)), top_of(module)

    def file_of(name: str) -> Path | None:
        top = top_of(name)
        spec = None if top in beside or top in _NEVER_FOLLOWED else _spec(top, sys.path)
        if not spec:
            return None
        places = [Path(each) for each in spec.submodule_search_locations or ()]
        if not places and not spec.has_location:
            return None
        if top != own and is_library(top, places[0] if places else Path(str(spec.origin))):
            return None
        if name == top:
            return Path(str(spec.origin)) if spec.has_location else None
        return next(filter(None, (_file_in(x, name.partition(".")[2]) for x in places)), None)

    imported = (each for name, text in sources.items() for each in imports_in(name, text))
    return _follow([module, *imported], file_of)


def library_versions(modules: Iterable[str]) -> dict[str, str]:
    """Give the version of each package that has one of these modules, and of all that it needs."""
    tops = set(map(top_of, modules)) - _RESERVED
    waiting = [name for top in tops for name in _distributions().get(top, ())]
    found: dict[str, str] = {}
    for name in waiting:
        with suppress(metadata.PackageNotFoundError):  # It is needed on other systems alone.
            if (name := re.sub(r"[-_.]+", "-", name).lower()) not in found:
                found[name] = (package := metadata.distribution(name)).version
                needs = (
                    each for each in package.requires or () if "extra" not in each.partition(";")[2]
                )
                waiting += [re.split(r"[^\w.-]", each)[0] for each in needs]
    return dict(sorted(found.items()))


def version_of(top: str) -> str:
    """Give all the versions that a module depends on, or nothing if no package has it."""
    return " ".join(f"{name}=={x}" for name, x in library_versions([top]).items())


def files_named(words: set[str], folders: Iterable[Path]) -> list[str]:
    """Give the files that these words name from the folders, alone or joined into a path."""
    paths = {os.path.expanduser(word) for word in words if os.sep in word or word == ".."}  # noqa: PTH111
    patterns = [word for word in words if re.fullmatch(r"\w[\w./-]*(\*[\w./-]+)+", word)]
    places, found = list(dict.fromkeys(folders)), set[str]()
    for place in islice(places, _MOST_FOLDERS):
        with suppress(OSError, ValueError):
            found.update(str(x) for each in patterns for x in place.glob(each) if x.is_file())
            for word in sorted(paths | words.intersection(x.name for x in place.iterdir())):
                with suppress(OSError, ValueError):  # Not every text can be a path.
                    if (path := Path(os.path.normpath(place / word))).is_file():
                        found.add(str(path))
                    elif path.is_dir() and path not in places:
                        places.append(path)
    return sorted(filter(is_own_file, map(os.path.normpath, found)))


def is_own_file(path: str) -> bool:
    """Whether it belongs neither to the system, nor to a library, nor to noisesweep."""
    if path.startswith(("/proc/", "/sys/", "/dev/", *_OURS)) or "__pycache__" in path:
        return path.startswith("/dev/shm/")
    return not f"{path}/".startswith(_library_folders())


def own_packages(modules: Mapping[str, ModuleType]) -> set[str]:
    """Give the top-level names of those of these modules that are the user's own.

    A package with compiled code is left out, since Python cannot import it a second time.
    """
    own, others = set[str](), {"__main__", "__mp_main__", *_NEVER_FOLLOWED}
    for name, module in modules.items():
        if isinstance(file := inspect.getattr_static(module, "__file__", None), str):
            (own if file.endswith(".py") and is_own_file(file) else others).add(top_of(name))
    return {top for top in own - others if not _is_from_an_index(top)}


def modules_under(tops: set[str], modules: dict[str, ModuleType]) -> dict[str, ModuleType]:
    if not modules.keys() & tops:
        return {}
    return {name: x for name, x in modules.copy().items() if top_of(name) in tops}


def file_name(module: str) -> str:
    return f"{module.replace('.', '/')}.py"


def _is_from_an_index(top: str) -> bool:
    """Whether a package outside site-packages is a library, as after `pip install --target`."""
    found = (each for each in _distributions().get(top, ()) if not is_from_source(each))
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
                waiting += list(imports_in(name, file.read_bytes()))[::-1]
    return found


def imports_in(name: str, source: str | bytes) -> Iterator[str]:
    """Give each name that may be a module. In `from a import b`, those are `a` and `a.b`."""
    for node in ast.walk(ast.parse(source, file_name(name))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.Call) and _imports_by_name(node):
            yield ast.literal_eval(node.args[0])
        elif isinstance(node, ast.ImportFrom):
            base = node.module or ""
            with suppress(ImportError):  # The file is in no package. Python will say so.
                base = resolve_name("." * node.level + base, name.rpartition(".")[0])
            yield from (base, *(f"{base}.{alias.name}" for alias in node.names if base))


def _imports_by_name(call: ast.Call) -> bool:
    name = getattr(call.func, "id", None) or getattr(call.func, "attr", None)
    is_import = name in ("import_module", "__import__") and call.args
    return bool(is_import and re.fullmatch(r"'\w[\w.]*'", ast.unparse(call.args[0])))


def _file_beside(folder: Path, module: str) -> Path | None:
    top = top_of(module)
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


def is_library(top: str, place: Path) -> bool:
    """Whether a package manager put it into site-packages, from an index or from a wheel."""
    if not any(place.is_relative_to(folder) for folder in _library_folders()):
        return False
    return not all(map(is_from_source, _distributions().get(top, ())))


@cache
def _library_folders() -> tuple[str, ...]:
    folders = (*site.getsitepackages(), site.getusersitepackages(), sysconfig.get_path("stdlib"))
    return tuple(folder + os.sep for folder in folders)


@cache
def is_from_source(distribution: str) -> bool:
    """Whether it was installed from a folder or a repository. Conda's packages only seem so."""
    read = metadata.distribution(distribution).read_text
    origin = json.loads(read("direct_url.json") or "{}")
    return bool(origin.keys() & {"dir_info", "vcs_info"}) and "conda" not in str(read("INSTALLER"))


_distributions = cache(metadata.packages_distributions)


def top_of(module: str) -> str:
    return module.partition(".")[0]
