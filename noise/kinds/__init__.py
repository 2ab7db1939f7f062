"""Every noise kind, by the name that a study gives it."""

from noise.kinds.historical import Historical
from noise.kinds.irrelevant import Irrelevant
from noise.kinds.labels import Duplicates, FlipClasses
from noise.kinds.truncate import Truncate
from noise.kinds.typos import Typos
from noise.operation import Noise

KINDS: dict[str, type[Noise]] = {
    kind.kind: kind
    for kind in (
        Historical,
        Truncate,
        Irrelevant,
        FlipClasses,
        Duplicates,
        Typos,
    )
}
