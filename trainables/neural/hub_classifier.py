"""A Hugging Face text classifier that someone has already fine-tuned."""

import numpy as np
import torch
from transformers import AutoModelForSequenceClassification, AutoTokenizer

from trainables.neural.transformer import no_progress_bar

_BATCH = 32


class HubClassifier:
    def __init__(self, name: str, revision: str | None, device: str) -> None:
        with no_progress_bar():
            model, report = AutoModelForSequenceClassification.from_pretrained(
                name,
                revision=revision,
                trust_remote_code=False,
                use_kernels=False,
                output_loading_info=True,
            )
            self._tokenizer = AutoTokenizer.from_pretrained(
                name, revision=revision, trust_remote_code=False
            )
        if missing := report["missing_keys"]:
            raise ValueError(f"it has no weights for {min(missing)}, so its labels would be random")
        self._model = model.to(device).eval()
        config = model.config
        self.classes = tuple(str(config.id2label[number]) for number in range(config.num_labels))
        self._length = self._tokenizer.model_max_length
        if self._length > (positions := getattr(config, "max_position_embeddings", self._length)):
            self._length = positions - 2  # RoBERTa and its kin keep two positions for themselves

    @torch.inference_mode()
    def predict(self, texts: list[str]) -> list[str]:
        """Texts of like length share a batch, so that little time is spent on padding."""
        encoded = self._tokenizer(texts, truncation=True, max_length=min(self._length, 10**6))
        order = np.argsort([len(ids) for ids in encoded["input_ids"]], kind="stable")
        can_pad = self._tokenizer.pad_token and self._model.config.pad_token_id is not None
        size, best = _BATCH if can_pad else 1, np.empty(len(texts), np.int64)
        for rows in np.split(order, range(size, len(order), size)):
            batch = {name: [values[row] for row in rows] for name, values in encoded.items()}
            inputs = self._tokenizer.pad(batch, padding=bool(can_pad), return_tensors="pt")
            best[rows] = self._model(**inputs.to(self._model.device)).logits.argmax(1).cpu().numpy()
        return [self.classes[number] for number in best]
