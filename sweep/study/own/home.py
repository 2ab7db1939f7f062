"""Running a user's code among its files: where they are, or in a copy that travels with the code.

Ray's `working_dir` and `py_modules` take a local folder only in `ray.init`, which the user may have
called already, and cloudpickle's `register_pickle_by_value` takes no data file and no import inside
a function. A saved model needs its files without Ray, too. So they travel in this value.
"""

import os
import shutil
import socket
import sys
import tempfile
import threading
import uuid
import weakref
from collections.abc import Callable, Iterable, Iterator
from contextlib import chdir, contextmanager, nullcontext, suppress
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from importlib.abc import MetaPathFinder
from importlib.machinery import ModuleSpec, SourceFileLoader
from importlib.util import spec_from_file_location
from itertools import islice
from pathlib import Path
from types import ModuleType
from typing import Any

from sweep.study.own.imports import (
    PACKAGE,
    file_name,
    is_from_source,
    modules_under,
    own_packages,
    top_of,
)
from sweep.study.own.reads import COPY, LARGE, Reads, Watch, files_under

# Of the files beside the study that the code is not known to read, so many travel all the same.
_NEARBY_FILES, _NEARBY_BYTES = 2000, 20 * 10**6

Files = dict[str, bytes | None]  # by whole path. One that is None is only linked to.

_one_at_a_time = threading.RLock()  # A process has one working folder and one `sys.modules`.
_local_workers: list[None] = []  # has an item during `on_this_machine`


@dataclass(frozen=True, eq=False)
class Home:
    """All that surrounds the code of one model, noise or remedy. No key holds it."""

    sources: dict[str, str]  # the text of the modules beside the study, by name
    folder: str = ""  # where they are
    working: str = ""  # where relative paths start
    installed: tuple[str, ...] = ()  # the files of the user's other modules that it imports
    imports: tuple[str, ...] = ()  # the top-level names that all those modules import
    libraries: dict[str, str] = field(default_factory=dict)  # the versions of their packages
    variables: dict[str, str] = field(default_factory=dict)  # hashes, from the environment
    named: tuple[str, ...] = ()  # files that its text or its parameters name
    is_in_sight: bool = True  # If not, those files count as read, though Python has not seen it.
    read_before: tuple[str, ...] = ()  # files that it read for the results that are stored
    changes: tuple[str, ...] | None = None  # since the stored results, if any were watched
    log: Callable[[Reads], None] | None = None  # is told whenever the code has used more
    carried: Files | None = None  # None until it leaves the process that found it
    roots: tuple[str, ...] = ()  # the folders of carried modules that are not among `sources`
    machine: str = ""
    id: str = field(default_factory=lambda: uuid.uuid4().hex)

    def __hash__(self) -> int:
        return hash(self.id)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Home) and other.id == self.id

    def __getstate__(self) -> dict[str, Any]:
        """Files are read only here, so a run that has nothing to send reads none."""
        state = {name: value for name, value in vars(self).items() if name != "_luggage"}
        return state | (self._luggage if self.carried is None and not _local_workers else {})

    @cached_property
    def _luggage(self) -> dict[str, Any]:
        nearby = map(str, islice(files_under(Path(self.folder)), _NEARBY_FILES))
        carried = _contents(nearby, _NEARBY_BYTES)
        # A library may have read a login, as in `~/.aws`. A worker has its own.
        logins = {x for x in self.read_before if _is_private(x, self.folder)} - {*self.named}
        carried |= dict.fromkeys(logins)
        carried |= _contents({*self.named, *self.read_before} - logins, 2 * LARGE)
        return {"carried": carried, "machine": _machine_of(self.folder)}

    @property
    def is_in_place(self) -> bool:
        """Whether this process sees the very folder in which the code was found."""
        return self.carried is None or self.machine == _machine_of(self.folder)

    @property
    def requirements(self) -> list[str]:
        """What pip must install for a saved model. Other versions may not read its pickle."""
        wanted = (each for each in self.libraries.items() if not is_from_source(each[0]))
        return [f"{name}=={version.partition('+')[0]}" for name, version in wanted]

    @contextmanager
    def running(self, imported: "Imported | None" = None) -> Iterator["Imported"]:
        """Let the code run. An object that it has made needs the `Imported` that was given then."""
        imported = imported or _imported(self)
        with _one_at_a_time:
            if imported in sys.meta_path:  # It is running already.
                yield imported
                return
            try:
                with imported.in_use():
                    yield imported
            finally:
                # The store hears of this before it gets the results that depend on it.
                if self.log and (reads := imported.watch.reads()) != imported.logged:
                    self.log(reads)
                    imported.logged = reads


class SourceLoader(SourceFileLoader):
    """Imports a file as it was when the run began, so that an edit changes nothing in the run."""

    def __init__(self, name: str, path: str, source: str) -> None:
        super().__init__(name, path)
        self._source = source

    def get_source(self, fullname: str) -> str:
        return self._source

    def get_code(self, fullname: str) -> Any:
        return self.source_to_code(self._source, self.path)


class Imported(MetaPathFinder):
    """One import of the user's modules, which the rest of the process never sees."""

    def __init__(self, home: Home) -> None:
        self.home, self._copy = home, ""
        if home.carried and not home.is_in_place:
            self._copy = tempfile.mkdtemp(prefix=COPY)
            weakref.finalize(self, shutil.rmtree, self._copy, ignore_errors=True)
            _unpack(home.carried, self._copy, home.working)
        self._paths = {name: f"{home.folder}/{file_name(name)}" for name in home.sources}
        self.watch = Watch(
            self._copy,
            known=[*home.imports, *self._paths.values()],
            suspected=() if home.is_in_sight else home.named,
            is_mixed=lambda folder: home.is_in_sight or folder in (home.folder, home.working),
        )
        self.logged: Reads | None = None
        self._modules: dict[str, ModuleType] = {}
        self._path: list[str] = []  # its `sys.path`, to which the code may add
        # Modules that this process has already are imported again, since their files may be newer.
        files = [*home.installed, *home.read_before, *(home.carried or ())]
        stems = {Path(part).stem for file in files for part in Path(file).parts}
        with suppress(OSError):
            stems |= {each.stem for each in Path(home.folder or os.devnull).iterdir()}
        self._tops = set(map(top_of, home.sources))
        self._tops |= own_packages(modules_under(stems, sys.modules))

    @contextmanager
    def in_use(self) -> Iterator[None]:
        home, copy = self.home, self._copy
        others, path = modules_under(self._tops, sys.modules), sys.path
        for name in others:
            del sys.modules[name]
        sys.modules.update(self._modules)
        before = set(sys.modules)
        sys.meta_path.insert(0, self)
        has_folder = copy or (home.folder and home.is_in_place)
        if has_folder:  # It comes last, so that a file of the user's cannot hide a library.
            first = [copy + each for each in home.roots]
            self._path = self._path or [*first, *map(os.path.abspath, path), copy + home.folder]
            sys.path = self._path
        try:
            with chdir(copy + home.working) if has_folder else nullcontext(), self.watch.watching():
                yield
        finally:
            if added := set(map(top_of, sys.modules.keys() - before)) - self._tops:
                added -= set(map(top_of, before))
                self._tops |= own_packages(modules_under(added, sys.modules))
            if sys.modules.keys() != before:  # Searching them takes a served model too long.
                self._modules = modules_under(self._tops, sys.modules)
            for name in self._modules:
                del sys.modules[name]
            sys.modules.update(others)
            sys.meta_path.remove(self)
            sys.path = path

    def for_saving(self, home: Home) -> tuple[dict[str, Any], Files]:
        """Give the fields of a saved model's home, and the files that the code has used."""
        roots = set(home.roots)
        for name in self._tops - set(map(top_of, home.sources)):
            if file := getattr(self._modules.get(name), "__file__", None):
                roots.add(str(Path(file.removeprefix(self._copy)).parents[Path(file).stem != name]))
        used = {name for name, _ in self.watch.reads().inputs} | {*home.read_before}
        used |= {file for file in home.installed if file.startswith(tuple(roots))}
        files: Files = {}
        for name in sorted(used):
            if Path(name).is_absolute() and Path(place := self.watch.path_of(name)).is_file():
                is_private = _is_private(name, home.folder)
                files[name] = None if is_private else _contents([place], LARGE).get(place)
        return {"folder": home.folder, "working": home.working, "roots": sorted(roots)}, files

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        for key in self._paths.keys() & {name, name + PACKAGE}:
            loader = SourceLoader(name, self._copy + self._paths[key], self.home.sources[key])
            return spec_from_file_location(name, loader.path, loader=loader)
        if not any(each.startswith(f"{name}.") for each in self._paths):
            return None
        spec = ModuleSpec(name, None)  # a folder without __init__.py
        inside = f"{self._copy}{self.home.folder}/{name.replace('.', '/')}"
        spec.submodule_search_locations = [inside]
        return spec


_imported = lru_cache(maxsize=8)(Imported)


@contextmanager
def on_this_machine() -> Iterator[None]:
    """Send no files with own code during a `with`, since all workers can see them."""
    _local_workers.append(None)
    try:
        yield
    finally:
        _local_workers.pop()


def _machine_of(folder: str) -> str:
    """Another machine may have a folder of that name, with other files in it."""
    with suppress(OSError):
        status = Path(folder).stat()
        return f"{socket.gethostname()} {status.st_dev} {status.st_ino}"
    return "none"


def _contents(names: Iterable[str], room: int) -> Files:
    """Read the smallest files first, for as long as there is room."""
    sizes = {}
    for name in names:
        with suppress(OSError):
            if Path(name).is_file() and os.access(name, os.R_OK):
                sizes[name] = Path(name).stat().st_size
    files: Files = dict.fromkeys(sizes)
    for name in sorted(sizes, key=sizes.__getitem__):
        if sizes[name] <= LARGE and (room := room - sizes[name]) >= 0:
            with suppress(OSError):
                files[name] = Path(name).read_bytes()
    return files


def _unpack(files: Files, copy: str, working: str) -> None:
    Path(copy + working).mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        file = Path(copy + os.path.normpath(f"/{name.lstrip('/')}"))
        file.parent.mkdir(parents=True, exist_ok=True)
        file.symlink_to(name) if content is None else file.write_bytes(content)


def _is_private(file: str, folder: str) -> bool:
    """Whether it lies where passwords and tokens are kept: it is hidden, or the system's."""
    parts = Path(os.path.relpath(file, folder or "/")).parts
    is_the_systems = parts[0] == ".." and file.startswith(("/etc/", "/run/secrets/", "/var/run/"))
    return is_the_systems or any(each.startswith(".") and each != ".." for each in parts)
