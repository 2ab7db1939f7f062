"""The running noisesweep as a wheel. A saved model holds it, and so needs no index that has it."""

import hashlib
import io
from base64 import urlsafe_b64encode
from functools import cache
from importlib.metadata import distribution
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

_PACKAGES = ("noise", "trainables", "sweep")
_COPIED_FIELDS = ("Name", "Version", "Requires-Python", "License-Expression", "Provides-Extra")
_WHEEL = "Wheel-Version: 1.0\nGenerator: noisesweep\nRoot-Is-Purelib: true\nTag: py3-none-any\n"


@cache
def own_wheel() -> tuple[str, bytes]:
    """Give the wheel's file name and its bytes, which are the same for the same code."""
    installed, root = distribution("noisesweep"), Path(__file__).parents[2]
    name = f"noisesweep-{installed.version}"
    paths = sorted(path for package in _PACKAGES for path in (root / package).rglob("*"))
    files = {
        path.relative_to(root).as_posix(): path.read_bytes()
        for path in paths
        if path.is_file() and "__pycache__" not in path.parts
    }
    fields = [("Metadata-Version", "2.4")]
    fields += [(f, value) for f in _COPIED_FIELDS for value in installed.metadata.get_all(f, [])]
    fields += [("Requires-Dist", each) for each in installed.requires or ()]
    about = {
        "METADATA": "".join(f"{field}: {value}\n" for field, value in fields),
        "WHEEL": _WHEEL,
        "entry_points.txt": installed.read_text("entry_points.txt") or "",
    }
    files |= {f"{name}.dist-info/{file}": text.encode() for file, text in about.items()}
    record = f"{name}.dist-info/RECORD"
    lines = [f"{file},sha256={_digest(data)},{len(data)}\n" for file, data in files.items()]
    files[record] = "".join([*lines, f"{record},,\n"]).encode()

    with ZipFile(buffer := io.BytesIO(), "w") as wheel:
        for file, data in files.items():
            wheel.writestr(ZipInfo(file), data, ZIP_DEFLATED)  # a bare ZipInfo has a fixed date
    return f"{name}-py3-none-any.whl", buffer.getvalue()


def _digest(data: bytes) -> str:
    return urlsafe_b64encode(hashlib.sha256(data).digest()).decode().rstrip("=")
