"""The network of the character-word models (Kim et al. 2016, without the highway layer)."""

import pyarrow as pa
from torch import Tensor, nn

from trainables.alphabet import Alphabet
from trainables.model import State
from trainables.neural.character_convolution import CharacterConvolution
from trainables.neural.recurrent import Attention, Describe, LastState, RecurrentNetwork


class CharWordNetwork(RecurrentNetwork):
    """A GRU over words, whose vectors come from a convolution over their characters."""

    def __init__(
        self,
        alphabet: Alphabet,
        classes: int,
        *,
        filters: int,
        window: int,
        hidden_size: int,
        length: int,
        word_length: int,
        attends: bool,
        dropout: float,
    ) -> None:
        gru = nn.GRU(filters, hidden_size)
        summary = Attention(hidden_size) if attends else LastState()
        super().__init__(gru, summary, dropout, length, classes)
        self.alphabet, self.window, self.word_length = alphabet, window, word_length
        self.convolution = CharacterConvolution(alphabet, filters, window)

    def basis(self) -> State:
        return {"letters": self.alphabet.letters}

    def describer(self, words: pa.Array) -> Describe:
        spellings = self.alphabet.encode(words, self.word_length)
        return lambda numbers: spellings.padded(numbers, self.window)

    def embed(self, descriptions: Tensor) -> Tensor:
        return self.convolution(descriptions)
