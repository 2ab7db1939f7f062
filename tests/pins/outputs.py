"""What each noise kind, model and remedy gives on one small corpus, pinned to its version.

The store reuses a result for as long as the version is the same, so the version must rise whenever
the output changes. After raising one, or adding a kind, run `python -m tests.pins.outputs`. It adds
the missing pins to `pins.json`, and never replaces one.
"""

import hashlib
import json
import tempfile
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import pyarrow as pa

import noise
from noise.kinds import KINDS
from trainables.model import Training
from trainables.models import MODELS
from trainables.remedies import REMEDIES
from trainables.remedies.base import CheckedRows
from trainables.skipgram import Skipgram
from trainables.texts import Texts
from trainables.vectors import WordVectors

PINS = Path(__file__).with_name("pins.json")

WORDS = "Late parcel box courier, посылка 包裹 invoice CHARGED 42.50 счёт τιμή café crash! error login ошибка 🙂 modern the is my again\n not и".split(" ")  # noqa: SIM905  # fmt: skip
RANDOM = np.random.RandomState(0)  # NumPy promises never to change this generator's stream
LABELS = np.arange(96) % 3
TEXTS = [
    " ".join(RANDOM.choice(WORDS[6 * label : 6 * label + 6] + WORDS, RANDOM.randint(1, 14)))
    for label in LABELS
]
CASELESS = [x.translate(str.maketrans("aeiorn", "กั한中नก")) + " 包裹" for x in TEXTS]
VECTORS = WordVectors(
    pa.array(["parcel", "invoice"], pa.large_string()), RANDOM.randn(50, 8).astype("f"), (3, 4)
)

# For kinds that have no useful defaults.
NOISE_PARAMETERS = {
    "learnt": {"pairs": [(x, x.replace("e ", "ë").replace("о", "0 ")) for x in TEXTS[::2]]}
}
# Dropout is off, since PyTorch draws other masks on other kinds of CPU.
NEURAL = {"epochs": 2, "dropout": 0, "learning_rate": 0.01}
MODEL_PARAMETERS = {
    "fasttext": {"epochs": 10},
    "word-cnn": NEURAL | {"dim": 8, "filters": 4, "batch_size": 4},  # so that some words never win
    "char-cnn": NEURAL | {"filters": 8},
    "fasttext-gru": NEURAL | {"hidden_size": 8},
    "char-word-rnn": NEURAL | {"filters": 8, "hidden_size": 8},
    "char-word-attention": NEURAL | {"filters": 8, "hidden_size": 8},
    "transformer": NEURAL,
}


def noise_digest(kind, finds_letters=False):
    """A key holds the letters that were found, so the output with none has a pin of its own."""
    table = pa.table({"text": TEXTS, "label": [f"class {label}" for label in LABELS]})
    context = None if finds_letters else replace(noise.prepare(table), letters=None)
    parameters = NOISE_PARAMETERS.get(kind, {}) | {"context": context}
    rows = [
        noise.apply(table, kind, level=level, seed=1, **parameters).to_pylist()
        for level in (0.3, 1)
    ]
    return hashlib.sha256(json.dumps(rows).encode()).hexdigest()[:16]


def model_scores(kind, texts=TEXTS):
    with tempfile.TemporaryDirectory() as folder:
        encoder = {"encoder": tiny_encoder(folder)} if kind in ("transformer", "encoder") else {}
        model = MODELS[kind](**MODEL_PARAMETERS.get(kind, {}), **encoder)
        vectors = VECTORS if model.needs_vectors else None
        training = Training(Texts.of(texts[:90]), LABELS[:90], 3, seed=1, vectors=vectors)
        return model.fit(training).scores(Texts.of(texts[90:])).ravel()


def repaired_labels(kind, texts=TEXTS):
    """Some rows' labels and weights, where every fourth label is wrong and half are checked."""
    given = np.where(np.arange(96) % 4, LABELS, (LABELS + 1) % 3)
    checked = CheckedRows(np.arange(48, 96), LABELS[48:])
    training = Training(Texts.of(texts), given, 3, seed=1)
    repaired = REMEDIES[kind]().apply(training, checked, MODELS["svm"]())
    return np.concatenate([repaired.labels[36:60], repaired.weights[36:60]])


def tiny_encoder(folder):
    import torch
    from transformers import BertConfig, BertModel, BertTokenizer

    tokens = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *map(str.lower, WORDS[:18])]
    BertTokenizer({token: n for n, token in enumerate(tokens)}).save_pretrained(folder)
    sizes = dict.fromkeys(("hidden_size", "intermediate_size"), 8)
    no_dropout = dict.fromkeys(("hidden_dropout_prob", "attention_probs_dropout_prob"), 0.0)
    encoder = BertModel(
        BertConfig(vocab_size=23, num_hidden_layers=1, num_attention_heads=1, **sizes, **no_dropout)
    )
    random = np.random.RandomState(0)
    for _, weights in sorted(encoder.state_dict().items()):
        weights.copy_(torch.tensor(random.uniform(-1, 1, weights.shape)))
    encoder.save_pretrained(folder)
    return folder


def skipgram_vectors():
    return Skipgram(dim=4).learn(Texts.of(TEXTS)).matrix[:4].ravel()


def noise_name(kind):
    """A fixed recipe such as `historical` has no version of its own, and is keyed by its steps."""
    unit = KINDS[kind]
    steps = [x.operation for x in unit(**NOISE_PARAMETERS.get(kind, {})).steps(1)]
    return f"{kind} version {'+'.join(str(step.version) for step in steps)}"


OUTPUTS = {
    **{noise_name(kind): partial(noise_digest, kind) for kind in KINDS},
    **{
        f"{noise_name(kind)} with the texts' letters": partial(noise_digest, kind, True)
        for kind, unit in KINDS.items()
        if getattr(unit, "uses_letters", False)
    },
    **{f"{kind} version {x.version}": partial(model_scores, kind) for kind, x in MODELS.items()},
    **{
        f"{x.kind} version {x.version}": partial(repaired_labels, x.kind) for x in REMEDIES.values()
    },
    **{
        f"{kind} version {units[kind].version} without case": partial(output, kind, CASELESS)
        for units, output, kinds in (
            (MODELS, model_scores, ("svm", "ngram-svm", "committee")),
            (REMEDIES, repaired_labels, ("prune", "relabel")),
        )
        for kind in kinds
    },
    f"skipgram version {Skipgram.version}": skipgram_vectors,
}

if __name__ == "__main__":
    pins = json.loads(PINS.read_text())
    for name in OUTPUTS.keys() - pins.keys():
        output = OUTPUTS[name]()
        pins[name] = output if isinstance(output, str) else [round(float(x), 6) for x in output]
    lines = (f"{json.dumps(name)}: {json.dumps(pins[name])}" for name in sorted(pins))
    PINS.write_text("{\n" + ",\n".join(lines) + "\n}\n")
