"""The headline figure. With a folder that the preset ran into, first copy its results here."""

import sys
from pathlib import Path

import pandas as pd

from sweep.questions.run.findings.remedies import RemedyEffects, draw_effects
from sweep.questions.run.reading import read_datasets
from sweep.results.cells import Results
from sweep.store.folder import Folder
from sweep.study.loading import stored_study

HERE = Path(__file__).parent
# By the dataset, the level of flips and the test text.
COLUMNS = {
    ("snips-asr", 0, "clean"): "no\nnoise",
    ("snips-asr", 0, "typos at 0.1"): "test:\ntypos",
    ("snips-asr", 0, "ocr at 0.1"): "test:\nOCR",
    ("snips-asr", 0, "word-drop at 0.25"): "test:\nlost words",
    ("snips-transcripts", 0, "clean"): "test: real\ntranscripts",
    ("snips-asr", 0.3, "clean"): "labels:\n30% flipped",
    ("noisy-ag-news", 0, "clean"): "real labels:\npeople's",
    ("trec-rules", 0, "clean"): "real labels:\nrules'",
}


def copy_results(folder: Folder) -> None:
    [plan] = folder.plans()
    results = Results.read(plan, folder.store, {})
    effects = [
        {"dataset": name, "model": x.model, "defence": x.remedy, "flip": x.place.level}
        | {"test": x.place.test_text, "without": x.without, "points": x.points.mean}
        | {"margin": 100 * x.spread.margin(), "verdict": x.verdict}
        for name, data in read_datasets(stored_study(plan.study), results, folder.store).items()
        for found in RemedyEffects.find(data)
        for x in found.effects
    ]
    pd.DataFrame(effects).round(4).to_csv(HERE / "effects.csv", index=False)
    results.table.drop(columns=["score_keys"]).round(4).to_csv(HERE / "results.csv", index=False)


if __name__ == "__main__":
    for out in sys.argv[1:]:
        copy_results(Folder(Path(out)))
    table = pd.read_csv(HERE / "effects.csv").set_index(["dataset", "flip", "test"]).sort_index()
    gains = {
        (f"{x.model} + {x.defence}", heading): (x.points, x.verdict)
        for place, heading in COLUMNS.items()
        for x in table.loc[place].itertuples()
    }
    (HERE / "defences.png").write_bytes(draw_effects(gains, "accuracy").png)
