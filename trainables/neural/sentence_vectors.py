"""Sentence vectors from a frozen Hugging Face model."""

import re
from collections.abc import Callable
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import torch
from huggingface_hub import constants, hf_hub_download, list_repo_files, try_to_load_from_cache

from trainables.neural import hugging_face
from trainables.neural.batches import by_length
from trainables.neural.torch_globals import using_seed
from trainables.pretrained import LAYERS, EncoderUnavailable, folder_of
from trainables.sentence_encoder import SentenceVectors

Encode = Callable[[pa.Array], SentenceVectors]

_BATCH_SIZE = 32
_UNUSED = ("pooler.", "decoder.")
_CARD = "README.md"
# E5 was trained with a prompt that only its model card names. A copy keeps its name or its card.
_E5_PROMPT = "query: "
_E5_NAME = re.compile(r"\be5-(small|base|large)(?!.*instruct)", re.IGNORECASE)
_E5_CARD = b'use the "query: " prefix'


@lru_cache(maxsize=1)
def loaded(device: str, own_layers: bool, name: str, **settings: Any) -> Encode:
    """Load a `FrozenEncoder` with these fields. A process keeps the last one that it has used."""
    load: Callable[..., Encode] = _with_own_layers if own_layers else _mean_states
    # Loading draws random numbers for the unused weights that the files lack.
    with hugging_face.loading(name), using_seed(0):
        return torch.inference_mode()(load(device, name, **settings))


def _mean_states(device: str, name: str, revision: str | None, length: int) -> Encode:
    network, tokenizer = hugging_face.pretrained(name, revision, unused=_UNUSED)
    length = min(length, hugging_face.most_tokens(network, tokenizer))
    if network.config.is_encoder_decoder:
        network = network.get_encoder()
    network.to(device).eval()

    def encode(strings: pa.Array) -> SentenceVectors:
        texts = hugging_face.token_ids(tokenizer, strings, length)
        vectors = np.empty((len(strings), network.config.hidden_size), np.float32)
        for rows in by_length(texts.lengths, np.arange(len(strings)), _BATCH_SIZE):
            ids, lengths = (
                torch.tensor(each, device=device)
                for each in (texts.padded(rows, 1), texts.lengths[rows])
            )
            means = hugging_face.mean_state(network, ids, lengths)
            vectors[rows] = torch.nn.functional.normalize(means).cpu().numpy()
        return vectors

    return encode


def _with_own_layers(
    device: str, name: str, revision: str | None, length: int, prompt: str | None
) -> Encode:
    _fetch_list_of_layers(name, revision)
    model = hugging_face.local_first(_sentence_transformer, name, revision)
    model.to(device)
    length = min(length, model.max_seq_length)
    blank = ""
    if network := model.transformers_model:
        blank = hugging_face.blank_text(model.tokenizer)
        length = min(length, hugging_face.most_tokens(network, model.tokenizer))
        model.max_seq_length = length
        model.tokenizer.pad_token = model.tokenizer.pad_token or model.tokenizer.eos_token
    prompt = _own_prompt(model, name, revision) if prompt is None else prompt

    def encode(strings: pa.Array) -> SentenceVectors:
        texts = [text or blank for text in hugging_face.beginnings(strings, length)]
        batches = [np.arange(len(texts))]
        if network:  # The library sorts texts by their characters, which leaves more padding.
            lengths = hugging_face.token_ids(model.tokenizer, strings, length).lengths
            batches = by_length(lengths, batches[0], _BATCH_SIZE)
        options = {"prompt": prompt, "normalize_embeddings": True, "show_progress_bar": False}
        vectors = np.empty((len(texts), model.get_embedding_dimension()), np.float32)
        for rows in filter(len, batches):
            vectors[rows] = model.encode([texts[row] for row in rows], **options)
        return vectors

    return encode


def _fetch_list_of_layers(name: str, revision: str | None) -> None:
    """Ask the hub for the model's list of layers, unless this machine knows whether it has one.

    transformers downloads neither that list nor the model card. From such a copy,
    sentence-transformers would silently take the mean of the states, whatever the model's pooling.
    """
    folder = folder_of(name, revision)
    if folder and (Path(name).is_dir() or (folder / _CARD).exists()):
        return
    if try_to_load_from_cache(name, LAYERS, revision=revision):  # it also knows of absent files
        return
    try:
        files = list_repo_files(name, revision=revision)
    except Exception as error:  # its own, its HTTP library's and the system's
        raise EncoderUnavailable(
            f"this machine lacks its {LAYERS}, which says how it pools, and the hub cannot be "
            f"reached. Connect once, or name a folder that holds the whole model ({error})"
        ) from None
    for file in (LAYERS, _CARD):
        if file in files:
            hf_hub_download(name, file, revision=revision)


def _sentence_transformer(source: str, revision: str | None) -> Any:
    from sentence_transformers import SentenceTransformer

    model = SentenceTransformer(
        source,
        revision=revision,
        device="cpu",
        cache_folder=constants.HF_HUB_CACHE,  # where `folder_of` looks
        local_files_only=Path(source).is_dir(),
        model_kwargs=dict(hugging_face.OPTIONS, dtype=torch.float32),
    )
    if network := model.transformers_model:
        # The library does not tell which weights it has drawn at random, so we map them once more.
        folder = str(folder_of(source, revision))
        hugging_face.with_weights(type(network), folder, _UNUSED, config=network.config)
        hugging_face.require_words(model.tokenizer)
    return model


def _own_prompt(model: Any, name: str, revision: str | None) -> str | None:
    """Give the model's default prompt, or else the one that its authors name for classification."""
    if model.default_prompt_name:
        return model.prompts[model.default_prompt_name]
    if prompt := model.prompts.get("classification") or model.prompts.get("Classification"):
        return prompt
    card = Path(folder_of(name, revision) or "", _CARD)
    is_e5 = _E5_NAME.search(Path(name).name)
    return _E5_PROMPT if is_e5 or (card.is_file() and _E5_CARD in card.read_bytes()) else None
