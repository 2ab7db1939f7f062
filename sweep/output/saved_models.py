"""A folder's saved models. Workers reach only the store, so each passes through its outbox."""

import re
import shutil
from pathlib import Path

from pyarrow import fs

from sweep.output.folder import Folder
from sweep.output.model_format import CARD
from sweep.store.plans import Plan

_KEY_DIGITS = 8


def saved_models(folder: Folder, plan: Plan) -> dict[str, str]:
    """By a cell's key, the path within the folder. A name ends with the start of its key."""
    paths = (card.parent.parent for card in folder.models.glob(f"[!.]*/{CARD}"))
    found = {path.name[-_KEY_DIGITS:]: path.relative_to(folder.path).as_posix() for path in paths}
    return {c.key: found[c.key[:_KEY_DIGITS]] for c in plan.cells if c.key[:_KEY_DIGITS] in found}


def collect_models(folder: Folder, plan: Plan) -> None:
    """Cells that share a fit share a model, which is named after the first."""
    titles = {cell.key: cell.title for cell in reversed(plan.cells)}
    for key in titles.keys() & folder.store.outbox.names():
        source = folder.store.outbox / key
        if not (source / CARD).exists():
            continue
        name = re.sub(r"[^\w.]+", "-", titles[key], flags=re.ASCII).strip("-.")[:150]
        draft, target = folder.models / ".draft", folder.models / f"{name}-{key[:_KEY_DIGITS]}"
        shutil.rmtree(draft, ignore_errors=True)
        (draft / CARD).parent.mkdir(parents=True)
        fs.copy_files(source.path, str(draft), source_filesystem=source.system)
        shutil.rmtree(target, ignore_errors=True)
        Path.rename(draft, target)
        source.delete()
