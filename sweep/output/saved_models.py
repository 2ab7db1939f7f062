"""A folder's saved models. Workers reach only the store, so each passes through its outbox."""

import json
import re
import shutil
from pathlib import Path
from zipfile import BadZipFile, ZipFile

import yaml
from pyarrow import fs

from sweep.output.folder import Folder
from sweep.output.model_format import CARD
from sweep.store.path import StorePath, explaining_write_errors
from sweep.store.plans import Plan

_KEY_DIGITS = 8


def saved_models(folder: Folder, plan: Plan) -> dict[str, str]:
    """Give the path of each intact model within the folder, by its cells' key."""
    wanted = {cell.key[:_KEY_DIGITS]: cell.key for cell in plan.cells}
    return {
        key: path.relative_to(folder.path).as_posix()
        for path in sorted(folder.models.glob("[!.]*"))
        if (key := wanted.get(path.name[-_KEY_DIGITS:])) and is_intact(path)
    }


def collect_models(folder: Folder, plan: Plan) -> None:
    """Move finished models from the store's outbox into the folder.

    Cells that share a fit share a model, which is named after the first of them and their key.
    """
    titles, outbox = {cell.key: cell.title for cell in reversed(plan.cells)}, folder.store.outbox
    for key in titles.keys() & outbox.names():
        if (outbox / key / CARD).exists():
            name = re.sub(r"[^\w.]+", "-", titles[key], flags=re.ASCII).strip("-.")[:150]
            _copy(outbox / key, folder.models / f"{name}-{key[:_KEY_DIGITS]}")
            (outbox / key).delete()
    if outbox.exists() and not outbox.names():
        outbox.delete()


def _copy(source: StorePath, target: Path) -> None:
    """The model appears whole or not at all. If the disk is full, the outbox still has it."""
    draft = target.with_name(".draft")
    shutil.rmtree(draft, ignore_errors=True)
    try:
        with explaining_write_errors(target.parent):
            (draft / CARD).parent.mkdir(parents=True)
            fs.copy_files(source.path, str(draft), source_filesystem=source.system)
            shutil.rmtree(target, ignore_errors=True)
            draft.rename(target)
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def is_intact(model: Path) -> bool:
    """Whether a saved model's files can all be read. A damaged model is trained again."""
    try:
        for name in (CARD, "data/model.json"):
            json.loads((model / name).read_bytes())
        with ZipFile(model / "data/arrays.npz") as arrays:
            return not arrays.testzip() and "flavors" in yaml.safe_load(
                (model / "MLmodel").read_bytes()
            )
    except (OSError, ValueError, TypeError, BadZipFile, yaml.YAMLError):
        return False
