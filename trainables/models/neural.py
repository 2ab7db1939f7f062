"""The base class of the neural models. Their PyTorch code is in `trainables.neural`."""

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
)
from trainables.neural.options import LoopOptions

if TYPE_CHECKING:
    from trainables.neural.network import Network


@dataclass(frozen=True)
class NeuralModel(LoopOptions, Model):
    """A model that builds a PyTorch network and trains it with the shared loop."""

    takes_fresh_texts = True

    @abstractmethod
    def network(self, training: Training) -> "Network[Any]":
        """Build an untrained network for these rows. Raises `NothingToLearn`."""

    @abstractmethod
    def rebuilt(self, state: State, classes: int) -> "Network[Any]":
        """Build an untrained network from what `Network.basis` gave."""

    @abstractmethod
    def epoch_seconds(self, size: Size) -> float: ...

    def needs(self, size: Size) -> Needs:
        seconds = self.epoch_seconds(size) * (self.epochs or self.default_epochs(size.documents))
        return Needs(seconds, 0.8 + 0.005 * size.megabytes + size.gb_for_classes(), gpu=0.25)

    def fit(self, training: Training) -> Classifier:
        from trainables.neural.loop import train

        try:
            return train(self.network, self, training)
        except NothingToLearn as lack:
            return Majority.of(training, str(lack))

    def restore(self, state: State, classes: int) -> Classifier:
        from trainables.neural.network import NetworkClassifier
        from trainables.neural.torch_globals import using_seed

        with using_seed(0):  # A new network draws random weights, which the saved ones replace.
            network = self.rebuilt(state, classes)
        return NetworkClassifier.restore(network, self.batch_size, state)
