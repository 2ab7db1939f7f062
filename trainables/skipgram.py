"""Subword vectors learnt from unlabelled text, with the fastText library."""

import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar

import numpy as np
import pyarrow as pa

from trainables.model import epochs_for
from trainables.texts import Texts
from trainables.vectors import WordVectors

_NGRAMS = (3, 5)
_MOST_TOKENS = 20_000_000
_DOCUMENTS_AT_ONCE = 10_000


@dataclass(frozen=True)
class Skipgram:
    """The parameters of learning word vectors with fastText's skip-gram model."""

    dim: int

    kind: ClassVar[str] = "skipgram"
    version: ClassVar[int] = 1

    def learn(self, texts: Texts) -> WordVectors:
        """Reads about 20 million tokens: a sample of a large corpus, or a small one 20 times."""
        import fasttext

        tokens = texts.punctuated_tokens
        order = np.random.default_rng(0).permutation(len(texts))  # the library never shuffles
        order = order[: np.searchsorted(tokens.lengths[order].cumsum(), _MOST_TOKENS) + 1]
        count = int(tokens.lengths[order].sum())
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "text.txt")
            with path.open("w", encoding="utf-8") as file:
                for first in range(0, len(order), _DOCUMENTS_AT_ONCE):
                    lines = tokens.take(order[first : first + _DOCUMENTS_AT_ONCE]).lines()
                    file.writelines(f"{line}\n" for line in lines.to_pylist())
            model = fasttext.train_unsupervised(
                str(path),
                label="#label",  # no token can begin so
                dim=self.dim,
                epoch=epochs_for(_MOST_TOKENS, count, fewest=1, most=20),
                minCount=5 if count > 100_000 else 1,
                t=max(1e-4, 100 / max(count, 1)),  # the default would skip most of a small text
                minn=_NGRAMS[0],
                maxn=_NGRAMS[1],
                bucket=min(10 * count + 1, 500_000),
                thread=1,  # more threads race, and no two runs agree
                verbose=0,
            )
        words = pa.array(model.words, pa.large_string())
        return WordVectors(words, model.get_input_matrix(), _NGRAMS)
