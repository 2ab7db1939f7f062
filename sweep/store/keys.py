"""The hashes under which the store keeps things."""

import hashlib
import json
import re
from pathlib import Path
from typing import Any

_LENGTH = 24  # hexadecimal digits


def key_of(*parts: object) -> str:
    """Hash any values that JSON can hold."""
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:_LENGTH]


def is_key(name: str) -> bool:
    """Whether this is one of our hashes, or the longer one of a commit."""
    return bool(re.fullmatch(f"[0-9a-f]{{{_LENGTH},}}", name))


def definition(unit: Any) -> tuple[str, int, dict[str, Any]]:
    """Give what a key holds of a model or an operation: its kind, version and parameters.

    A parameter that is not set is left out. One that equals its default is spelt as that is, so
    that 1.0 and 1 give one key.
    """
    given = {name: value for name, value in vars(unit).items() if value is not None}
    defaults = {name: getattr(type(unit), name, None) for name in given}
    parameters = {name: defaults[name] if x == defaults[name] else x for name, x in given.items()}
    return unit.kind, unit.version, parameters


def key_of_bytes(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:_LENGTH]


def key_of_file(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:_LENGTH]
