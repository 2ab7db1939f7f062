"""The file of pairs that the noise `learnt` names, read like any other file of the user's."""

from collections.abc import Iterable
from pathlib import Path

from noise.channel.pairs import COLUMNS, Pair
from noise.kinds.learnt import Learnt
from noise.operation import Noise
from sweep.data.corpus.columns import open_entry
from sweep.errors import BadInput
from sweep.progress import Progress
from sweep.study.entries import NoiseEntry
from sweep.study.kinds import LearntEntry, RecipeEntry
from sweep.study.loading import load_table
from sweep.wording import counted

_LEFT_OUT_TO_WARN = 0.02  # of the pairs


def built_noise(entry: NoiseEntry) -> Noise:
    """Build an entry's noise, with the pairs of any `learnt` in it."""
    if isinstance(entry, RecipeEntry):
        return entry.build(built_noise)
    return _learnt(entry) if isinstance(entry, LearntEntry) else entry.build()


def report_pairs(entries: Iterable[NoiseEntry], progress: Progress) -> tuple[str, ...]:
    """Say how many pairs each `learnt` among these entries has used, and how many it left out.

    Where it left out many, show a warning. The warnings are also returned, for a report.
    """
    warnings: list[str] = []
    for entry in entries:
        if isinstance(entry, RecipeEntry):
            warnings += report_pairs(entry.parts, progress)
        elif isinstance(entry, LearntEntry):
            channel = _learnt(entry).channel
            notes = [
                f"learnt from {counted(channel.pairs, 'pair')}, in which "
                f"{channel.words_changed:.1%} of the words are changed"
            ]
            if channel.blank:
                blank = counted(channel.blank, "pair")
                notes.append(f"took {blank} with a blank noisy_text for texts that were lost")
            if channel.left_out:
                left_out = counted(channel.left_out, "pair")
                notes.append(f"left out {left_out} whose two texts do not belong together")
            progress.notes(Path(entry.pairs).name, notes)
            if (share := channel.left_out / (channel.left_out + channel.pairs)) > _LEFT_OUT_TO_WARN:
                warnings.append(
                    f"{share:.1%} of the pairs of {entry.name} were left out, because their two "
                    "texts have little in common, as in mismatched rows. If your texts really get "
                    "garbled like that, level 1 understates the noise and its damage."
                )
                progress.warn(warnings[-1])
    return tuple(dict.fromkeys(warnings))


def _learnt(entry: LearntEntry) -> Learnt:
    path = Path(entry.pairs)
    noise = Learnt(_pairs_in(path), entry.strength)
    try:
        noise.steps(1)
    except ValueError as error:
        raise BadInput(f"{path.name}: {error}.") from None
    return noise


def _pairs_in(path: Path) -> list[Pair]:
    file = open_entry(load_table(path))
    names = [found for name in COLUMNS if (found := file.find(name))]
    if len(names) < len(COLUMNS):
        raise BadInput(
            f'The pairs in {file.name} need the columns "text" and "noisy_text". '
            f"Its columns: {', '.join(file.columns):.300}."
        )
    columns = ((table[name].to_pylist() for name in names) for table in file.strings(names))
    return [pair for right, noisy in columns for pair in zip(right, noisy, strict=True)]
