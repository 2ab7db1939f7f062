"""Whether a model names its classes as a dataset does. If not, its accuracy would mean nothing."""

import shlex
from collections.abc import Collection

from sweep.errors import BadInput, nearest
from sweep.models.existing.model import ExistingModel
from sweep.wording import class_list


def require_same_classes(
    model: ExistingModel, predicted: Collection[str], dataset: str, labels: Collection[str]
) -> None:
    """Refuse a model whose classes look like the dataset's under other names.

    `predicted` has the classes as the model names them: all of them, or those that it gave on a
    sample. Either side may have classes that the other lacks. If both do, the user must confirm
    that by mapping one of them to itself.
    """
    given, renamed = model.name, model.renamed
    for own, new in renamed.items():
        if model.classes and own not in model.classes:
            hint = nearest(own, model.classes)[:500]
            raise BadInput(f'--class {own}={new}: {given} has no class "{own}". {hint}')
        if labels and new != own and new not in labels:
            hint = nearest(new, labels)[:500]
            raise BadInput(f'--class {own}={new}: {dataset} has no class "{new}". {hint}')
    reached = {renamed.get(name, name) for name in (*predicted, *renamed)}
    strange, unreached = sorted(reached - {*labels}), sorted({*labels} - reached)
    shared = reached & {*labels}
    if not (strange and unreached) or (shared and renamed.keys() & strange):
        return
    otherwise = "If that column holds no labels, give stress --no-labels."
    if shared:
        otherwise = f"If the classes really differ, confirm it with {_option(*strange[:1] * 2)}."
    # Only a name that differs in case alone is known to be the same class.
    spelt = {name.casefold(): name for name in unreached}
    alike = (_option(own, spelt[own.casefold()]) for own in strange if own.casefold() in spelt)
    example = next((f", such as {option}" for option in alike), "")
    raise BadInput(
        f"{given} predicts {class_list(sorted(reached))}, and {dataset} has "
        f"{class_list(sorted(labels))}. Only the model has {class_list(strange)}. Say which is "
        f"which with --class FROM=TO for each class (in a study, classes:){example}. {otherwise}"
    )


def _option(own: str, new: str) -> str:
    return f"--class {shlex.quote(f'{own[:60]}={new[:60]}')}"
