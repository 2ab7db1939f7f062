"""What all neural models share: the parameters of the training loop."""

from abc import abstractmethod
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from trainables.model import (
    Classifier,
    Majority,
    Model,
    Needs,
    NothingToLearn,
    Size,
    State,
    Training,
    epochs_for,
    require_positive,
)

if TYPE_CHECKING:
    from trainables.neural.network import Network


@dataclass(frozen=True)
class NeuralModel(Model):
    epochs: int | None = None  # by default more for a smaller corpus
    learning_rate: float = 0.002
    decay: bool = True  # the rate falls in a straight line to 0
    batch_size: int = 32
    dropout: float = 0.5
    clip_norm: float = 0  # of all gradients together; 0 for no clipping
    patience: int = 0  # stop after so many epochs without a lower validation loss; 0 for never

    takes_fresh_texts = True

    def __post_init__(self) -> None:
        require_positive(self, "epochs", "learning_rate", "batch_size")
        if not 0 <= self.dropout < 1:
            raise ValueError("dropout must be at least 0 and below 1")
        if min(self.clip_norm, self.patience) < 0:
            raise ValueError("clip_norm and patience must be 0 or more")

    @abstractmethod
    def network(self, training: Training) -> "Network[Any]":
        """Untrained. Raises `NothingToLearn`."""

    @abstractmethod
    def rebuilt(self, state: State, classes: int) -> "Network[Any]":
        """Untrained, from a network's `basis`."""

    @abstractmethod
    def epoch_seconds(self, size: Size) -> float: ...

    def default_epochs(self, documents: int) -> int:
        return epochs_for(200_000, documents, fewest=3, most=20)

    def needs(self, size: Size) -> Needs:
        seconds = self.epoch_seconds(size) * (self.epochs or self.default_epochs(size.documents))
        return Needs(seconds, memory_gb=0.8 + 0.005 * size.megabytes, gpu=0.25)

    def fit(self, training: Training) -> Classifier:
        from trainables.neural.loop import train

        try:
            return train(self, training)
        except NothingToLearn as lack:
            return Majority.of(training, str(lack))

    def restore(self, state: State, classes: int) -> Classifier:
        from trainables.neural.classifier import NetworkClassifier

        return NetworkClassifier.restore(self.rebuilt(state, classes), self.batch_size, state)
