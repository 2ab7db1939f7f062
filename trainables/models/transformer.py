"""The `transformer` model: a pretrained encoder that is fine-tuned."""

import json
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from trainables.model import Needs, Size, State, Training, epochs_for, require_positive
from trainables.models.neural import NeuralModel
from trainables.pretrained import ENGLISH, EncoderUnavailable, folder_of, revision_of

if TYPE_CHECKING:
    from trainables.neural.transformer import TransformerNetwork

_PLAIN_ENCODERS = ("bert", "distilbert", "mpnet", "roberta", "xlm-roberta")


@dataclass(frozen=True)
class Transformer(NeuralModel):
    """A pretrained Hugging Face encoder, fine-tuned under a softmax of its mean state (PyTorch)."""

    encoder: str | None = None  # a name on the hub, or a folder; a study chooses one by language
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
        name = self.encoder or ENGLISH
        revision = revision_of(name, self.revision)
        _require_trainable(name, revision)
        if Path(name).is_dir():  # a model on the hub is downloaded and checked by the first fit
            from trainables.neural.torch_globals import using_seed

            with using_seed(0):
                _loaded(name, revision)
        return replace(self, encoder=name, revision=revision)

    def network(self, training: Training) -> "TransformerNetwork":
        from trainables.neural.transformer import TransformerNetwork

        encoder, tokenizer = _loaded(self.encoder or ENGLISH, self.revision)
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


def _loaded(name: str, revision: str | None) -> tuple[Any, Any]:
    from trainables.neural.hugging_face import loading, pretrained

    with loading(name):
        return pretrained(name, revision)


def _require_trainable(encoder: str, revision: str) -> None:
    """Refuse a model that `transformer` cannot fine-tune. `revision` is what `revision_of` gave."""
    config = Path(folder_of(encoder, revision) or "", "config.json")
    try:
        if json.loads(config.read_bytes()).get("model_type") not in _PLAIN_ENCODERS:
            from trainables.neural.transformer import try_architecture  # which takes seconds

            try_architecture(config.parent)
    except Exception as error:  # each architecture has its own
        cause = str(error).strip().partition("\n")[0][:200].removesuffix(".")
        raise EncoderUnavailable(
            f'"{encoder}" cannot be fine-tuned as a text encoder. '
            f"Choose one of BERT's kind, such as {ENGLISH}. The library says: {cause}"
        ) from None
