"""The `transformer` model: a pretrained encoder that is fine-tuned."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from trainables.encoder_revision import DEFAULT_ENCODER, revision_of
from trainables.model import Needs, Size, State, Training, epochs_for, require_positive
from trainables.models.neural import NeuralModel

if TYPE_CHECKING:
    from trainables.neural.transformer import TransformerNetwork


@dataclass(frozen=True)
class Transformer(NeuralModel):
    """A pretrained Hugging Face encoder, fine-tuned under a softmax of its mean state (PyTorch)."""

    encoder: str = DEFAULT_ENCODER  # a name on the hub, or a folder
    revision: str | None = None
    length: int = 128  # tokens; the rest of a text is not read
    learning_rate: float = 0.0001
    dropout: float = 0.1
    clip_norm: float = 1

    kind = "transformer"
    version = 1

    def __post_init__(self) -> None:
        super().__post_init__()
        require_positive(self, "length")

    def resolved(self) -> "Transformer":
        """Pin the revision to the exact commit on the hub, or to a hash of the folder."""
        return replace(self, revision=revision_of(self.encoder, self.revision))

    def network(self, training: Training) -> "TransformerNetwork":
        from trainables.neural.transformer import TransformerNetwork, pretrained_encoder

        encoder, tokenizer = pretrained_encoder(self.encoder, self.revision)
        return TransformerNetwork(
            encoder, tokenizer, training.classes, length=self.length, dropout=self.dropout
        )

    def rebuilt(self, state: State, classes: int) -> "TransformerNetwork":
        from trainables.neural.transformer import TransformerNetwork, saved_encoder

        encoder, tokenizer = saved_encoder(state)
        return TransformerNetwork(
            encoder, tokenizer, classes, length=self.length, dropout=self.dropout
        )

    def needs(self, size: Size) -> Needs:
        memory_gb = 4 + 0.005 * size.megabytes + size.gb_for_classes()
        return replace(super().needs(size), memory_gb=memory_gb, gpu=0.5)

    def epoch_seconds(self, size: Size) -> float:
        return 1e-3 * min(self.length * size.documents, 2.5e5 * size.megabytes)

    def default_epochs(self, documents: int) -> int:
        return epochs_for(10_000, documents, fewest=2, most=10)
