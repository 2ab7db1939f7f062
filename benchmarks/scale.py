"""As many documents as Yelp 2016, by repeating fewer: `python -m benchmarks.scale DATASET`."""

import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from benchmarks.stages import GB, Stages
from sweep.data.corpus.sources import source_of
from sweep.privacy import private
from sweep.questions.run.stages import run_study
from sweep.running.workspace import open_workspace
from sweep.store.folder import Folder
from sweep.study.datasets import DatasetEntry
from sweep.study.loading import load_noise, load_study, load_table
from sweep.tasks.noise_file import FileToNoise
from sweep.tools.inject import inject
from trainables.model import Training
from trainables.models.word_cnn import WordCnn
from trainables.texts import Texts

DOCUMENTS = 1_033_124
NOISE = {"historical": 0.5, "typos": 0.1}
MODELS = (  # as in the preset yelp-scale
    {"kind": "svm", "min_df": 6, "max_df": 0.5},
    {"kind": "fasttext", "epochs": 5, "learning_rate": 0.1, "dim": 100},
)
STRETCH = 30_000


def repeated(table: pa.Table, rows: int, path: Path) -> Path:
    with pq.ParquetWriter(path, table.schema) as writer:
        for first in range(0, rows, len(table)):
            writer.write_table(table.slice(0, rows - first))
    return path


def injected(path: Path, kind: str) -> Stages:
    noise = load_noise(kind, NOISE[kind], ())
    with tempfile.TemporaryDirectory() as dest, Stages() as stages:
        inject(
            FileToNoise.scan(load_table(path), noise, NOISE[kind], 0, stages), dest, None, stages
        )
    return stages


def injection(tenth: Path, whole: Path, kind: str) -> str:
    injected(tenth, kind)  # starts the workers and loads the kernels
    small, large = injected(tenth, kind), injected(whole, kind)
    return (
        f"Injecting {kind}: {large.seconds:.1f} s, {large.seconds / small.seconds:.1f}× a tenth's"
        f" {small.seconds:.1f} s, in {large.peak / GB:.2f} GB\n{large}"
    )


def cell(whole: Path, model: dict[str, object], out: Path) -> str:
    study = {
        "datasets": [{"path": str(whole)}],
        "models": [model],
        "noise": [{"kind": "historical", "levels": [NOISE["historical"]]}],
        "seeds": [0],
        "evaluate": ["clean"],
    }
    with Stages() as stages, open_workspace(Folder(out), stages, "local") as workspace:
        results = run_study(load_study(study), workspace).analysis.results
    if results.unfinished:
        raise SystemExit(f"{model['kind']} failed: {results.unfinished[0].error}")
    rows = results.table["trained_on"].item()
    return f"A cell of {model['kind']} on {rows:,} rows: {stages.peak / GB:.2f} GB\n{stages}"


def cnn_rate(table: pa.Table) -> str:
    rows = np.random.default_rng(0).permutation(len(table))[:STRETCH]
    classes, labels = np.unique(table["label"].take(rows).to_pylist(), return_inverse=True)
    training = Training(Texts.of(table["text"].take(rows)), labels, len(classes))
    model = WordCnn(window=8, epochs=1)
    model.fit(training.take(np.arange(500)))
    started = time.perf_counter()
    model.fit(training)
    return f"Word CNN, one core: {len(rows) / (time.perf_counter() - started):,.0f} documents/s"


def main(name: str) -> None:
    batches = source_of(DatasetEntry(name=name)).batches()
    table = pa.concat_tables(batch.select(["text", "label"]) for batch in batches)
    with private(), tempfile.TemporaryDirectory() as scratch:
        import sweep.engine.on_ray  # noqa: F401
        from sweep.engine.cluster import cluster

        folder = Path(scratch)
        tenth = repeated(table, DOCUMENTS // 10, folder / "tenth.parquet")
        whole = repeated(table, DOCUMENTS, folder / "whole.parquet")
        print(f"{name}, repeated to {DOCUMENTS:,} documents", flush=True)
        with cluster(None, folder / "ray.log"):
            for kind in NOISE:
                print(injection(tenth, whole, kind), flush=True)
        for model in MODELS:
            print(cell(whole, model, folder / "out"), flush=True)
    print(cnn_rate(table))


if __name__ == "__main__":
    main(*sys.argv[1:])
