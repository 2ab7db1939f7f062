"""Pinning a Hugging Face encoder to its exact weights, so that a key can name them."""

import hashlib
from importlib.util import find_spec
from pathlib import Path

DEFAULT_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"


class EncoderUnavailable(ValueError):
    """An encoder cannot be found or loaded, or is not the one that was pinned."""


def revision_of(encoder: str, revision: str | None, *, prefer_cached: bool = False) -> str:
    """Give the commit of a model on the hub, or a hash of a folder.

    With `prefer_cached`, the hub is asked only for an encoder that this machine has never loaded.
    """
    if not find_spec("transformers"):
        raise EncoderUnavailable("it needs an extra (pip install 'noisesweep[transformer]')")
    if Path(encoder, "config.json").is_file():
        digest = hashlib.sha256()
        for path in filter(Path.is_file, sorted(Path(encoder).iterdir())):
            with path.open("rb") as file:
                hashlib.file_digest(file, lambda: digest)
        return digest.hexdigest()

    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    try:
        config = prefer_cached and try_to_load_from_cache(encoder, "config.json", revision=revision)
        if not isinstance(config, str):
            config = hf_hub_download(encoder, "config.json", revision=revision)
    except Exception as error:  # its own, its HTTP library's and the system's
        cause = str(error).strip().splitlines()[0][:200]
        raise EncoderUnavailable(
            f'"{encoder}" is no folder with a config.json, and the hub did not give it: {cause}'
        ) from None
    return Path(config).parent.name
