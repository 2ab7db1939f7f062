"""The character CNN's network."""

from typing import TYPE_CHECKING

from torch import Tensor, nn

from trainables.alphabet import Alphabet
from trainables.model import State
from trainables.neural.character_convolution import CharacterConvolution
from trainables.neural.network import Network
from trainables.sequences import Sequences
from trainables.texts import Texts

if TYPE_CHECKING:
    from trainables.models.char_cnn import CharCnn


class CharCnnNetwork(Network[Sequences]):
    """The highest of overlapping pooled windows is the highest of all, so one maximum does both."""

    def __init__(self, model: "CharCnn", alphabet: Alphabet, classes: int) -> None:
        super().__init__()
        self.alphabet, self.classes = alphabet, classes
        self.least_width, self.length = model.window, model.length
        self.layers = nn.Sequential(
            CharacterConvolution(alphabet, model.filters, model.window, model.stride),
            nn.Dropout(model.dropout),
            nn.Linear(model.filters, classes),
        )

    def basis(self) -> State:
        return {"letters": self.alphabet.letters}

    def encode(self, texts: Texts) -> Sequences:
        return self.alphabet.encode(texts.strings, self.length)

    def forward(self, ids: Tensor, lengths: Tensor) -> Tensor:
        return self.layers(ids)
