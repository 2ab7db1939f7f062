"""A Hugging Face text classifier that someone has already fine-tuned."""

import numpy as np
import torch
from transformers import AutoModelForSequenceClassification

from trainables.neural.batches import by_length
from trainables.neural.hugging_face import blank_text, most_tokens, pretrained

_BATCH = 32
_LONG = 512  # tokens. A longer text is run alone, since attention takes much memory for it.


class HubClassifier:
    def __init__(self, name: str, revision: str | None, device: str) -> None:
        kind = AutoModelForSequenceClassification
        model, self._tokenizer = pretrained(name, revision, kind, unused=(), dtype="auto")
        self._model = model.to(device).eval()
        config = model.config
        self.classes = tuple(str(config.id2label[number]) for number in range(config.num_labels))
        self._length, self._blank = most_tokens(model, self._tokenizer), blank_text(self._tokenizer)

    @torch.inference_mode()
    def predict(self, texts: list[str]) -> list[str]:
        """Texts of like length share a batch, so that little time is spent on padding."""
        texts = [text or self._blank for text in texts]
        encoded = self._tokenizer(texts, truncation=True, max_length=self._length)
        lengths = np.array([len(ids) for ids in encoded["input_ids"]])
        can_pad = self._tokenizer.pad_token and self._model.config.pad_token_id is not None
        is_alone = (lengths > _LONG) | (not can_pad)
        batches = by_length(lengths, np.flatnonzero(~is_alone), _BATCH)
        best = np.empty(len(texts), np.int64)
        for rows in [*batches, *np.argwhere(is_alone)]:
            batch = {name: [values[row] for row in rows] for name, values in encoded.items()}
            inputs = self._tokenizer.pad(batch, padding=bool(can_pad), return_tensors="pt")
            best[rows] = self._model(**inputs.to(self._model.device)).logits.argmax(1).cpu().numpy()
        return [self.classes[number] for number in best]
