import hashlib
from dataclasses import dataclass, replace
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from trainables.model import Needs, Size, State, Training, epochs_for, require_positive
from trainables.models.neural import NeuralModel

if TYPE_CHECKING:
    from trainables.neural.transformer import TransformerNetwork


@dataclass(frozen=True)
class Transformer(NeuralModel):
    """A pretrained Hugging Face encoder, fine-tuned under a softmax of its mean state (PyTorch)."""

    encoder: str = "sentence-transformers/all-MiniLM-L6-v2"  # a name on the hub, or a folder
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
        """With the very commit for its revision, or a hash of the folder."""
        if not find_spec("transformers"):
            raise ValueError("it needs an extra (pip install 'noisesweep[transformer]')")
        if Path(self.encoder, "config.json").is_file():
            digest = hashlib.sha256()
            for path in filter(Path.is_file, sorted(Path(self.encoder).iterdir())):
                with path.open("rb") as file:
                    hashlib.file_digest(file, lambda: digest)
            return replace(self, revision=digest.hexdigest())

        from huggingface_hub import hf_hub_download

        try:
            config = hf_hub_download(self.encoder, "config.json", revision=self.revision)
        except Exception as error:  # its own, its HTTP library's and the system's
            cause = str(error).strip().splitlines()[0][:200]
            raise ValueError(
                f'"{self.encoder}" is no folder with a config.json, '
                f"and the hub did not give it: {cause}"
            ) from None
        return replace(self, revision=Path(config).parent.name)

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
        return replace(super().needs(size), memory_gb=4 + 0.005 * size.megabytes, gpu=0.5)

    def epoch_seconds(self, size: Size) -> float:
        return 1e-3 * min(self.length * size.documents, 2.5e5 * size.megabytes)

    def default_epochs(self, documents: int) -> int:
        return epochs_for(10_000, documents, fewest=2, most=10)
