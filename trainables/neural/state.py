"""A checkpoint of the training loop, as an `.npz` file without pickles."""

import io
import json
from dataclasses import dataclass, field

import numpy as np
import torch

from trainables.neural.adam import Adam
from trainables.neural.early_stopping import EarlyStopping


@dataclass
class LoopState:
    """All that an epoch changes, so that a fit can go on after an interruption."""

    optimizer: Adam
    stopping: EarlyStopping | None
    random: np.random.Generator
    device: str
    losses: list[float] = field(default_factory=list)  # one for each finished epoch

    def dump(self) -> bytes:
        file = io.BytesIO()
        on_gpu = torch.cuda.get_rng_state() if self.device == "cuda" else torch.empty(0)
        np.savez(
            file,
            *(tensor.numpy(force=True) for tensor in self._tensors),
            losses=self.losses,
            batches=json.dumps(self.random.bit_generator.state),
            dropout=torch.get_rng_state().numpy(),
            gpu_dropout=on_gpu.numpy(),
        )
        return file.getvalue()

    @torch.no_grad()
    def restore(self, dumped: bytes) -> None:
        arrays = np.load(io.BytesIO(dumped))
        for number, tensor in enumerate(self._tensors):
            tensor.copy_(torch.from_numpy(arrays[f"arr_{number}"]))
        self.losses = arrays["losses"].tolist()
        self.random.bit_generator.state = json.loads(arrays["batches"].item())
        torch.set_rng_state(torch.from_numpy(arrays["dropout"]))
        if self.device == "cuda" and len(on_gpu := arrays.get("gpu_dropout", [])):
            torch.cuda.set_rng_state(torch.from_numpy(on_gpu))  # a fit may have begun on a CPU

    @property
    def _tensors(self) -> list[torch.Tensor]:
        return self.optimizer.state + (self.stopping.state if self.stopping else [])
