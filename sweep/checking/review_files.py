"""Files that a person may write in. One that has been touched is never written over."""

from collections.abc import Callable, Iterable
from itertools import count
from pathlib import Path

import pyarrow as pa

from sweep.data.formats.parquet import as_parquet
from sweep.spreadsheet import for_excel
from sweep.store.folder import Folder
from sweep.store.keys import key_of_bytes, key_of_file
from sweep.store.records import Record


class ReviewFile(Record):
    """A file that was written for a person, who may have changed it since."""

    name: str  # of the file
    key: str  # of the blank form
    written: str | None = None  # the key of its content, if it was written with answers


class ReviewFiles:
    """Writes such files into a folder. A question keeps `given` in its plan's `details`."""

    def __init__(self, folder: Folder, inputs: Iterable[Path]) -> None:
        self._folder = folder
        plans = sorted(folder.earlier_plans(), key=lambda plan: plan.started)
        files = [
            (name, ReviewFile(**x)) for p in plans for name, x in p.details["review_files"].items()
        ]
        self._earlier = dict(files)
        self._ours = {(file.name, file.written or file.key) for _, file in files}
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
        usual, content = self._folder.path / name, filled() if filled else blank
        for number in count(1):
            path = usual.with_stem(f"{usual.stem}-{number}") if number > 1 else usual
            if not path.exists() or self._is_untouched(path, key):
                self._folder.write(path, content)
                written = None if content == blank else key_of_bytes(content)
                self.given[name] = ReviewFile(name=path.name, key=key, written=written)
                return

    def keep(self, *names: str) -> None:
        """Leave these files as an earlier round wrote them."""
        self.given |= {name: self._earlier[name] for name in names}

    def give_data(self, stem: str, table: pa.Table) -> None:
        """Write the user's rows as Parquet, and as CSV for a spreadsheet."""
        self.give(f"{stem}.parquet", as_parquet(table))
        self.give(f"{stem}.csv", for_excel(table.to_pandas(integer_object_nulls=True)))

    def _is_untouched(self, path: Path, blank: str) -> bool:
        if not path.is_file() or path.resolve() in self._inputs:
            return False
        if path.suffix == ".html" and b"noisesweep</title>" in path.read_bytes():
            return True  # a page's answers are in the browser, and not in its file
        return (key := key_of_file(path)) == blank or (path.name, key) in self._ours
