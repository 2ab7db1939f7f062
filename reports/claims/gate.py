"""How often the default gate of `stress` fails a model for its classes, at a limit of 5 points."""

from types import SimpleNamespace

import numpy as np

from sweep.questions.stress.damage import Predictions

LIMIT, ACCURACY, NOISES = 0.05, 0.91, 7
FILES = {
    "one tiny class": [297, 3],
    "a tail of tiny classes": [500, 12, 5, 3, 1],
    "skewed": [540, 60],
    "four classes, one small": [300, 300, 300, 100],
    "77 classes of 5 rows": [5] * 77,
}


def failures(sizes, files, lost=LIMIT, last=None):
    """Each of seven noises takes `lost` from the mean recall, or `last` from the last class's.

    A spoilt answer is drawn by the classes' sizes, so that precision suffers as recall does.
    """
    random, labels, failed = np.random.default_rng(0), np.repeat(range(len(sizes)), sizes), 0
    chances = np.full((NOISES, len(labels)), lost / ACCURACY / (1 - 1 / len(sizes)))
    if last:
        chances[0, -sizes[-1] :] = last / ACCURACY / (1 - sizes[-1] / len(labels))

    def spoilt(answers, chance):
        return np.where(random.random(len(labels)) < chance, random.permutation(labels), answers)

    for _ in range(files):
        before = spoilt(labels, 1 - ACCURACY)
        after = {key: spoilt(before, chance) for key, chance in enumerate(chances)}
        found = Predictions([], labels, before, after, np.arange(len(labels)))
        failed += any(
            max(found.recall_loss(cells).low, found.loss("macro_f1", cells).low) > LIMIT
            for cells in ([SimpleNamespace(key=key)] for key in after)
        )
    return failed / files


if __name__ == "__main__":
    for name, sizes in FILES.items():
        sound, collapsing = failures(sizes, 400), failures(sizes, 100, 0.01, last=0.34)
        print(f"{name}: {sound:.1%} at the limit, {collapsing:.1%} if the last class collapses")
