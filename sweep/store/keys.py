"""The hashes under which the store keeps things."""

import hashlib
import json
from pathlib import Path
from typing import Any

_LENGTH = 24  # hexadecimal digits


def key_of(*parts: object) -> str:
    """Hash any values that JSON can hold."""
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:_LENGTH]


def definition(unit: Any) -> tuple[str, int, dict[str, Any]]:
    """Give what a key holds of a model or an operation: its kind, version and parameters.

    None is left out, so a parameter that is added later, and is None by default, changes no key.
    """
    return unit.kind, unit.version, {name: v for name, v in vars(unit).items() if v is not None}


def key_of_bytes(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:_LENGTH]


def key_of_file(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:_LENGTH]
