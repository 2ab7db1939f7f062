"""Noting which files and packages a user's code uses while it runs.

A path can be computed, so the code's text does not tell. Python reports each `open`, listing and
SQLite connection to an audit hook. A few functions that it does not report are wrapped, for as long
as the user's code runs.
"""

import builtins
import importlib.util
import io
import os
import pkgutil
import re
import sqlite3
import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from types import FrameType, ModuleType
from typing import Any, NamedTuple
from urllib.parse import unquote, urlsplit

from sweep.study.own.imports import digest, imports_in, is_own_file, library_versions, text_of

COPY = "noisesweep-own-"  # begins the name of a folder that holds files under their whole paths
LARGE = 100 * 10**6  # A larger file is known by its size and date, and is never copied.
MISSING, FOLDER = "missing", "folder"

_NOT_THE_USERS = (".noisesweep.json", "store.json", "pyvenv.cfg", "conda-meta")


class Reads(NamedTuple):
    """The state of all that the code used. A name is a path, `FOLDER/*.suffix` or a package."""

    opened: dict[str, str]
    hinted: dict[str, str]  # looked at or named, so that compiled code may have read it
    written: frozenset[str]  # such as a log, which is no input although it may be hinted at

    @property
    def inputs(self) -> list[tuple[str, str]]:
        hinted = (each for each in self.hinted.items() if each[0] not in self.written)
        return [*hinted, *self.opened.items()]


def state_of(name: str) -> str:
    """Give a short text that changes whenever the file, listing or package does."""
    path = Path(name)
    if not path.is_absolute():
        return " ".join(map("==".join, library_versions([name]).items())) or MISSING
    try:
        if path.name.startswith("*"):
            listed = (each for each in files_under(path.parent) if each.match(path.name))
            return digest(ascii([str(each.relative_to(path.parent)) for each in listed]).encode())
        if not path.is_file():
            return FOLDER if path.is_dir() else MISSING
        journal = Path(f"{name}-wal")  # where SQLite keeps the latest changes
        files = [path, journal] if journal.is_file() and journal.stat().st_size else [path]
        return "+".join(map(_state_of_file, files))
    except OSError:
        return MISSING


def _state_of_file(path: Path) -> str:
    status = path.stat()
    is_large = status.st_size > LARGE
    return f"{status.st_size} {status.st_mtime_ns}" if is_large else digest(path.read_bytes())


def files_under(top: Path) -> Iterator[Path]:
    """Give the nearest first. Hidden files, environments and our own results are left out."""
    folders = [top]
    for folder in folders:
        with suppress(OSError):
            names = sorted(x.name for x in folder.iterdir() if x.name[0] != ".")
            if folder != top and any((folder / each).exists() for each in _NOT_THE_USERS):
                continue
            for path in (folder / name for name in names if name != "__pycache__"):
                if path.is_file():
                    yield path
                elif not folder.resolve().is_relative_to(path.resolve()):  # a link may lead back
                    folders.append(path)


class Watch:
    """What one user's code has used in this process. Paths in a `copy` count as their originals.

    The key covers what is `known`. The `suspected` files count as read from the start. In a folder
    that `is_mixed`, code that lists it is taken to want only the files that it goes on to open.
    """

    def __init__(
        self,
        copy: str,
        known: Iterable[str],
        suspected: Iterable[str],
        is_mixed: Callable[[str], bool],
    ) -> None:
        self._copy, self._known, self._is_mixed = copy, set(known), is_mixed
        self._opened: dict[str, str] = {}
        self._hinted = {name: self._state(name) for name in suspected}
        self._written: set[str] = set()
        self._listed: set[str] = set()
        self._temporary: tuple[str, ...] = ()
        self._bystanders = set(threading.enumerate()) - {threading.current_thread()}

    @contextmanager
    def watching(self) -> Iterator[None]:
        _install_hook()
        self._bystanders.discard(threading.current_thread())
        wrappers = (*_WATCHING, *_REDIRECTING) if self._copy else _WATCHING
        before = [(each, getattr(each.module, each.name)) for each in wrappers]
        for each in wrappers:
            setattr(each.module, each.name, each)
        _watches.append(self)
        try:
            yield
        finally:
            _watches.remove(self)
            for each, function in before:
                setattr(each.module, each.name, function)

    def reads(self) -> Reads:
        with _unwatched():
            # A file that the code both writes and reads counts as the code has left it.
            opened = self._opened | {x: self._state(x) for x in self._written & {*self._opened}}
            folders = tuple(each + os.sep for each in self._listed)
            for folder in self._listed - self._written:
                if not folder.startswith(folders):
                    inside = (name for name in opened if name.startswith(folder + os.sep))
                    for suffix in {Path(name).suffix for name in inside} or {""}:
                        self._note(self._opened, listing := f"{folder}/*{suffix}")
                        opened[listing] = self._opened[listing]
        return Reads(opened, dict(self._hinted), frozenset(self._written))

    def see(self, how: str, given: str, caller: FrameType | None = None) -> None:
        """Note a package that is imported, or a path that is used in the way that `how` names."""
        if threading.current_thread() in self._bystanders:
            return
        if how == "import":
            if (top := given.partition(".")[0]) not in self._known and library_versions([top]):
                self._note(self._opened, top)
            return
        is_module = how == "read" and given.endswith((".py", ".pyc", ".so"))
        if is_module and "__pycache__" in given:
            given = importlib.util.source_from_cache(given)
        name = _original(given)
        if not is_own_file(name) or name in self._known or name.startswith(self._temporary):
            return
        if not is_module and _is_importing(caller):
            return  # What a library reads as it starts is covered by its version.
        if how == "temporary":
            self._temporary += (name,)
        elif how in ("write", "list"):
            (self._written if how == "write" else self._listed).add(name)
        elif how == "hint":
            if not (_parent(name) in self._listed and self._is_mixed(_parent(name))):
                self._note(self._hinted, name)
        elif how == "arrow" and (folder := Path(self.path_of(name))).is_dir():
            self._listed.add(name)
            for file in files_under(folder):
                self.see("read", str(file))
        elif self._note(self._opened, name) and name.endswith(".py"):
            for module in imports_in("module", text_of(Path(self.path_of(name)))):
                self.see("import", module)

    def path_of(self, name: str) -> str:
        """Give the place where this process finds the file that had this path at home."""
        copied = Path(self._copy + name)
        is_copied = copied.is_file() or (copied.is_dir() and not Path(name).exists())
        return str(copied) if is_copied else name

    def _note(self, states: dict[str, str], name: str) -> bool:
        if is_new := name not in states:
            states[name] = self._state(name)
        return is_new

    def _state(self, name: str) -> str:
        if Path(name).name.startswith("*") and Path(self._copy + _parent(name)).is_dir():
            return state_of(self._copy + name)
        return state_of(self.path_of(name) if Path(name).is_absolute() else name)


_watches: list[Watch] = []
_thread = threading.local()


@contextmanager
def _unwatched() -> Iterator[None]:
    """Our own look at a file is no read of the user's code."""
    _thread.is_busy = True
    try:
        yield
    finally:
        _thread.is_busy = False


def _is_watching() -> bool:
    return bool(_watches) and not getattr(_thread, "is_busy", False)


def _tell(how: str, given: Any, caller: FrameType) -> None:
    if isinstance(given, str | bytes | os.PathLike):
        with _unwatched(), suppress(OSError, ValueError, SyntaxError):  # The code will say so.
            for watch in _watches:
                watch.see(how, os.fsdecode(given), caller)


@cache
def _install_hook() -> None:
    sys.addaudithook(_audit)  # Python cannot remove one, so it stays, and does nothing.


def _audit(event: str, given: tuple[Any, ...]) -> None:
    if event not in _EVENTS or not _is_watching():
        return
    how, path, caller = _EVENTS[event], given[0], sys._getframe(1)
    if event == "open" and given[2] & (os.O_WRONLY | os.O_TRUNC | os.O_EXCL):
        how = "write"
    elif event == "os.mkdir" and os.access(path, os.F_OK):
        return  # It only makes sure that the folder is there.
    elif event == "os.rename":
        path = given[1]
    elif event == "sqlite3.connect" and str(path).startswith("file:"):
        path = unquote(urlsplit(str(path)).path)
    elif event == "import" and given[1]:
        how, path = "read", given[1]  # a compiled module
    elif event == "import" and not _is_own(caller):
        return
    _tell(how, "." if path is None else path, caller)


_EVENTS = {
    **dict.fromkeys(("open", "sqlite3.connect"), "read"),
    **dict.fromkeys(("os.listdir", "os.scandir"), "list"),
    **dict.fromkeys(("os.mkdir", "os.rename"), "write"),
    "tempfile.mkdtemp": "temporary",
    "import": "import",
}


class _Wrapper:
    """Stands in for a function that takes a path. It notes that, and leads it into the copy."""

    def __init__(self, module: ModuleType, name: str, how: str = "") -> None:
        self.module, self.name, self._how = module, name, how
        self.__wrapped__: Callable[..., Any] = getattr(module, name)
        self.__name__ = name

    def __call__(self, *given: Any, **named: Any) -> Any:
        if not given or not _is_watching() or not isinstance(given[0], str | os.PathLike):
            return self.__wrapped__(*given, **named)
        (path, *rest), caller = given, sys._getframe(1)
        if self._how == "import":
            if _is_own(caller):
                _tell("import", path, caller)
        elif self._how != "arrow" or caller.f_globals.get("__name__") == "pyarrow.util":
            if self._how == "arrow":
                path = self.__wrapped__(path)
            # A look at a script, as in `Path(__file__).resolve()`, does not make it an input.
            if self._how and not (str(path).endswith(".py") and os.access(path, os.F_OK)):
                _tell(self._how, path, caller)
            mode = named.get("mode", rest[0] if rest else "")
            if (watch := _watches[-1])._copy and not {*str(mode)} & {*"wax"}:
                with _unwatched():
                    found = watch.path_of(name := _original(os.fsdecode(path)))
                    path = path if found == name or Path(found) == Path(path).absolute() else found
        return self.__wrapped__(path, *rest, **named)

    def __reduce__(self) -> tuple[Any, ...]:
        return pkgutil.resolve_name, (f"{self.module.__name__}:{self.name}",)


_WATCHING = (
    _Wrapper(os, "stat", "hint"),
    _Wrapper(os.path, "expanduser", "arrow"),  # Arrow reads in C++, after it has called this.
    _Wrapper(importlib, "import_module", "import"),
)
_REDIRECTING = (
    *(_Wrapper(module, "open") for module in (builtins, io)),
    *(_Wrapper(os, name) for name in ("listdir", "scandir")),
    _Wrapper(sqlite3, "connect"),
)
os.supports_follow_symlinks.add(_WATCHING[0])  # `shutil` looks `os.stat` up in here


def _original(path: str) -> str:
    """Give the whole path that a file had at home. A pickle may hold that of an earlier copy."""
    return re.sub(f"^.*/{COPY}[^/]+(?=/)", "", os.path.abspath(path))  # noqa: PTH100


def _parent(name: str) -> str:
    return str(Path(name).parent)


def _is_own(frame: FrameType) -> bool:
    file = frame.f_code.co_filename
    return not file.startswith("<frozen") and is_own_file(file)


def _is_importing(frame: FrameType | None) -> bool:
    """Whether Python's import system is nearer on the stack than the user's code."""
    while frame and not _is_own(frame):
        if re.search(r"<frozen importlib|importlib.metadata", frame.f_code.co_filename):
            return True
        frame = frame.f_back
    return False
