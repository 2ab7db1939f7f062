"""Finding the modules and the libraries that a user's code imports, without running it.

`reads.py` sees imports too, but only once they happen. A run needs these before that: to key the
code, to fix its text for the whole run, and to send it to workers.
"""

import ast
import hashlib
import inspect
import json
import os
import re
import site
import sys
import sysconfig
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from functools import cache
from importlib import metadata
from importlib.machinery import ModuleSpec, PathFinder
from importlib.util import decode_source, resolve_name
from pathlib import Path
from types import ModuleType

from sweep.errors import BadInput

PACKAGE = ".__init__"  # ends the name under which a package's own file is kept

_RESERVED = {"noise", "sweep", "trainables", *sys.stdlib_module_names}
_NEVER_OWN = {"__main__", "__mp_main__", "sklearn", "numpy", "scipy", "pandas", *_RESERVED}
_OURS = tuple(f"{Path(__file__).parents[3] / name}/" for name in ("noise", "sweep", "trainables"))
_LIBRARIES = (*site.getsitepackages(), site.getusersitepackages(), sysconfig.get_path("stdlib"))
_NOT_OWN = ("/proc/", "/sys/", "/dev/", *_OURS, *(each + os.sep for each in _LIBRARIES))

_distributions = cache(metadata.packages_distributions)


def own_modules(modules: Iterable[str], folder: Path) -> tuple[dict[str, str], dict[str, Path]]:
    """Follow imports from these modules through all the user's own code, but into no library.

    Gives the text of each module in `folder`, and the file of each elsewhere on Python's path.
    """
    sources, installed, waiting, seen = {}, {}, list(modules), {""}
    for module in waiting:
        if module in seen:
            continue
        seen.add(module)
        waiting.append(module.rpartition(".")[0])
        beside = _file_beside(folder, module)
        if file := beside or _installed_file(module):
            name = module + PACKAGE * (file.name == "__init__.py")
            waiting += imports_in(name, text := text_of(file))
            if beside:
                sources[name] = text
            else:
                installed[name] = file
    return sources, installed


def files_of_package(top: str) -> list[str]:
    """Give the Python files of an installed package, whose author may edit them where they are."""
    spec = None if top in _NEVER_OWN else spec_of(top, sys.path)
    folders = (spec and spec.submodule_search_locations) or ()
    return sorted(str(file) for folder in folders for file in Path(folder).rglob("*.py"))


def text_of(file: Path) -> str:
    """Give a module's source. A compiled one has none."""
    return decode_source(file.read_bytes()) if file.suffix == ".py" else ""


def imports_in(name: str, source: str) -> Iterator[str]:
    """Give each name that may be a module. In `from a import b`, those are `a` and `a.b`."""
    yield from re.findall(r"""(?:import_module|__import__)\(\s*['"](\w[\w.]*)['"]\s*[,)]""", source)
    for node in ast.walk(ast.parse(source, file_name(name))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            base = node.module or ""
            with suppress(ImportError):  # The file is in no package. Python will say so.
                base = resolve_name("." * node.level + base, name.rpartition(".")[0])
            yield from (base, *(f"{base}.{alias.name}" for alias in node.names if base))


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
    installed = spec_of(top, sys.path[1:])
    return None if installed and installed.has_location else _file_in(folder, module)


def _installed_file(module: str) -> Path | None:
    top, _, rest = module.partition(".")
    if top in _NEVER_OWN or not (spec := spec_of(top, sys.path)):
        return None
    files = [_file_in(Path(each), rest) for each in spec.submodule_search_locations or ()]
    if not rest:
        files = [Path(str(spec.origin))] * spec.has_location
    file = next(filter(None, files), None)
    # A module that was copied into site-packages by hand has no version to go by.
    is_own = file and (is_own_file(str(file)) or top not in _distributions())
    return file if is_own and not _is_library(top) else None


def _file_in(folder: Path, module: str) -> Path | None:
    stem = folder.joinpath(*module.split("."))
    return next(filter(Path.is_file, (stem / "__init__.py", stem.with_suffix(".py"))), None)


def spec_of(top: str, path: list[str]) -> ModuleSpec | None:
    """Ask Python's finders, and not `sys.modules`, which may hold another study's files."""
    specs = (x.find_spec(top, path if x is PathFinder else None) for x in sys.meta_path)
    return next(filter(None, specs), None)


def library_versions(modules: Iterable[str]) -> dict[str, str]:
    """Give the version of each package that has one of these modules, and of all that it needs."""
    tops = set(map(top_of, modules)) - _RESERVED
    waiting = [name for top in tops for name in _distributions().get(top, ())]
    found: dict[str, str] = {}
    for name in waiting:
        with suppress(metadata.PackageNotFoundError):  # It is needed on other systems alone.
            if (name := re.sub(r"[-_.]+", "-", name).lower()) not in found:
                found[name] = _version(package := metadata.distribution(name))
                needs = (x for x in package.requires or () if "extra" not in x.partition(";")[2])
                waiting += [re.split(r"[^\w.-]", each)[0] for each in needs]
    return dict(sorted(found.items()))


def _version(package: metadata.Distribution) -> str:
    """One that is not from an index can change and keep its number, so its files count too."""
    if not package.read_text("direct_url.json"):
        return package.version
    record = (package.read_text("RECORD") or "").splitlines()
    # Scripts and metadata hold this machine's paths.
    files = (x for x in record if "sha256=" in x and not re.match(r"\.\./|.*\.dist-info/", x))
    return f"{package.version}+{digest(' '.join(sorted(files)).encode())}"


@cache
def is_from_source(distribution: str) -> bool:
    """Whether it was installed from a folder or a repository. Conda's packages only seem so."""
    read = metadata.distribution(distribution).read_text
    origin = json.loads(read("direct_url.json") or "{}")
    return bool(origin.keys() & {"dir_info", "vcs_info"}) and "conda" not in str(read("INSTALLER"))


def is_own_file(path: str) -> bool:
    """Whether it belongs neither to the system, nor to a library, nor to noisesweep."""
    is_other = f"{path}/".startswith(_NOT_OWN) or "__pycache__" in path
    return not is_other or path.startswith("/dev/shm/")


def _is_library(top: str) -> bool:
    """Whether a package outside site-packages is a library, as after `pip install --target`."""
    found = (each for each in _distributions().get(top, ()) if not is_from_source(each))
    return any(metadata.distribution(each).read_text("INSTALLER") for each in found)


def own_packages(modules: Mapping[str, ModuleType]) -> set[str]:
    """Give the top-level names of those of these modules that are the user's own.

    A package with compiled code is left out, since Python cannot import it a second time.
    """
    own, others = set[str](), set(_NEVER_OWN)
    for name, module in modules.items():
        if isinstance(file := inspect.getattr_static(module, "__file__", None), str):
            (own if file.endswith(".py") and is_own_file(file) else others).add(top_of(name))
    return {top for top in own - others if not _is_library(top)}


def modules_under(tops: set[str], modules: dict[str, ModuleType]) -> dict[str, ModuleType]:
    if not modules.keys() & tops:
        return {}
    return {name: x for name, x in modules.copy().items() if top_of(name) in tops}


def file_name(module: str) -> str:
    return f"{module.replace('.', '/')}.py"


def top_of(module: str) -> str:
    return module.partition(".")[0]


def digest(data: bytes) -> str:
    """Give a short hash of these bytes."""
    return hashlib.sha256(data).hexdigest()[:24]
