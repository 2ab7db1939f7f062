"""The character CNN's network."""

from torch import Tensor, nn

from trainables.alphabet import Alphabet
from trainables.model import State
from trainables.neural.character_convolution import CharacterConvolution
from trainables.neural.network import Network
from trainables.sequences import Sequences
from trainables.texts import Texts


class CharCnnNetwork(Network[Sequences]):
    """A convolution over characters. One maximum does the work of both pooling layers."""

    def __init__(
        self,
        alphabet: Alphabet,
        classes: int,
        *,
        filters: int,
        window: int,
        stride: int,
        length: int,
        dropout: float,
    ) -> None:
        super().__init__()
        self.alphabet, self.classes = alphabet, classes
        self.least_width, self.length = window, length
        self.layers = nn.Sequential(
            CharacterConvolution(alphabet, filters, window, stride),
            nn.Dropout(dropout),
            nn.Linear(filters, classes),
        )

    def basis(self) -> State:
        return {"letters": self.alphabet.letters}

    def encode(self, texts: Texts) -> Sequences:
        return self.alphabet.encode(texts.strings, self.length)

    def forward(self, ids: Tensor, lengths: Tensor) -> Tensor:
        return self.layers(ids)
