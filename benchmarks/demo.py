"""A first `make demo` after the install: `python -m benchmarks.demo OLDER_CHECKOUT`.

Both checkouts run their own demo with this environment's libraries. Each starts with no compiled
Python, and with empty caches of Numba, matplotlib and noisesweep.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.timing import line

_CACHES = ("PYTHONPYCACHEPREFIX", "NUMBA_CACHE_DIR", "MPLCONFIGDIR", "XDG_CACHE_HOME")
# Python's own modules come compiled, and pip's install leaves only the others uncompiled.
_COMPILE_PYTHONS_OWN = "-m compileall -q -x site-packages|/test/|/idlelib/|/lib2to3/"


def first_demo(checkout: Path) -> float:
    with tempfile.TemporaryDirectory() as folder:
        variables = os.environ | {name: f"{folder}/{name}" for name in _CACHES}
        variables["PYTHONPATH"] = str(checkout.resolve())
        variables.pop("PYTHONDONTWRITEBYTECODE", None)

        def python(*words: str) -> None:
            subprocess.run([sys.executable, "-P", *words], cwd=folder, env=variables, check=True)

        python(*_COMPILE_PYTHONS_OWN.split(), str(Path(os.__file__).parent))
        started = time.perf_counter()
        python("-m", "sweep", "run", "demo", "--out", "demo")
        return time.perf_counter() - started


if __name__ == "__main__":
    theirs, ours = first_demo(Path(sys.argv[1])), first_demo(Path(__file__).parents[1])
    print(line("A first demo", ours, "the older checkout", theirs, same=True))
