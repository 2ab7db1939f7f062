"""Whether each neural model computes on a card what it should. `benchmarks.gpu` runs this."""

import math
import time
import warnings
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa
import torch

from benchmarks.neural_trials import KINDS, trial
from trainables.frozen_encoder import FrozenEncoder
from trainables.model import Training
from trainables.neural import gpu

Check = tuple[str, bool]  # what was tried, and whether it held

_TOLERANCE = 0.01  # of a probability or of a unit vector's entry. TF32 keeps three digits.


class _KeptInMemory:
    """A checkpoint that keeps the last state that it was offered, and counts the offers."""

    state: bytes | None = None
    offers = 0

    def load(self) -> bytes | None:
        return self.state

    def offer(self, state: Callable[[], bytes]) -> None:
        self.state, self.offers = state(), self.offers + 1


def checks(table: pa.Table, documents: int, device: str, encoder: str) -> Iterator[Check]:
    for kind in (*KINDS, "transformer"):
        model, training = trial(kind, table, documents, epochs=2)
        if kind == "transformer":
            model = replace(model, encoder=encoder).resolved()
        for what, holds in _checks_of_a_fit(model, replace(training, device=device)):
            yield f"{kind} {what}", holds
    for loss in ("gce", "sce"):
        model, training = trial("word-cnn", table, documents, epochs=2)
        model = replace(model, loss=loss, label_smoothing=0.1)
        for what, holds in _checks_of_a_fit(model, replace(training, device=device)):
            yield f"word-cnn with {loss} {what}", holds
    texts = table["text"][:64].combine_chunks()
    own, on_cpu = (
        FrozenEncoder(encoder, None, 128).encode(texts, each) for each in (device, "cpu")
    )
    yield "encoder gives the CPU's vectors", np.allclose(own, on_cpu, atol=_TOLERANCE)
    if device == "cuda":
        yield "A request for too much memory is recognised", _knows_a_full_card()


def _checks_of_a_fit(model: Any, training: Training) -> Iterator[Check]:
    with_checkpoint = replace(training, checkpoint=(checkpoint := _KeptInMemory()))
    first = model.fit(with_checkpoint)
    resumed = model.fit(with_checkpoint)  # from the end of the first epoch
    started = time.perf_counter()
    second = model.fit(training)
    rate = model.epochs * len(training.labels) / (time.perf_counter() - started)
    on_cpu = model.restore(first.state(), training.classes)

    texts = training.texts.take(np.arange(len(training.labels))[:64])
    scores = first.scores(texts)
    repeats, resumes = (np.array_equal(each.scores(texts), scores) for each in (second, resumed))
    yield f"repeats exactly, at {rate:,.0f} documents a second", repeats
    # A fit that began again would have offered its first epoch a second time.
    yield "resumes exactly", resumes and checkpoint.offers == 1
    yield "predicts the same on a CPU", np.allclose(on_cpu.scores(texts), scores, atol=_TOLERANCE)
    if training.device == "cuda":
        steps = math.ceil(len(training.labels) / model.batch_size)
        waits = _waits(model, training) - _waits(replace(model, epochs=1), training)
        # An epoch reads its loss once. Hugging Face's code asks whether each batch has padding.
        allowed = 1 + steps * (model.kind == "transformer")
        yield f"waits for the card {waits} times in an epoch of {steps} steps", 0 < waits <= allowed


def _waits(model: Any, training: Training) -> int:
    with warnings.catch_warnings(record=True, action="always") as caught:
        torch.cuda.set_sync_debug_mode("warn")
        model.fit(training)
        torch.cuda.set_sync_debug_mode("default")
    return sum("called a synchronizing" in str(each.message) for each in caught)


def _knows_a_full_card() -> bool:
    try:
        torch.empty(2 * torch.cuda.mem_get_info()[1], dtype=torch.uint8, device="cuda")
    except RuntimeError as error:
        return gpu.is_out_of_memory(error)
    return False
