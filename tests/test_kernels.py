"""Our kernels' cache, and what we use of Numba beyond its public interface."""

import inspect
import os
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import numba
import numpy as np
import pytest
from numba.core import cgutils, errors
from numba.core.cpu import CPUContext

ROOT = Path(__file__).parents[1]
KERNEL = """
from noise.kernels import njit
{imports}
@njit(cache=True)
def {name}(): return {value}
"""
# Forgetting the modules is as good as a new process, and saves importing Numba each time.
PROGRAM = """
import pathlib, sys
def call():
    for name in [x for x in sys.modules if x.startswith("noise")]:
        del sys.modules[name]
    from noise.outer import outer
    print(outer(), len(outer.stats.cache_hits))
call()
for name, old, new in [("unused", "1", "22"), ("constants", "1", "20"), ("inner", "+ 1", "+ 300")]:
    file = pathlib.Path(f"noise/{name}.py")
    file.write_text(file.read_text().replace(old, new))
    call()
"""


def test_a_kernel_is_compiled_again_after_an_edit_to_what_it_imports_and_to_nothing_else(tmp_path):
    (package := tmp_path / "noise").mkdir()
    shutil.copy(ROOT / "noise/kernels.py", package)
    files = {
        "__init__": "",
        "unused": "X = 1",
        "constants": "X = 1",
        "inner": KERNEL.format(imports="from noise import constants", name="inner", value="constants.X + 1"),
        "outer": KERNEL.format(imports="from noise.inner import (\n    inner,\n)", name="outer", value="inner()"),
    }  # fmt: skip
    for name, text in files.items():
        (package / f"{name}.py").write_text(text)
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "cache")}
    said = subprocess.check_output([sys.executable, "-c", PROGRAM], cwd=tmp_path, env=environment)
    assert said.decode().splitlines() == ["2 0", "2 1", "21 0", "320 0"]


def test_both_packages_have_the_same_decorator():
    assert (ROOT / "noise/kernels.py").read_text() == (ROOT / "trainables/kernels.py").read_text()


def test_the_internals_that_our_intrinsics_use_are_where_they_were():
    def parameters(function):
        return " ".join(inspect.signature(function).parameters)

    assert parameters(cgutils.do_boundscheck) == "context builder ind dimlen axis"
    assert parameters(cgutils.raw_memcpy) == "builder dst src count itemsize align"
    for name in ("make_array", "get_data_type", "enable_boundscheck"):
        assert hasattr(CPUContext, name)


def test_a_kernel_can_still_do_without_numbas_runtime():
    with pytest.raises(errors.NumbaError, match="NRT required but not enabled"):
        numba.njit(_nrt=False)(lambda: np.empty(1))()


def test_only_the_installed_minor_release_of_numba_is_allowed():
    major, minor, _ = numba.__version__.split(".")
    needs = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    assert f"numba>={major}.{minor},<{major}.{int(minor) + 1}" in needs
