"""The Python interface."""

from collections.abc import Mapping
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import pandas as pd


def run(
    study: str | PathLike[str] | Mapping[str, Any],
    *,
    out: str | PathLike[str],
    store: str | Path | None = None,
    address: str | None = None,
    tracking_uri: str | None = None,
    quiet: bool = False,
) -> "pd.DataFrame":
    """Run what is left of a study, and give the rows of its `results.csv`.

    `study` is a file, a preset's name or a dict, in which a dataset may be a DataFrame. Bad input
    raises `BadInput`. A failed cell does not raise: it warns, and its rows say so in `status`.
    """
    import warnings

    from sweep.corpus.frames import with_frames_saved
    from sweep.display import Display
    from sweep.folder import Folder
    from sweep.pipeline import run_study
    from sweep.study.loading import load_study

    folder = Folder(Path(out), store)
    if isinstance(study, Mapping):
        study = with_frames_saved(study, folder)
    with Display(quiet) as display:
        results = run_study(load_study(study), folder, display, address, tracking_uri)
    for outcome in results.unfinished:
        warnings.warn(f"{outcome.cell.title} failed: {outcome.error}", stacklevel=2)
    return results.table
