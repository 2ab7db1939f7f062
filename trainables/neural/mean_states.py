"""Sentence vectors from a frozen Hugging Face model."""

from functools import lru_cache
from typing import Any

import numpy as np
import pyarrow as pa
import torch
from numpy.typing import NDArray

from trainables.encoder_revision import EncoderUnavailable
from trainables.neural.batches import by_length
from trainables.neural.torch_globals import using_seed, using_threads
from trainables.neural.transformer import pretrained_encoder, token_ids

_BATCH_SIZE = 32


def mean_states(
    name: str,
    revision: str | None,
    length: int,
    strings: pa.Array,
    device: str,
    threads: int | None,
) -> NDArray[np.float32]:
    """Give the mean of each text's last states, at length 1. Batches hold texts of like length."""
    network, tokenizer = _loaded(name, revision, device)
    texts = token_ids(tokenizer, strings, min(length, tokenizer.model_max_length))
    vectors = np.empty((len(strings), network.config.hidden_size), np.float32)
    with using_threads(threads), torch.inference_mode():
        for rows in by_length(texts.lengths, np.arange(len(strings)), _BATCH_SIZE):
            lengths = texts.lengths[rows].clip(min=1)
            inside = torch.tensor(np.arange(lengths.max()) < lengths[:, None], device=device)
            ids = torch.tensor(texts.padded(rows, lengths.max()), device=device)
            states = network(input_ids=ids, attention_mask=inside.long()).last_hidden_state
            sums = (states * inside[..., None]).sum(1)
            vectors[rows] = torch.nn.functional.normalize(sums).cpu().numpy()
    return vectors


@lru_cache(maxsize=1)
def _loaded(name: str, revision: str | None, device: str) -> tuple[Any, Any]:
    try:
        with using_seed(0):  # any weights that the files lack are drawn at random
            network, tokenizer = pretrained_encoder(name, revision)
    except Exception as error:  # its own, the hub's and those of the weights' format
        cause = " ".join(str(error).split())[:300]
        raise EncoderUnavailable(f'the encoder "{name}" cannot be loaded: {cause}') from None
    if network.config.is_encoder_decoder:
        network = network.get_encoder()
    return network.to(device).eval(), tokenizer
