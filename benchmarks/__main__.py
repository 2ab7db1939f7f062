"""Our fast paths beside their plain forms, on one core: `python -m benchmarks [DATASET]`."""

import sys

from benchmarks import counts, typo_models, typos, word_cnn
from sweep.corpus.sources import source_of
from sweep.study.datasets import DatasetEntry

name = sys.argv[1] if len(sys.argv) > 1 else "docstrings"
rows = [row for table in source_of(DatasetEntry(name=name)).batches() for row in table.to_pylist()]
texts, labels = [row["text"] for row in rows], [row["label"] for row in rows]
print(f"{name}: {len(texts):,} documents, {sum(len(t.encode()) for t in texts) / 1e6:.1f} MB")
print(typos.compare(texts))
print(counts.compare(texts))
print(word_cnn.compare(texts, labels))
print(*typo_models.compare(texts, labels), sep="\n")
