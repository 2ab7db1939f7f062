"""Measure what dirty data does to a text classifier.

Each function imports what it needs when it is called, so that `import sweep` is quick.
"""

import warnings
from collections.abc import Mapping
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from sweep.errors import BadInput

if TYPE_CHECKING:
    import pandas as pd

__all__ = ["BadInput", "run"]


def run(
    study: str | PathLike[str] | Mapping[str, Any],
    *,
    out: str | PathLike[str],
    store: str | Path | None = None,
    address: str | None = None,
    tracking_uri: str | None = None,
    quiet: bool = False,
) -> "pd.DataFrame":
    """Run a study, or what is left of it, and write its report.

    Args:
        study: A YAML file, a preset's name, or a dict with the keys of such a file. In a dict, a
            dataset may be a DataFrame.
        out: The folder for the report, `results.csv` and MLflow's runs. Running again in the same
            folder computes only what is new.
        store: A folder or a URI for all that is computed, in place of `out/store`.
        address: A running Ray cluster, or "local" for a private Ray on this machine. By default,
            small work runs in this process and all other work on a private Ray.
        tracking_uri: An MLflow server or database, in place of `out/mlflow.db`.
        quiet: Show no progress.

    Returns:
        The rows of `results.csv`, one for each cell and evaluation. A cell that fails does not
        raise: it gives a warning, and its rows say "failed" in the column `status`.

    Raises:
        BadInput: The study or its data has a fault. The message names the cause and the fix.

    Example:
        >>> import pandas as pd
        >>> import sweep
        >>> texts = [f"parcel {n} is late" for n in range(20)]
        >>> texts += [f"invoice {n} is wrong" for n in range(20)]
        >>> frame = pd.DataFrame({"text": texts, "label": ["delivery"] * 20 + ["billing"] * 20})
        >>> study = {"datasets": [frame], "models": ["svm"], "noise": ["flip"], "levels": [0, 1]}
        >>> results = sweep.run(study, out="out/flips", quiet=True)
        >>> results.query("evaluation == 'clean'").groupby("level")["accuracy"].mean().to_dict()
        {0.0: 1.0, 1.0: 0.0}
    """
    from sweep.cli.display import Display
    from sweep.commands.workspace import open_workspace
    from sweep.output.folder import Folder

    folder = Folder(Path(out), store)
    with Display(quiet) as display, open_workspace(folder, display, address, tracking_uri) as space:
        from sweep.commands.run import run_study
        from sweep.data.corpus.frames import with_frames_saved
        from sweep.study.loading import load_study

        if isinstance(study, Mapping):
            study = with_frames_saved(study, folder.path)
        results = run_study(load_study(study), space).results
    for result in results.unfinished:
        warnings.warn(f"{result.cell.title} failed: {result.error}", stacklevel=2)
    return results.table
