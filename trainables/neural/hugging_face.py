"""Loading and running Hugging Face models: never on random weights, nor beyond their positions."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import chain
from logging import getLogger
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import pyarrow as pa
import torch
from torch import Tensor
from transformers import AutoModel, AutoTokenizer
from transformers.utils import logging

from trainables.pretrained import EncoderUnavailable, folder_of
from trainables.sequences import Sequences

T = TypeVar("T")

# With `use_kernels`, the library may fetch compiled code from the hub and run it. Weights of
# another shape are refused by `with_weights`, which names them.
OPTIONS = {"use_kernels": False, "ignore_mismatched_sizes": True}

_TEXTS_AT_ONCE = 1000
_CHARACTERS_A_TOKEN = 50  # far more than any has, so that a huge text is not tokenised whole
_WITHOUT_A_LIMIT = 4096  # tokens. Attention takes memory by the square of a text's length.


def pretrained(
    name: str,
    revision: str | None,
    kind: Any = AutoModel,
    unused: tuple[str, ...] = ("pooler.",),
    dtype: torch.dtype | str = torch.float32,
) -> tuple[Any, Any]:
    """Load a network and its tokenizer. Only weights with a prefix in `unused` may be absent."""

    def load(source: str, revision: str | None) -> tuple[Any, Any]:
        where = {"revision": revision, "trust_remote_code": False}
        network = with_weights(kind, source, unused, dtype=dtype, **where)
        tokenizer = AutoTokenizer.from_pretrained(source, **where)
        require_words(tokenizer)
        return network, tokenizer

    with _quietly():
        return local_first(load, name, revision)


def local_first(load: Callable[[str, str | None], T], name: str, revision: str | None) -> T:
    """Load a cached model as a folder, since by its name the libraries would still ask the hub."""
    if folder := folder_of(name, revision):
        try:
            return load(str(folder), None)
        except (OSError, ValueError, TypeError) as error:  # some files may be still to download
            if Path(name).is_dir() or isinstance(error, EncoderUnavailable):
                raise
    return load(name, revision)


def with_weights(kind: Any, source: str, unused: tuple[str, ...], **options: Any) -> Any:
    """Load a network. The library draws any weights that it does not find, and goes on."""
    network, report = kind.from_pretrained(source, output_loading_info=True, **OPTIONS, **options)
    if misshapen := [name for name, *_ in report["mismatched_keys"]]:
        raise EncoderUnavailable(
            f"its weights for {min(misshapen)} have another shape than its config.json says"
        )
    if missing := [name for name in report["missing_keys"] if not name.startswith(unused)]:
        others = report["unexpected_keys"]
        raise EncoderUnavailable(
            f"it has no weights for {min(missing)}, so it would run on random ones"
            + (f". Its files have other names, such as {min(others)}" if others else "")
        )
    return network


def require_words(tokenizer: Any) -> None:
    if len(tokenizer) <= len(tokenizer.all_special_ids):  # every word would be read as unknown
        raise ValueError("its tokenizer's files are missing. Save the tokenizer beside the weights")


@contextmanager
def loading(name: str) -> Iterator[None]:
    """Turn whatever goes wrong in a block that loads an encoder into `EncoderUnavailable`."""
    try:
        with _quietly():
            yield
    except Exception as error:  # the libraries' own, the hub's and those of the weights' format
        cause = " ".join(str(error).split())[:300]
        raise EncoderUnavailable(f'the encoder "{name}" cannot be loaded: {cause}') from None


@contextmanager
def _quietly() -> Iterator[None]:
    """Hide the libraries' progress bars and notes. The settings belong to the caller's process."""
    shown = logging.is_progress_bar_enabled()
    levels = {
        each: each.level for each in map(getLogger, ("transformers", "sentence_transformers"))
    }
    logging.disable_progress_bar()
    for logger in levels:
        logger.setLevel("ERROR")
    try:
        yield
    finally:
        for logger, level in levels.items():
            logger.setLevel(level)
        if shown:
            logging.enable_progress_bar()


def most_tokens(network: Any, tokenizer: Any) -> int:
    """Give the longest text that the model reads. Many tokenizers do not know that limit."""
    positions = getattr(network.config, "max_position_embeddings", None) or -1
    if positions < 0:  # XLNet says -1, and T5 says nothing
        positions = _WITHOUT_A_LIMIT
    for name, module in network.named_modules():
        padding = getattr(module, "padding_idx", None)
        if name.endswith("position_embeddings") and padding is not None:
            positions = len(module.weight) - padding - 1  # RoBERTa's kin count from beyond it
    return int(min(positions, tokenizer.model_max_length))


def blank_text(tokenizer: Any) -> str:
    """Give what stands for an empty text. Of that, GPT-2's kind would get no token, and fail."""
    return "" if tokenizer("")["input_ids"] else " "


def beginnings(strings: pa.Array, length: int) -> list[str]:
    """Give enough of each text for `length` tokens."""
    return [text[: _CHARACTERS_A_TOKEN * length] for text in strings.to_pylist()]


def token_ids(tokenizer: Any, strings: pa.Array, length: int) -> Sequences:
    """Tokenise each text, and keep at most `length` tokens of it."""
    rows = []
    for first in range(0, len(strings), _TEXTS_AT_ONCE):
        some = beginnings(strings[first : first + _TEXTS_AT_ONCE], length)
        rows += tokenizer(some, truncation=True, max_length=length)["input_ids"]
    lengths = np.array(list(map(len, rows)), np.int64)
    return Sequences(np.fromiter(chain(*rows), np.int32), lengths.cumsum() - lengths, lengths)


def mean_state(network: Any, ids: Tensor, lengths: Tensor) -> Tensor:
    """Give the mean of each row's last states, without those of its padding."""
    lengths = lengths.clamp(min=1)[:, None]
    inside = torch.arange(ids.shape[1], device=ids.device) < lengths
    states = network(input_ids=ids, attention_mask=inside.long()).last_hidden_state
    return (states * inside[..., None]).sum(1) / lengths
