"""Choosing a Hugging Face encoder, and pinning it to its exact files so that a key can name them.

This module imports neither PyTorch nor transformers, since a run may find all its vectors stored.
"""

import hashlib
import json
import re
from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path

ENGLISH = "sentence-transformers/all-MiniLM-L6-v2"
MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
LAYERS = "modules.json"  # lists a model's own pooling and further layers

# The commonest words of English, and of languages that can be written in the same 26 letters.
_ENGLISH_WORDS = re.compile("the|and|of|to|is|that|for|with|you|it|this|my|what|how|not|are|have")
_OTHER_WORDS = re.compile(
    "der|die|das|und|ist|nicht|ich|ein|eine|mit|de|la|le|les|et|est|un|une|des|du|pas|je|"
    "el|los|las|que|en|es|por|para|una|il|di|che|della|uma|het|een|niet|ik|och|att|og|ikke|"
    "nie|jest|bir|yang|tidak|ini|saya|untuk"
)
_WORD = re.compile(r"[^\W\d_]+")
_MOST_IN_OTHER_LANGUAGES = 0.2  # of the texts


class EncoderUnavailable(ValueError):
    """An encoder cannot be found or loaded, or is not the one that was pinned."""


def encoder_for(texts: Sequence[str]) -> str:
    """Give the default encoder for these texts. The English one is twice as fast."""
    others = sum(map(_is_in_another_language, texts))
    return MULTILINGUAL if others > _MOST_IN_OTHER_LANGUAGES * len(texts) else ENGLISH


def _is_in_another_language(text: str) -> bool:
    words = _WORD.findall(text.lower())
    others = sum(not word.isascii() or bool(_OTHER_WORDS.fullmatch(word)) for word in words)
    return others > max(sum(bool(_ENGLISH_WORDS.fullmatch(x)) for x in words), len(words) / 20)


def folder_of(name: str, revision: str | None) -> Path | None:
    """Give the folder where this machine has the model, or a part of it. The hub is not asked."""
    if Path(name, "config.json").is_file():
        return Path(name)
    from huggingface_hub import try_to_load_from_cache

    config = try_to_load_from_cache(name, "config.json", revision=revision)
    return Path(config).parent if isinstance(config, str) else None


def revision_of(name: str, revision: str | None, *, with_layers: bool = False) -> str:
    """Give the commit of a model on the hub, or a hash of a folder.

    The hub is asked only for a model that this machine has never loaded. `with_layers` also hashes
    the folders of the model's own layers.
    """
    if not find_spec("sentence_transformers" if with_layers else "transformers"):
        raise EncoderUnavailable("it needs an extra (pip install 'noisesweep[transformer]')")
    if Path(name, "config.json").is_file():
        return _hash_of(Path(name), with_layers)

    from huggingface_hub import hf_hub_download

    try:
        folder = folder_of(name, revision)
        return (folder or Path(hf_hub_download(name, "config.json", revision=revision)).parent).name
    except Exception as error:  # its own, its HTTP library's and the system's
        cause = str(error).strip().splitlines()[0][:200]
        raise EncoderUnavailable(
            f'"{name}" is no folder with a config.json, and the hub did not give it: {cause}'
        ) from None


def _hash_of(folder: Path, with_layers: bool) -> str:
    paths = sorted(folder.iterdir())
    if with_layers and (folder / LAYERS).is_file():
        try:
            layers = [layer["path"] for layer in json.loads((folder / LAYERS).read_bytes())]
        except (ValueError, TypeError, KeyError) as error:
            raise EncoderUnavailable(f"{folder / LAYERS} is damaged: {error!r}") from None
        paths += sorted(path for each in layers if each for path in (folder / each).rglob("*"))
    digest = hashlib.sha256()
    for path in filter(Path.is_file, paths):
        with path.open("rb") as file:
            hashlib.file_digest(file, lambda: digest)
    return digest.hexdigest()
