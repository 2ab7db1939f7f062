"""The names that the shell offers for Tab. Where there are none, it offers files."""

from pathlib import Path


def noise_kinds() -> list[str]:
    from noise.kinds import KINDS

    return list(KINDS)


def model_kinds() -> list[str]:
    from trainables.models import MODELS

    return list(MODELS)


def catalogue_names() -> list[str]:
    from sweep.data.catalogue.items import CATALOGUE, COMPOSITIONS

    return [*CATALOGUE, *COMPOSITIONS]


def studies(incomplete: str) -> list[str]:
    """Offer the presets, unless that would hide a file whose name starts in the same way."""
    if "/" in incomplete or any(path.name.startswith(incomplete) for path in Path().iterdir()):
        return []
    from sweep.study.loading import PRESETS

    return list(PRESETS)
