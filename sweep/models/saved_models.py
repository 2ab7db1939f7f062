"""A folder's saved models. Workers reach only the store, so each passes through its outbox."""

import json
import re
import shutil
from contextlib import suppress
from pathlib import Path
from zipfile import BadZipFile, ZipFile

import yaml
from pyarrow import fs

from sweep.errors import BadInput
from sweep.models.calibration import Calibration, Fall
from sweep.models.model_format import CALIBRATION, CARD, DESCRIPTION, read_card, write_card
from sweep.models.texts import card_of
from sweep.store import migration
from sweep.store.folder import Folder
from sweep.store.path import StorePath, explaining_write_errors
from sweep.store.plans import Cell, Plan
from sweep.store.records import ModelCard
from sweep.study.loading import stored_study

EARLIER_MODEL = "earlier-model"

_KEY_DIGITS = 8
_KEY_FILE = "data/cell.txt"  # in the folder's `model`, whose name holds no key


def saved_models(folder: Folder, plan: Plan) -> dict[str, str]:
    """Give the path of each intact model within the folder, by its cells' key."""
    found = _cells_of_models(folder, plan).items()
    return {
        cell.key: path.relative_to(folder.path).as_posix()
        for path, cell in found
        if is_intact(path)
    }


def _cells_of_models(folder: Folder, plan: Plan) -> dict[Path, Cell]:
    """Give the first of the cells that share each model."""
    wanted = {cell.key[:_KEY_DIGITS]: cell for cell in reversed(plan.cells)}
    found = {path: path.name[-_KEY_DIGITS:] for path in sorted(folder.models.glob("[!.]*"))}
    if (folder.model / _KEY_FILE).is_file():
        found[folder.model] = (folder.model / _KEY_FILE).read_text(errors="replace")[:_KEY_DIGITS]
    wanted |= migration.earlier_fits(plan, {*found.values()} - {*wanted}, folder.store)
    return {path: wanted[digits] for path, digits in found.items() if digits in wanted}


def refuse_others_model(folder: Folder) -> None:
    """`install_model` replaces the folder's `model`, so that must be missing or be ours."""
    if folder.model.exists() and not (folder.model / _KEY_FILE).exists():
        raise BadInput(f"{folder.model} would be overwritten. Choose another folder.")


def keep_promise(folder: Folder, new: Calibration | None) -> Fall | None:
    """Copy the folder's model to `EARLIER_MODEL` if its successor routes markedly fewer texts.

    A copy that does better than both stays. Give what the successor loses beside the copy.
    """
    earlier, last = folder.path / EARLIER_MODEL, _calibration(folder.model)
    kept, is_ours = _calibration(earlier), not earlier.exists() or (earlier / _KEY_FILE).exists()
    stays = kept and kept.fall_to(last) and kept.fall_to(new)
    if is_ours and not stays and last and last.fall_to(new):
        _copy(StorePath.at(folder.model), earlier)
        kept = last
    return kept.fall_to(new) if kept else None


def _calibration(model: Path) -> Calibration | None:
    try:
        return Calibration.model_validate_json((model / CALIBRATION).read_bytes())
    except (OSError, ValueError):
        return None


def install_model(folder: Folder, key: str, saved: str, calibration: Calibration | None) -> None:
    """Make the model that `saved_models` found at `saved` the folder's `model`.

    New answers may change the calibration of a model that they leave as it is. That model may be
    an earlier release's, so it also gets the code that reads a calibration.
    """
    source = folder.path / saved
    if calibration:
        folder.write(source / CALIBRATION, calibration.model_dump_json())
    else:
        (source / CALIBRATION).unlink(missing_ok=True)
    if source != folder.model:
        folder.write(source / _KEY_FILE, key)
        shutil.rmtree(folder.model, ignore_errors=True)
        source.rename(folder.model)
        if not any(folder.models.iterdir()):
            folder.models.rmdir()
    else:
        _write_card_again(source, read_card(source))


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
    _renew_cards(folder, plan)


def _renew_cards(folder: Folder, plan: Plan) -> None:
    """A fit's key holds only its rows, so the same model may now be of columns with other names."""
    if not (models := _cells_of_models(folder, plan)):
        return
    entries = {entry.corpus_name: entry for entry in stored_study(plan.study).datasets}
    for path, cell in models.items():
        with suppress(FileNotFoundError, ValueError):  # a damaged model is trained again
            stored = json.loads((path / CARD).read_bytes())
            card = card_of(entries[cell.corpus_name], plan.corpora[cell.corpus_name], cell)
            if any(stored.get(name) != x for name, x in card.model_dump(mode="json").items()):
                _write_card_again(path, card)


def _write_card_again(model: Path, card: ModelCard) -> None:
    kind = json.loads((model / DESCRIPTION).read_bytes())["kind"]
    needs = (model / "requirements.txt").read_text().splitlines()
    others = [x for x in needs if "noisesweep" not in x and "wheels/" not in x]
    write_card(StorePath.at(model), card, kind, others)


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
        for name in (CARD, DESCRIPTION):
            json.loads((model / name).read_bytes())
        with ZipFile(model / "data/arrays.npz") as arrays:
            return not arrays.testzip() and "flavors" in yaml.safe_load(
                (model / "MLmodel").read_bytes()
            )
    except (OSError, ValueError, TypeError, BadZipFile, yaml.YAMLError):
        return False
