"""Guessing which files and environment variables a user's code will read, from the strings in it.

The guess decides what a worker gets before the code has ever run. It is also all that we know of
what another process or a compiled library opens. A wrong guess may put a file into a saved model.
"""

import ast
import os
import re
import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any

from sweep.study.own.imports import digest, is_own_file

# These read files only in ways that `reads.py` sees. Other libraries and processes may not.
_IN_SIGHT = {"numpy", "pandas", "scipy", "sklearn", *sys.stdlib_module_names}
_OUT_OF_SIGHT = re.compile(r"subprocess|multiprocessing|ProcessPool|ctypes|os\.system|popen|n_jobs")
_MOST_FOLDERS = 200  # in which a named file is looked for
_READS_VARIABLES = re.compile(r"\b(environ|getenv)\b")
# These decide no result. A secret must not reach the store, and the others differ from job to job.
_NO_INPUT = re.compile(
    r"(?i)(.*_)?((API)?KEY(_ID)?|TOKEN|SECRET|PASS(WORD|WD)?)"
    r"|(SLURM|RAY|CUDA|OMP)_.*|TMPDIR|HOSTNAME|_"
)


def is_in_sight(imports: set[str], texts: Iterable[str]) -> bool:
    """Whether Python tells us of every file that this code opens."""
    return imports <= _IN_SIGHT and not any(map(_OUT_OF_SIGHT.search, texts))


def variables_named(words: set[str], texts: Iterable[str]) -> dict[str, str]:
    """Give a hash of each environment variable that the code may read.

    Workers do not note these as they note files, since a later run cannot check a worker's value.
    """
    names = words.intersection(os.environ) if any(map(_READS_VARIABLES.search, texts)) else ()
    return {x: digest(os.fsencode(os.environ[x])) for x in names if not _NO_INPUT.fullmatch(x)}


def words_in(value: Any) -> Iterator[str]:
    """Give each string in syntax or parameters, and its words: a command may hold a path."""
    match value:
        case str():
            yield from (x for x in (value, *re.split(r"[\s'\"=]", value)) if x.strip("/"))
        case Mapping():
            yield from words_in(list(value.values()))
        case list() | tuple():
            for each in value:
                yield from words_in(each)
        case ast.Raise() | ast.Expr(value=ast.Constant()):
            pass  # Messages and docstrings are for people.
        case ast.If() if ast.unparse(value.test) == "__name__ == '__main__'":
            yield from words_in(value.orelse)
        case ast.Constant():
            yield from words_in(value.value)
        case ast.AST():
            if isinstance(value, ast.JoinedStr):  # An f-string gives a pattern.
                parts = (x.value if isinstance(x, ast.Constant) else "*" for x in value.values)
                yield from words_in("".join(map(str, parts)))
            elif getattr(value, "attr", "") in ("parent", "parents", "dirname"):
                yield ".."
            yield from words_in(list(ast.iter_child_nodes(value)))


def files_named(words: set[str], folders: Iterable[Path]) -> set[str]:
    """Give the files that these words name from the folders, alone or joined into a path."""
    places, found = list(dict.fromkeys(folders)), set[Path]()
    # `..` leads up one step only, since any word may name some file further up.
    above = sorted({x.parent for x in places} - {*places}) if ".." in words else []
    paths = {os.path.expanduser(word) for word in words if os.sep in word}  # noqa: PTH111
    patterns = [word for word in words if re.fullmatch(r"\w[\w./-]*(\*[\w./-]+)+", word)]
    starts, places = set(places), places + above
    for place in islice(places, _MOST_FOLDERS):
        with suppress(OSError, ValueError):
            found.update(x for each in patterns for x in place.glob(each) if x.is_file())
            names = words.intersection(x.name for x in place.iterdir())
            if place in above:  # A file of that name that lies nearer is the one that is meant.
                names -= {each.name for each in found}
            for word in sorted(names | {x for x in paths if place in starts or ".." not in x}):
                with suppress(OSError, ValueError):  # Not every text can be a path.
                    if (path := Path(os.path.normpath(place / word))).is_file():
                        found.add(path)
                    elif path.is_dir() and path not in places:
                        places.append(path)
    return set(filter(is_own_file, map(os.path.normpath, found)))
