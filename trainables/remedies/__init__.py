"""Remedies for wrong labels, by the names that a study gives them.

A remedy stands between the training rows and the model. It gives each row a label and a weight.
"""

from trainables.remedies.base import Remedy
from trainables.remedies.checked_only import CheckedOnly
from trainables.remedies.fix import Fix, Oracle
from trainables.remedies.none import NoRemedy
from trainables.remedies.prune import Prune
from trainables.remedies.relabel import Relabel

REMEDIES: dict[str, type[Remedy]] = {
    remedy.kind: remedy
    for remedy in (
        NoRemedy,
        Prune,
        Fix,
        Relabel,
        CheckedOnly,
        Oracle,
    )
}
