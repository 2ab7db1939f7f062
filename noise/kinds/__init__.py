"""Every noise kind, by the name that a study gives it."""

from noise.kinds.flip import Confusable, Flip
from noise.kinds.historical import Historical
from noise.kinds.irrelevant import Irrelevant
from noise.kinds.learnt import Learnt
from noise.kinds.mojibake import Mojibake
from noise.kinds.ocr import Ocr
from noise.kinds.replace import Keyboard, Substitute
from noise.kinds.some_classes import Duplicates, FlipClasses
from noise.kinds.swap import Swap
from noise.kinds.systematic import Systematic
from noise.kinds.truncate import Truncate
from noise.kinds.typos import Delete, Insert, Typos
from noise.kinds.word_drop import WordDrop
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
        Insert,
        Delete,
        Substitute,
        Swap,
        Keyboard,
        Ocr,
        Mojibake,
        WordDrop,
        Learnt,
        Flip,
        Confusable,
        Systematic,
    )
}
