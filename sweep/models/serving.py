"""The files beside a saved model's data, by which MLflow serves it and pip installs its code."""

import hashlib
import io
import json
import platform
from base64 import urlsafe_b64encode
from functools import cache
from importlib.metadata import distribution
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

import yaml

from sweep.store.keys import key_of_bytes

# The parameters of `predict`. One asks for scores as well, and one holds back unsure labels.
SCORES, PRECISION = "scores", "precision"

_EXAMPLE = ["The parcel is a week late.", "Please send the invoice again."]  # never a user's text
_IN_DOCKER = "/opt/ml/model"
_PACKAGES = ("noise", "trainables", "sweep")
_COPIED_FIELDS = ("Name", "Requires-Python", "License-Expression", "Provides-Extra")
_WHEEL = "Wheel-Version: 1.0\nGenerator: noisesweep\nRoot-Is-Purelib: true\nTag: py3-none-any\n"


def serving_files(extras: list[str], requirements: list[str]) -> dict[str, bytes]:
    """Give the files by their paths in the model's folder. `extras` are those of noisesweep."""
    release, name, code = _own_wheel()
    # MLflow reuses an environment whose requirements read the same, so the folder has a hash.
    wheels = f"wheels/{key_of_bytes(code)[:12]}"
    # pip looks for a wheel's path from where it runs, which in a Docker build is not this folder.
    # It looks for --find-links from the file that names it.
    package = f"noisesweep[{','.join(extras)}]" if extras else "noisesweep"
    needs = [f"--find-links {wheels}", f"{package}=={release}", *requirements]
    for_conda = [f"--find-links {_IN_DOCKER}/{wheels}", *needs]  # whose file a Docker build moves
    python = platform.python_version()
    model = {
        "flavors": {
            "python_function": {
                "loader_module": "sweep.saved.model",
                "data": "data",
                "python_version": python,
                "env": {"virtualenv": "python_env.yaml", "conda": "conda.yaml"},
            }
        },
        # The inputs have no schema, since MLflow would refuse all but one of the forms we take.
        # Unity Catalog requires one for the outputs.
        "signature": {
            "inputs": None,
            "outputs": json.dumps([{"type": "string", "required": True}]),
            "params": json.dumps(
                [
                    {"name": SCORES, "type": "boolean", "default": False, "shape": None},
                    {"name": PRECISION, "type": "double", "default": 0.0, "shape": None},
                ]
            ),
        },
        "saved_input_example_info": {
            "artifact_path": "input_example.json",
            "serving_input_path": "serving_input_example.json",
            "type": "json_object",
        },
    }
    texts = {
        "requirements.txt": "".join(f"{each}\n" for each in needs),
        "python_env.yaml": yaml.safe_dump(
            {"python": python, "dependencies": ["-r requirements.txt"]}
        ),
        "conda.yaml": yaml.safe_dump(
            {"dependencies": [f"python={python}", "pip", {"pip": for_conda}]}
        ),
        "input_example.json": json.dumps(_EXAMPLE),
        "serving_input_example.json": json.dumps({"inputs": _EXAMPLE}),
        "MLmodel": yaml.safe_dump(model),
    }
    return {f"{wheels}/{name}": code} | {name: text.encode() for name, text in texts.items()}


@cache
def _own_wheel() -> tuple[str, str, bytes]:
    """The running noisesweep as a wheel, so that a saved model needs no index that has it.

    Gives its release, its file's name and its bytes, which are the same for the same code.
    """
    installed, root = distribution("noisesweep"), Path(__file__).parents[2]
    # A local version meets "==RELEASE" and is higher, so pip prefers it to any wheel on an index.
    release = installed.version.partition("+")[0]
    name = f"noisesweep-{release}+saved"
    paths = sorted(path for package in _PACKAGES for path in (root / package).rglob("*"))
    files = {
        path.relative_to(root).as_posix(): path.read_bytes()
        for path in paths
        if path.is_file() and "__pycache__" not in path.parts
    }
    fields = [("Metadata-Version", "2.4"), ("Version", f"{release}+saved")]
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
    return release, f"{name}-py3-none-any.whl", buffer.getvalue()


def _digest(data: bytes) -> str:
    return urlsafe_b64encode(hashlib.sha256(data).digest()).decode().rstrip("=")
