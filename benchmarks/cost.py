"""A dry run's estimate beside the real run: `python -m benchmarks.cost STUDY FOLDER`.

Each runs in a process of its own. Processor time and memory are those of the whole process tree,
with a shared page counted once.
"""

import json
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil

COMMAND = [sys.executable, "-P", "-m", "sweep", "run"]


def measured(command: list[str]) -> tuple[dict[str, float], str]:
    """Give a command's costs, under the estimate's names, and what it printed."""
    started, peak, times = time.perf_counter(), 0, {}
    with tempfile.TemporaryFile("w+") as printed:
        root = psutil.Popen(command, stdout=printed)
        while root.poll() is None:
            memory = 0
            with suppress(psutil.Error):
                for process in (root, *root.children(recursive=True)):
                    with suppress(psutil.Error):
                        times[process] = sum(process.cpu_times()[:2])
                        memory += process.memory_full_info().pss
            peak = max(peak, memory)
            time.sleep(1)
        if root.returncode:
            raise SystemExit(f"{' '.join(command)} failed.")
        printed.seek(0)
        costs = {"seconds": time.perf_counter() - started, "core_hours": sum(times.values()) / 3600}
        return costs | {"memory_gb": peak / 1e9}, printed.read()


def main(study: str, out: str) -> None:
    command = [*COMMAND, study, "--out", out, "--json"]
    own, printed = measured([*command, "--dry-run"])
    estimate = json.loads(printed)["estimate"]
    print(f"The dry run took {3600 * own['core_hours']:.0f} s of processor time: {estimate}")
    sys.stdout.flush()
    real, _ = measured(command)
    files = (file for file in Path(out, "store").rglob("*") if file.is_file())
    real["store_gb"] = sum(file.stat().st_size for file in files) / 1e9
    for name, value in real.items():
        print(f"{name}: estimated {estimate[name]:.3g}, real {value:.3g}")


if __name__ == "__main__":
    main(*sys.argv[1:])
