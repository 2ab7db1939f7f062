"""The network of the character-word models (Kim et al. 2016, without the highway layer)."""

from typing import TYPE_CHECKING

import pyarrow as pa
from torch import Tensor, nn

from trainables.alphabet import Alphabet
from trainables.model import State
from trainables.neural.character_convolution import CharacterConvolution
from trainables.neural.recurrent import Attention, Describe, LastState, RecurrentNetwork

if TYPE_CHECKING:
    from trainables.models.char_word import CharWordRnn


class CharWordNetwork(RecurrentNetwork):
    def __init__(self, model: "CharWordRnn", alphabet: Alphabet, classes: int) -> None:
        gru = nn.GRU(model.filters, model.hidden_size)
        summary = Attention(model.hidden_size) if model.attends else LastState()
        super().__init__(gru, summary, model.dropout, model.length, classes)
        self.alphabet, self.window, self.word_length = alphabet, model.window, model.word_length
        self.convolution = CharacterConvolution(alphabet, model.filters, model.window)

    def basis(self) -> State:
        return {"letters": self.alphabet.letters}

    def describer(self, words: pa.Array) -> Describe:
        spellings = self.alphabet.encode(words, self.word_length)
        return lambda numbers: spellings.padded(numbers, self.window)

    def embed(self, descriptions: Tensor) -> Tensor:
        return self.convolution(descriptions)
