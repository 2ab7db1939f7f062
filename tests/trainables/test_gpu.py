"""What can be known of the GPU path without a card. `python -m benchmarks.gpu` checks the rest."""

import io
from collections import Counter
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pytest
import torch
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves

from tests.support import tickets
from tests.tiny_encoder import tiny_encoder
from trainables.model import Training
from trainables.models import MODELS
from trainables.neural import gpu
from trainables.neural.adam import Adam
from trainables.neural.loop import LoopState
from trainables.neural.torch_globals import using_gpu_settings
from trainables.texts import Texts
from trainables.vectors import WordVectors

SIZES = {
    "word-cnn": {"filters": 4, "clip_norm": 0.1, "loss": "gce"},
    "char-cnn": {"filters": 4, "window": 3, "loss": "sce", "label_smoothing": 0.1},
    "fasttext-gru": {"hidden_size": 4, "length": 2},
    "char-word-rnn": {"filters": 4, "hidden_size": 4, "length": 2},
    "char-word-attention": {"filters": 4, "hidden_size": 4, "length": 2},
}
MATRIX = np.random.default_rng(0).normal(size=(50, 4)).astype(np.float32)
TRAINING = Training(
    Texts.of([text[: 5 * row] for row, text in enumerate(tickets(24)["text"])]),
    np.arange(24) % 3,
    classes=3,
    vectors=WordVectors(pa.array(["the"], pa.large_string()), MATRIX, ngrams=(3, 4)),
    weights=np.linspace(0.5, 2, 24, dtype=np.float32),
)


@pytest.mark.parametrize("kind", SIZES)
def test_a_gpus_code_trains_the_model_that_the_cpus_code_does(kind, monkeypatch):
    model = MODELS[kind](epochs=3, batch_size=8, learning_rate=0.02, **SIZES[kind])
    expected = model.fit(TRAINING).scores(TRAINING.texts)
    monkeypatch.setattr(torch.Tensor, "is_cpu", False)
    np.testing.assert_allclose(model.fit(TRAINING).scores(TRAINING.texts), expected, atol=1e-4)


READS = (torch.ops.aten._local_scalar_dense, torch.ops.aten.item, torch.ops.aten.is_nonzero)


class Traffic(TorchDispatchMode):
    """Counts what passes between the host and `meta`, a device whose tensors have no values.

    An operation whose shape depends on values would make the host wait too, and there it raises.
    """

    def __init__(self):
        super().__init__()
        self.counts = Counter()

    def __torch_dispatch__(self, function, types, args=(), kwargs=None):
        kwargs = kwargs or {}
        tensors = [each for each in tree_leaves((args, kwargs)) if torch.is_tensor(each)]
        from_device = any(each.is_meta for each in tensors)
        from_host = any(each.is_cpu and each.dim() for each in tensors)
        if from_device and function.overloadpacket in READS:
            self.counts["waits"] += 1
            return False if args[0].dtype is torch.bool else 1.0
        if from_device and kwargs.get("device") == torch.device("cpu"):
            self.counts["waits"] += 1
            return torch.zeros(args[0].shape, dtype=args[0].dtype)
        if from_host and (from_device or kwargs.get("device") == torch.device("meta")):
            self.counts["copies" if kwargs.get("non_blocking") else "waits"] += 1
        return function(*args, **kwargs)


@pytest.mark.parametrize("kind", [*SIZES, "transformer"])
def test_a_step_makes_a_few_copies_and_does_not_wait_for_the_device(kind, tmp_path):
    options = SIZES.get(kind) or {"encoder": tiny_encoder(tmp_path)}

    def traffic(steps):
        model = MODELS[kind](epochs=1, batch_size=24 // steps, **options)
        with Traffic() as training:
            classifier = model.fit(replace(TRAINING, device="meta"))
        with Traffic() as scoring:
            classifier.scores(TRAINING.texts)
        return training.counts, scoring.counts

    for one, two in zip(traffic(1), traffic(2), strict=True):
        assert 3 <= two["copies"] - one["copies"] <= 5
        # Hugging Face's code asks whether the batch has any padding.
        assert two["waits"] - one["waits"] == (kind == "transformer")


def test_a_restored_network_predicts_on_the_device_that_it_is_moved_to():
    model = MODELS["word-cnn"](epochs=1, **SIZES["word-cnn"])
    classifier = model.restore(model.fit(TRAINING).state(), TRAINING.classes)
    assert classifier.move_to("meta") == "meta"
    with Traffic() as scoring:
        classifier.scores(TRAINING.texts)
    assert scoring.counts["copies"] >= 3
    assert MODELS["svm"]().fit(TRAINING).move_to("meta") == "cpu"


def test_the_settings_for_a_gpu_are_put_back_even_after_an_error(monkeypatch):
    def settings():
        return (
            torch.backends.cuda.matmul.fp32_precision,
            torch.backends.cudnn.benchmark,
            torch.are_deterministic_algorithms_enabled(),
            torch.utils.deterministic.fill_uninitialized_memory,
        )

    monkeypatch.setattr(torch.backends.cudnn, "benchmark", True)
    before = settings()
    with pytest.raises(KeyError), using_gpu_settings():
        assert settings() == ("tf32", False, True, False)
        raise KeyError
    assert settings() == before
    assert torch.get_float32_matmul_precision() == "highest"


def test_a_checkpoint_keeps_a_gpus_random_state_and_loads_on_either_device(monkeypatch):
    restored = []
    monkeypatch.setattr(torch.cuda, "get_rng_state", lambda: torch.ByteTensor([7, 8]))
    monkeypatch.setattr(torch.cuda, "set_rng_state", restored.append)
    on_cpu, on_gpu = (
        LoopState(Adam(torch.nn.Linear(1, 1)), None, np.random.default_rng(0), device)
        for device in ("cpu", "cuda")
    )
    arrays = dict(np.load(io.BytesIO(on_cpu.dump())))
    del arrays["gpu_dropout"]
    np.savez(first_release := io.BytesIO(), **arrays)

    on_gpu.restore(first_release.getvalue())
    on_gpu.restore(on_cpu.dump())
    on_cpu.restore(on_gpu.dump())
    assert not restored
    on_gpu.restore(on_gpu.dump())
    torch.testing.assert_close(restored, [torch.ByteTensor([7, 8])])


def test_a_machine_without_a_gpu_says_why_in_one_line():
    reason = gpu.why_unusable()
    assert (reason is None) == torch.cuda.is_available()
    assert reason is None or ("PyTorch" in reason and "\n" not in reason)


@pytest.mark.parametrize(
    ("message", "is_full"),
    [
        ("CUDA error: out of memory", True),
        ("CUDA error: CUBLAS_STATUS_ALLOC_FAILED when calling `cublasCreate(handle)`", True),
        ("cuDNN error: CUDNN_STATUS_INTERNAL_ERROR_DEVICE_ALLOCATION_FAILED", True),
        ("GET was unable to find an engine to execute this computation", True),
        ("cuDNN error: CUDNN_STATUS_BAD_PARAM", False),
    ],
)
def test_a_full_card_is_known_by_each_librarys_error(message, is_full):
    assert gpu.is_out_of_memory(RuntimeError(message)) == is_full
