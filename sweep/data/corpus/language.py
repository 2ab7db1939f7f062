"""Which letters a file's language has, so that typos in it use no foreign ones."""

from noise.letters import letters_of
from sweep.data.corpus.columns import Columns
from sweep.errors import BadInput
from sweep.progress import Progress
from sweep.study.datasets import TableEntry
from sweep.study.schema import Study

_ROWS = 2000
_CHARACTERS = 500  # of each text


def with_letters_of_its_file(study: Study, progress: Progress) -> Study:
    """Give `letters` to the noise entries that take it and lack it, if the file needs its own."""
    unset = [
        entry
        for entry in study.noise
        if hasattr(entry, "letters") and not (entry.letters or getattr(entry, "alphabet", None))
    ]
    letters = _letters_in(study.datasets[0]) if unset and len(study.datasets) == 1 else None
    if not letters:
        return study
    progress.note(
        f"{study.datasets[0].name}: its letters are not just those of English or Russian, so typos "
        f"use its own: {letters}. Results that were stored with other letters are not reused."
    )
    noise = (x.model_copy(update={"letters": letters}) if x in unset else x for x in study.noise)
    return study.model_copy(update={"noise": tuple(noise)})


def _letters_in(entry: TableEntry) -> str | None:
    """Give the value for the noise parameter `letters`, from rows near the start of the file."""
    texts: list[str] = []
    try:
        columns = Columns.of(entry, labelled=False)
        for table in columns.file.strings(columns.text):
            for column in table.columns:
                sample = column[:: len(table) // _ROWS + 1].drop_null().to_pylist()
                texts += [text[:_CHARACTERS] for text in sample]
            if len(texts) >= _ROWS // 2:
                break
    except BadInput:
        return None  # Reading the dataset reports the same fault, in its proper place.
    return letters_of(texts)
