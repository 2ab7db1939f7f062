"""`stress` on DistilBERT, timed beside a plain loop: `python reports/learnt-noise/distilbert.py`.

Both run as programs of their own, on all cores, and label the same texts. A number after the
command sets the rows. The model must be in the Hugging Face cache, or the hub within reach.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

MODEL = "distilbert-base-uncased-finetuned-sst-2-english"
ROWS, BATCH = 300, 32


def plain_loop(file: Path) -> None:
    """Replace a JSON list of texts with the list of their labels."""
    import torch
    from transformers import AutoModelForSequenceClassification, AutoTokenizer

    tokenizer = AutoTokenizer.from_pretrained(MODEL)
    model = AutoModelForSequenceClassification.from_pretrained(MODEL).eval()
    texts, labels = json.loads(file.read_text()), []
    with torch.inference_mode():
        for first in range(0, len(texts), BATCH):
            batch = texts[first : first + BATCH]
            inputs = tokenizer(batch, padding=True, truncation=True, return_tensors="pt")
            labels += [model.config.id2label[n] for n in model(**inputs).logits.argmax(1).tolist()]
    file.write_text(json.dumps(labels))


def seconds_of(*arguments: object) -> float:
    started = time.perf_counter()
    subprocess.run([sys.executable, *map(str, arguments)], check=True)
    return time.perf_counter() - started


def compare(rows: int, scratch: Path) -> None:
    import pandas as pd

    from sweep.store.folder import Folder

    reviews = pd.read_parquet(Path(os.environ["NOISESWEEP_DATA"], "mr-llm.parquet"))
    file, out = scratch / "reviews.csv", scratch / "out"
    reviews.sample(rows, random_state=0)[["text", "label"]].to_csv(file, index=False)
    classes = ["--class", "NEGATIVE=negative", "--class", "POSITIVE=positive"]
    ours = seconds_of("-m", "sweep", "stress", MODEL, file, "--out", out, *classes)

    folder, texts, predicted = Folder(out), [], []
    table = pd.read_csv(folder.results)[["noise", "level", "scored_on", "accuracy", "changed"]]
    table.round(4).to_csv(Path(__file__).with_name("distilbert.csv"), index=False)
    for cell in {cell.key: cell for cell in folder.plans()[0].cells}.values():
        texts += folder.store.documents(cell.train_set)["text"].to_pylist()
        predicted += folder.store.predictions(cell.score_keys, ["predicted"])[1].to_pylist()
    (given := scratch / "texts.json").write_text(json.dumps(texts))
    plain = seconds_of(__file__, given)
    labels = json.loads(given.read_text())
    differing = sum(a != b.lower() for a, b in zip(predicted, labels, strict=True))
    print(f"{len(texts):,} texts, of which {differing} get another label from the plain loop.")
    print(f"stress {ours:.0f} s, the plain loop {plain:.0f} s: {ours / plain:.2f} times as long.")


if __name__ == "__main__":
    [argument] = sys.argv[1:] or [str(ROWS)]
    if argument.endswith(".json"):
        plain_loop(Path(argument))
    else:
        with tempfile.TemporaryDirectory() as scratch:
            compare(int(argument), Path(scratch))
