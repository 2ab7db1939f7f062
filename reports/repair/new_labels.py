"""Whether the share of right new labels is in its interval, in files of up to 4,000 rows.

`python new_labels.py DRAWS [SET]...` runs only `relabel`, which is ten times as quick as a repair.
"""

import sys
from collections.abc import Iterator

import numpy as np
import pandas as pd
from label_sets import NAMES, label_set

from sweep.questions.repair.new_labels import guessed, new_labels
from sweep.questions.repair.rows import worth_checking
from trainables.model import Training
from trainables.models import MODELS
from trainables.remedies.base import CheckedRows
from trainables.remedies.relabel import Relabel
from trainables.texts import Texts

CHECKED, CHARACTERS = 200, 200


def two_rounds(name: str, draw: int) -> Iterator[dict[str, object]]:
    rows = label_set(name).train.sample(frac=1, random_state=draw, ignore_index=True)
    classes = np.unique(rows[["label", "noisy_label"]].to_numpy(str))
    given, truth = (pd.Series(classes.searchsorted(rows[x])) for x in ("noisy_label", "label"))
    texts = Texts.of(rows["text"].str[:CHARACTERS].tolist())
    training = Training(texts, given.to_numpy(), len(classes), names=tuple(classes))
    sample, answered = truth[:CHECKED], truth.index[:CHECKED]
    for number in (1, 2):
        checked = CheckedRows(answered.to_numpy(), truth[answered].to_numpy(), answered >= CHECKED)
        own = Relabel().apply(training, checked, MODELS["ngram-svm"]()).guesses
        scored = pd.DataFrame({"guess": own.labels, "chance": own.probabilities})
        guesses = guessed(given, sample, scored, pd.DataFrame())
        changed = guesses.query("guess != given")
        said = new_labels(changed, sample, answered, truth.index.to_series())
        if said and said.right:
            true = changed["guess"].drop(answered, errors="ignore").eq(truth).sum() / said.rows
            found = {"covers": said.right.low <= true <= said.right.high}
            found |= {"width": said.right.high - said.right.low, "off": said.right.estimate - true}
            yield {"set": name, "round": number} | found
        unsure = guesses[CHECKED:].rename(
            columns={"guess": "predicted", "probability": "label_score"}
        )
        answered = answered.union(worth_checking(unsure.sort_values("label_score"), sample))


if __name__ == "__main__":
    names, draws = sys.argv[2:] or NAMES, range(int(sys.argv[1]))
    runs = pd.DataFrame(x for name in names for draw in draws for x in two_rounds(name, draw))
    for by in ("set", "round"):
        groups = runs.drop(columns=["set", "round"]).groupby(runs[by])
        print(groups.mean().assign(runs=groups.size()).round(3))
