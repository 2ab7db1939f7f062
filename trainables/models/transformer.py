"""The `transformer` model: a pretrained encoder that is fine-tuned."""

import json
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from trainables.encoder_revision import DEFAULT_ENCODER, EncoderUnavailable, revision_of
from trainables.model import Needs, Size, State, Training, epochs_for, require_positive
from trainables.models.neural import NeuralModel

if TYPE_CHECKING:
    from trainables.neural.transformer import TransformerNetwork

_PLAIN_ENCODERS = ("bert", "distilbert", "mpnet", "roberta", "xlm-roberta")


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
        """Check the encoder, and pin it to its exact commit on the hub or its folder's hash."""
        revision = revision_of(self.encoder, self.revision)
        _require_trainable(self.encoder, revision)
        return replace(self, revision=revision)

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


def _require_trainable(encoder: str, revision: str) -> None:
    """Refuse a model that `transformer` cannot fine-tune. `revision` is what `revision_of` gave."""
    from huggingface_hub import try_to_load_from_cache

    config = Path(encoder, "config.json")
    if not config.is_file():
        config = Path(try_to_load_from_cache(encoder, "config.json", revision=revision))
    try:
        if json.loads(config.read_bytes()).get("model_type") not in _PLAIN_ENCODERS:
            from trainables.neural.transformer import try_architecture  # which takes seconds

            try_architecture(config.parent)
    except Exception as error:  # each architecture has its own
        cause = str(error).strip().partition("\n")[0][:200].removesuffix(".")
        raise EncoderUnavailable(
            f'"{encoder}" cannot be fine-tuned as a text encoder. '
            f"Choose one of BERT's kind, such as {DEFAULT_ENCODER}. The library says: {cause}"
        ) from None
