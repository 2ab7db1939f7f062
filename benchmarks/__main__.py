"""Us and a peer, in one run on the same data and cores: `python -m benchmarks [NAME ...]`."""

import subprocess
import sys

NAMES = ("text_noise", "counts", "training", "word_cnn", "engine", "audit", "study")

if unknown := set(sys.argv[1:]) - set(NAMES):
    raise SystemExit(f"There is no benchmark {min(unknown)}. The choices: {', '.join(NAMES)}.")
runs = [subprocess.run([sys.executable, "-m", f"benchmarks.{x}"]) for x in sys.argv[1:] or NAMES]
raise SystemExit(any(run.returncode for run in runs))
