"""A long fit's last epoch, kept in the store until the fit is scored."""

import io
import time
from collections.abc import Callable
from zipfile import BadZipFile, ZipFile

from sweep.store.path import StorePath

_SECONDS_WORTH_KEEPING = 30


class StoredCheckpoint:
    def __init__(self, place: StorePath) -> None:
        self._place, self._since = place, time.monotonic()

    def load(self) -> bytes | None:
        try:
            state = self._place.read_bytes()
            return None if ZipFile(io.BytesIO(state)).testzip() else state
        except (FileNotFoundError, BadZipFile):
            return None

    def offer(self, state: Callable[[], bytes]) -> None:
        if time.monotonic() - self._since >= _SECONDS_WORTH_KEEPING:
            self._place.write_bytes(state())
            self._since = time.monotonic()
