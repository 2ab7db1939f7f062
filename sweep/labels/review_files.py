"""Files that a person may write in. One that has been touched is never written over."""

from collections.abc import Callable, Iterable, Mapping
from itertools import count
from pathlib import Path

from sweep.output.folder import Folder
from sweep.store.audits import ReviewFile
from sweep.store.keys import key_of_bytes, key_of_file


class ReviewFiles:
    """Writes such files into a folder. `earlier` is the record of those that it wrote before."""

    def __init__(
        self, folder: Folder, earlier: Mapping[str, ReviewFile], inputs: Iterable[Path]
    ) -> None:
        self._folder, self._earlier = folder, earlier
        self._inputs = {path.resolve() for path in inputs}
        self.given: dict[str, ReviewFile] = {}

    def earlier(self, name: str) -> Path | None:
        """Find the file that was last written for `name`, if it still exists."""
        path = name in self._earlier and self._folder.path / self._earlier[name].name
        return path if path and path.is_file() else None

    def give(self, name: str, blank: bytes, filled: Callable[[], bytes] | None = None) -> None:
        """Write a file, unless the same `blank` form was written before and is still there.

        If a person has changed the file of that name, the new one is name-2, name-3 and so on.
        `filled` makes the form with the answers so far, and is written in place of `blank`.
        """
        key, old = key_of_bytes(blank), self._earlier.get(name)
        if old and old.key == key and self.earlier(name):
            self.given[name] = old
            return
        usual = self._folder.path / name
        for number in count(1):
            path = usual.with_stem(f"{usual.stem}-{number}") if number > 1 else usual
            if not path.exists() or self._is_untouched(path, {key, old.key if old else key}):
                self._folder.write(path, filled() if filled else blank)
                self.given[name] = ReviewFile(name=path.name, key=key)
                return

    def _is_untouched(self, path: Path, blanks: set[str]) -> bool:
        return path.is_file() and path.resolve() not in self._inputs and key_of_file(path) in blanks
