"""The `char-word-rnn` and `char-word-attention` models, which build words from characters."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar

from trainables.alphabet import Alphabet
from trainables.model import Size, State, Training, require_positive
from trainables.models.neural import NeuralModel

if TYPE_CHECKING:
    from trainables.neural.char_word import CharWordNetwork


@dataclass(frozen=True)
class CharWordRnn(NeuralModel):
    """A convolution over each word's characters, then a GRU's last state (PyTorch)."""

    clip_norm: float = 1
    filters: int = 256
    window: int = 5
    hidden_size: int = 128
    length: int = 128  # tokens; the rest of a text is not read
    word_length: int = 8  # characters; nor is the rest of a word

    kind = "char-word-rnn"
    version = 2
    attends: ClassVar[bool] = False

    def __post_init__(self) -> None:
        super().__post_init__()
        require_positive(self, "filters", "window", "hidden_size", "length", "word_length")

    def network(self, training: Training) -> "CharWordNetwork":
        return self._network(Alphabet.of(training.texts.strings), training.classes)

    def rebuilt(self, state: State, classes: int) -> "CharWordNetwork":
        return self._network(Alphabet(state["letters"]), classes)

    def _network(self, alphabet: Alphabet, classes: int) -> "CharWordNetwork":
        from trainables.neural.char_word import CharWordNetwork

        return CharWordNetwork(
            alphabet,
            classes,
            filters=self.filters,
            window=self.window,
            hidden_size=self.hidden_size,
            length=self.length,
            word_length=self.word_length,
            attends=self.attends,
            dropout=self.dropout,
        )

    def epoch_seconds(self, size: Size) -> float:
        return 8e-6 * min(self.length * size.documents, 2e5 * size.megabytes)


@dataclass(frozen=True)
class CharWordAttention(CharWordRnn):
    """A convolution over each word's characters, then attention over a GRU's states (PyTorch)."""

    kind = "char-word-attention"
    attends = True
