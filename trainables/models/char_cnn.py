"""The `char-cnn` model: a convolutional network on characters."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from trainables.alphabet import Alphabet
from trainables.model import Size, State, Training, require_positive
from trainables.models.neural import NeuralModel

if TYPE_CHECKING:
    from trainables.neural.char_cnn import CharCnnNetwork


@dataclass(frozen=True)
class CharCnn(NeuralModel):
    """Character vectors, one strided convolution and max pooling (PyTorch)."""

    filters: int = 256
    window: int = 15
    stride: int = 2
    length: int = 512  # characters; the rest of a text is not read

    kind = "char-cnn"
    version = 1

    def __post_init__(self) -> None:
        super().__post_init__()
        require_positive(self, "filters", "window", "stride", "length")

    def network(self, training: Training) -> "CharCnnNetwork":
        return self._network(Alphabet.of(training.texts.strings), training.classes)

    def rebuilt(self, state: State, classes: int) -> "CharCnnNetwork":
        return self._network(Alphabet(state["letters"]), classes)

    def _network(self, alphabet: Alphabet, classes: int) -> "CharCnnNetwork":
        from trainables.neural.char_cnn import CharCnnNetwork

        return CharCnnNetwork(
            alphabet,
            classes,
            filters=self.filters,
            window=self.window,
            stride=self.stride,
            length=self.length,
            dropout=self.dropout,
        )

    def epoch_seconds(self, size: Size) -> float:
        return 1e-4 * size.documents + 2e-7 * min(
            self.length * size.documents, 1e6 * size.megabytes
        )
