"""The built-in corpus: docstrings of installed dependencies, labelled by their subpackage."""

import ast
import warnings
from functools import cache
from importlib.util import find_spec
from pathlib import Path

import pyarrow as pa

from sweep.store.keys import key_of, key_of_file

SUBPACKAGES = (
    "matplotlib.backends",
    "mlflow.store",
    "numpy.ma",
    "numpy.polynomial",
    "pandas.io",
    "ray.autoscaler",
    "ray.tune",
    "scipy.optimize",
    "scipy.signal",
    "scipy.sparse",
    "scipy.stats",
    "sklearn.utils",
    "torch.nn",
    "torch.onnx",
)
_FEWEST_WORDS = 12
_DOCUMENTED = (ast.Module, ast.ClassDef, ast.FunctionDef, ast.AsyncFunctionDef)


def fingerprint() -> str:
    """Give a key that changes whenever one of the source files does."""
    return key_of([(name, [key_of_file(file) for file in _files(name)]) for name in SUBPACKAGES])


@cache
def docstrings() -> pa.Table:
    """Give the corpus as a table of `text` and `label`, with no text twice."""
    labels: dict[str, str] = {}
    for name in SUBPACKAGES:
        for file in _files(name):
            with warnings.catch_warnings(action="ignore"):
                _collect(ast.parse(file.read_bytes()), name, labels)
    return pa.table({"text": list(labels), "label": list(labels.values())})


def _collect(node: ast.AST, label: str, labels: dict[str, str]) -> None:
    if isinstance(node, _DOCUMENTED):
        text = ast.get_docstring(node) or ""
        if len(text.split()) >= _FEWEST_WORDS:
            labels.setdefault(text, label)
        for child in node.body:
            _collect(child, label, labels)


def _files(subpackage: str) -> list[Path]:
    package, name = subpackage.split(".")
    spec = find_spec(package)  # which finds the package without importing it
    assert spec and spec.origin, f"{package} is a dependency"
    folder = Path(spec.origin).with_name(name)
    return sorted(
        file for file in folder.rglob("*.py") if "tests" not in file.relative_to(folder).parts
    )
