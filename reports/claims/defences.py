"""How often a verdict on a defence is false, where its true gain is known.

Run `python -m reports.claims.defences`. Each sentence judges five defences against one test noise.
"""

from dataclasses import dataclass, replace

import numpy as np

from sweep.questions.run.findings.remedies import RemedyEffects
from tests.sweep.questions.run.made_up import made_up

# The true gain, and the share of the predictions that the defence changes for better or worse.
# A gain of exactly one point is the hardest case for "does nothing".
DEFENCES = {
    "busy": (0, 0.1),
    "calm": (0, 0.004),
    "slight": (0.01, 0.012),
    "good": (0.05, 0.1),
    "bad": (-0.05, 0.1),
}


@dataclass(frozen=True)
class Rates:
    false: float  # sentences with any false verdict
    found: float  # gains and losses of five points that are proven
    nothing: float  # sentences in which `calm` is said to do nothing


def false_claims(runs: int, seeds: int, texts: int, random: np.random.Generator) -> Rates:
    names = {"a": (0, 0)} | {f"a + {name}": own for name, own in DEFENCES.items()}
    scores = {
        (x, f"noise {n}", 0, ("noisy", 0.1)): [0.5] * seeds for n in range(runs) for x in names
    }
    columns = {"model_alone": "a", "remedy": lambda x: x["model"].str[4:].replace("", "none")}
    data = made_up(scores, texts, columns=columns | {"test_noise": lambda x: x["noise"]})
    gaps = {}
    for (name, _), rows in data.all_rows.groupby(["model", "noise"]):
        (gain, changed), lasting = names[name], random.random(texts)
        for key in rows["score_keys"]:
            # Half of the texts react alike in all seeds, and each seed has some luck of its own.
            draws = np.where(np.arange(texts) % 2, lasting, random.random(texts))
            helped = (changed + gain) / 2 + random.normal(0, changed / 50)
            gaps[key] = (draws < changed) * np.where(draws < helped, 1.0, -1.0)
    verdicts = [
        {each.remedy: each.verdict for each in found.effects}
        for found in RemedyEffects.find(replace(data, score_by_text=gaps.__getitem__))
    ]
    true = {
        "busy": "nothing",
        "calm": "nothing",
        "slight": "helps",
        "good": "helps",
        "bad": "harms",
    }
    return Rates(
        false=np.mean(
            [any(v not in (true[x], "unproven") for x, v in own.items()) for own in verdicts]
        ),
        found=np.mean([own[x] == true[x] for own in verdicts for x in ("good", "bad")]),
        nothing=np.mean([own["calm"] == "nothing" for own in verdicts]),
    )


if __name__ == "__main__":
    for seeds, texts in (2, 300), (3, 1000), (5, 3000):
        print(
            seeds,
            "seeds",
            texts,
            "texts",
            false_claims(400, seeds, texts, np.random.default_rng(0)),
        )
