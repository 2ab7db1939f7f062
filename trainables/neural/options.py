"""The options of the training loop. Every neural model has them as parameters."""

from dataclasses import dataclass
from typing import Literal, get_args

from trainables.model import epochs_for, require_positive

Loss = Literal["ce", "gce", "sce"]  # cross-entropy: plain, generalised and symmetric


@dataclass(frozen=True)
class LoopOptions:
    """How a network is trained. This module does not import PyTorch."""

    epochs: int | None = None  # by default more for a smaller corpus
    learning_rate: float = 0.002
    decay: bool = True  # the rate falls in a straight line to 0
    batch_size: int = 32
    dropout: float = 0.5
    clip_norm: float = 0  # of all gradients together; 0 for no clipping
    patience: int = 0  # stop after so many epochs without a lower validation loss; 0 for never
    loss: Loss = "ce"
    label_smoothing: float = 0  # the share of a label that is spread evenly over all classes

    def __post_init__(self) -> None:
        require_positive(self, "epochs", "learning_rate", "batch_size")
        if not 0 <= self.dropout < 1:
            raise ValueError("dropout must be at least 0 and below 1")
        if min(self.clip_norm, self.patience) < 0:
            raise ValueError("clip_norm and patience must be 0 or more")
        if self.loss not in get_args(Loss):
            raise ValueError("loss must be ce, gce or sce")
        if not 0 <= self.label_smoothing < 1:
            raise ValueError("label_smoothing must be at least 0 and below 1")

    def default_epochs(self, documents: int) -> int:
        """The number of epochs for a corpus of this size, when `epochs` is not given."""
        return epochs_for(200_000, documents, fewest=3, most=20)
