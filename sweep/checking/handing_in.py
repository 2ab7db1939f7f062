"""Adding a round's files to a folder's answers, and choosing the sample that judges the data."""

import os
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

from sweep.checking.answer_files import AnswerFile, Known, Lines
from sweep.checking.answers import Answers, Question
from sweep.checking.class_names import NO_CLASS, class_meant
from sweep.checking.labelled_file import LabelledFile
from sweep.checking.ledger import UNSEEN, Answer, Ledger, Sample
from sweep.checking.request import USUAL_SAMPLE, Round
from sweep.checking.trusted import with_trusted
from sweep.errors import BadInput
from sweep.store.folder import Folder
from sweep.wording import counted, first_few, quoted

HOW_TO_RECOVER = (
    "It held the answers of your earlier rounds. Restore it, or repeat those rounds in a new "
    "folder, each with its data and its files of --checked and --fixes."
)
_MOST_NOTED = 5
_FEWEST_CARRIED = 20  # two people may well agree on fewer rows


def gather_answers(data: LabelledFile, given: Round, folder: Folder, notes: list[str]) -> Answers:
    """Add this round's answers to the folder's. Call it in the claimed folder."""
    data = with_trusted(data, {source_of(x, folder): x for x in given.trusted}, folder, notes)
    ledger, rows = (stored := _stored_ledger(folder, data)).with_data(data)
    seed = ledger.seed if given.seed is None else given.seed
    ledger = ledger.model_copy(update={"seed": seed})
    answers = _with_best_sample(ledger, data, rows, given.sample)
    answers = _with_new_classes(answers, given.new_classes)

    contested = _contested(answers)
    for path in given.checked:
        file = AnswerFile.read(path, source_of(path, folder), answers, "true_label")
        answers = _with_checked(answers, file, contested, notes)
    for path in given.fixes:
        file = AnswerFile.read(path, source_of(path, folder), answers, "true_label", "label")
        known = _only_reading(file, file.readings(answers), answers)
        lines = file.as_answers(known, file.fixes(known, answers, notes), answers, None)
        answers = _with_lines(answers, file, lines, {x for x in contested if x[0] is None}, notes)

    if given.checked:  # these may show that their sample is spent
        answers = _with_best_sample(answers.ledger, data, rows, given.sample)
    answers = _with_first_votes(answers, stored)
    notes += _remarks(answers, before=ledger)
    return answers


def keep_answers(answers: Answers, folder: Folder) -> None:
    """Write the ledger, with today's labels as the latest that are free of the sample's answers."""
    ledger, sample = answers.ledger, answers.sample
    if not len(answers.judged.copied):
        pairs = enumerate(zip(sample.labels, ledger.labels, strict=True))
        changed = {row: now for row, (first, now) in pairs if now != first}
        ledger = ledger.with_sample(
            answers.number, sample.model_copy(update={"relabelled": changed})
        )
    folder.write(folder.answers, ledger.model_dump_json(exclude_defaults=True))


def source_of(path: Path, folder: Folder) -> str:
    """Name a file of answers. A DataFrame is saved at a new path each time, but under one name."""
    path = path.absolute()
    is_frame = path.is_relative_to(folder.path / "data")
    return path.name if is_frame else os.path.relpath(path, folder.path)


def _stored_ledger(folder: Folder, data: LabelledFile) -> Ledger:
    try:
        rows = data.table.append_column("label", pa.array(data.unmapped_labels))
        ledger = Ledger(**folder.stored_answers(rows, data.column))
        count = len(ledger.texts)
        is_void = folder.answers.exists() and not ledger.model_fields_set
        if is_void or len(ledger.rows()) != count or any(x.row >= count for x in ledger.answers):
            raise ValueError
    except (ValueError, TypeError, KeyError):
        raise BadInput(f"{folder.answers} is damaged. {HOW_TO_RECOVER}") from None
    return ledger


def _with_best_sample(
    ledger: Ledger, data: LabelledFile, rows: pd.DataFrame, size: int | None
) -> Answers:
    """Take the seed's sample that says most about the data. If all are spent, draw a new one."""
    key, known = data.key, rows["known"].sort_index()
    numbers = [n for n, sample in enumerate(ledger.samples) if sample.seed == ledger.seed]
    held = [_with_size(Answers(ledger, data, known, number), size or 0) for number in numbers]

    def merit(each: Answers) -> tuple[bool, int, bool, int]:
        is_own, checked = each.sample.drawn_for == key, len(each.checked)
        return is_own and checked > 0, checked, is_own, each.number

    if usable := [each for each in held if not each.judged.is_spent]:
        return max(usable, key=merit)
    new = Sample(seed=ledger.seed, salt=key, drawn_for=key).with_rows(rows, len(ledger.texts))
    size = size or (ledger.samples[-1].size if ledger.samples else USUAL_SAMPLE)
    number = len(ledger.samples)
    return _with_size(Answers(ledger.with_sample(number, new), data, known, number), size)


def _with_size(answers: Answers, size: int) -> Answers:
    """Make the sample at least this long. It never gets shorter."""
    size = max(size, answers.sample.size)
    reach = max(answers.sample.reach, float(answers.lots.iloc[:size].max()))
    sample = answers.sample.model_copy(update={"size": size, "reach": reach})
    return replace(answers, ledger=answers.ledger.with_sample(answers.number, sample))


def _with_first_votes(answers: Answers, before: Ledger) -> Answers:
    """Note the votes of the rows that are asked for the first time. No answer can be in them."""
    if not (votes := answers.data.votes):
        return answers
    sample, lots, known = answers.sample, answers.lots, answers.known
    reach = before.samples[answers.number].reach if answers.number < len(before.samples) else -1
    is_new = (lots > reach) | (known[lots.index] >= len(before.texts))
    new = votes.table[votes.table["row"].isin(lots.index[is_new & (lots <= sample.reach)])]
    first = dict(sample.votes)
    for row, source, label in zip(known[new["row"]], new["source"], new["written"], strict=True):
        first[row] = first.get(row, {}) | {source: label}
    sample = sample.model_copy(update={"votes": first})
    return replace(answers, ledger=answers.ledger.with_sample(answers.number, sample))


def _with_new_classes(answers: Answers, names: Sequence[str]) -> Answers:
    """Add new classes, and refuse one that is only another spelling of a class."""
    classes, new = answers.classes, list(answers.ledger.new_classes)
    for name in (each.strip() for each in names if each.strip() not in (*classes, *new)):
        if not name or name == NO_CLASS:
            raise BadInput(f'"{name}" cannot be the name of a new class.')
        if known := class_meant(name, (*classes, *new, NO_CLASS)):
            raise BadInput(f'The new class "{name}" is another spelling of "{known}". Use that.')
        new.append(name)
    return replace(answers, ledger=answers.ledger.model_copy(update={"new_classes": tuple(new)}))


def _with_checked(
    answers: Answers, file: AnswerFile, contested: set[Question], notes: list[str]
) -> Answers:
    """Add a file to the sample that has asked for all its rows, even the blank ones."""
    if file.file.find("suggested_label"):
        raise BadInput(
            f"{file.name} holds suspects, which are no random sample and would bias the estimate. "
            "Give it as --fixes, and check.csv as --checked."
        )
    if not (labels := file.true_labels(answers)).count():
        raise BadInput(f"No row of {file.name} has a true_label yet. Fill it in from the top.")
    readings, disputed = file.readings(answers), [row for _, row in contested]
    if len(labels) >= len(answers.lots) > answers.sample.size:  # the data itself, and no form
        is_filled = labels.notna().to_numpy()
        file, labels = replace(file, lines=file.lines[is_filled]), labels[is_filled]
        readings = [known[is_filled] for known in readings]
    if not any(answers.sample.has_asked(known) for known in readings):
        longer = _with_size(answers, len(labels))  # as for the same data in another folder
        answers = longer if any(longer.sample.has_asked(x) for x in readings) else answers

    samples = answers.ledger.samples
    asked = [x for x in readings if any(sample.has_asked(x) for sample in samples)]
    if not (asked := asked or [x for x in readings if np.isin(x, disputed).all()]):
        place = labels.index[answers.sample.lots(readings[0]) > answers.sample.reach][0]
        raise BadInput(
            f"{file.name}, {place}: that row is not in the random sample, and a chosen row would "
            "bias the estimate. Is this the form of another audit, or of other labels? Its answers "
            "can still train the model: give it as --fixes."
        )
    known = _only_reading(file, asked, answers)

    def fit(number: int) -> tuple[bool, bool, bool]:
        answered = [each.row for each in answers.ledger.answers if each.sample == number]
        is_repeat = bool(np.isin(known[labels.notna()], answered).all())
        return samples[number].has_asked(known), is_repeat, number == answers.number

    number = max(range(len(samples)), key=fit)
    if (seed := samples[number].seed) != answers.sample.seed:
        raise BadInput(f"{file.name} is of the sample of another seed. Give --seed {seed} with it.")
    sample = number if samples[number].has_asked(known) else None
    lines = file.as_answers(known, labels, answers, sample)
    return _with_lines(answers, file, lines, contested, notes)


def _only_reading(file: AnswerFile, readings: list[Known], answers: Answers) -> Known:
    """Of several readings, take one under which the doubtful lines only repeat earlier answers."""
    name = answers.data.name
    if len(readings) > 1:
        typed = file.lines["true_label"].replace("", None).fillna(file.lines["label"])
        doubtful = (np.ptp(readings, axis=0) > 0) & (typed != "").to_numpy()
        said = {(x.row, x.label) for x in answers.ledger.answers}
        readings = [
            x for x in readings if said.issuperset(zip(x[doubtful], typed[doubtful], strict=True))
        ]
        if not readings:
            raise BadInput(
                f"{file.name}, {typed.index[doubtful][0]}: that number or id has stood for several "
                "texts in this folder. Add the column text."
            )
    if len(readings[0]) and (answers.rows_by_known[readings[0]] == UNSEEN).all():
        raise BadInput(f"No row of {file.name} is in {name}. Is it the form of earlier data?")
    return readings[0]


def _contested(answers: Answers) -> set[Question]:
    """Find the questions that have had different answers."""
    labels = set(map(answers.claim, answers.log))
    return {question for question, n in Counter(each[:2] for each in labels).items() if n > 1}


def _with_lines(
    answers: Answers,
    file: AnswerFile,
    lines: Lines,
    contested: set[Question],
    notes: list[str],
) -> Answers:
    """Add those answers of a file that are news, and say what they change.

    A checker's later answer replaces their own earlier one, and another checker's stands beside it.
    A file that answers nothing but contested rows settles them.
    """
    notes += (f"in {file.name}, {note}" for note in file.file.notes)
    lines, questions = _as_continued(file, lines, answers), defaultdict(list)
    for sample, row in contested:
        questions[row].append(sample)
    if settles := all(answer.row in questions for answer, _ in lines):
        lines = [
            (answer.model_copy(update={"sample": sample, "settles": True}), is_timed)
            for answer, is_timed in lines
            for sample in questions[answer.row]
        ]
    new = _news(answers, lines, settles)
    ledger = answers.ledger.model_copy(update={"answers": [*answers.ledger.answers, *new]})
    after = replace(answers, ledger=ledger)
    notes += _changes_by(file.name, [answer for answer, _ in lines], new, answers, after)
    return after


def _as_continued(file: AnswerFile, lines: Lines, answers: Answers) -> Lines:
    """Credit a file that names no checker to the one whose work it goes on with, if there is one.

    It does if it repeats all their answers, as a form does that was saved under a new name.
    """
    if (file.lines["checker"] != "").any():
        return lines
    checkers = [x.checker for x in answers.log if x.file == file.source and x.checker]
    if not checkers:
        said, claims = defaultdict(set), {answers.claim(answer) for answer, _ in lines}
        drawn = set(answers.known[answers.drawn])
        for answer in (x for each in answers.voices.values() for x in each.values()):
            if answer.sample is None or answer.row in drawn:
                said[answer.checker].add(answers.claim(answer))
        checkers = [
            x for x, own in said.items() if x and own <= claims and len(own) >= _FEWEST_CARRIED
        ]
    if not checkers or checkers[-1] == file.source:
        return lines
    # What the file carries over stays with the checker who said it.
    first = {answers.claim(x): x.checker for x in reversed(answers.log)}
    return [
        (x.model_copy(update={"checker": first.get(answers.claim(x)) or checkers[-1]}), is_timed)
        for x, is_timed in lines
    ]


def _news(answers: Answers, lines: Lines, settles: bool) -> list[Answer]:
    """Leave out what was said before, so that an old download undoes no later correction."""
    claim, said, times = answers.claim, defaultdict(set), {}
    for answer in answers.log:
        said[answer.checker].add(claim(answer))
        times[answer.checker, answer.sample, answer.row] = answer.time
    claims = {claim(answer) for answer, _ in lines}
    is_copy = not settles and any(claims <= each for each in said.values())

    def is_new(answer: Answer, is_timed: bool) -> bool:
        if is_timed:
            return answer.time > times.get((answer.checker, answer.sample, answer.row), -1)
        repeats = (said[answer.checker], () if settles else said[""])
        return not is_copy and not any(claim(answer) in each for each in repeats)

    return [answer for answer, is_timed in lines if is_new(answer, is_timed)]


def _changes_by(
    name: str, lines: list[Answer], new: list[Answer], before: Answers, after: Answers
) -> Iterator[str]:
    def latest(answers: Answers, answer: Answer) -> str | None:
        voices = answers.voices.get((answer.sample, answer.row))
        return answers.label_of([*voices.values()][-1]) if voices else None

    if not new:
        yield f"{name} adds nothing: the folder has all its answers"
    rows = after.rows_by_known
    undisputed = [x for x in lines if rows[x.row] != UNSEEN and not after.is_disputed(x)]
    replaced = [
        f"row {rows[x.row]}: {quoted(now)} replaces your earlier {quoted(old)}"
        for x in undisputed
        if (old := latest(before, x)) and (now := latest(after, x)) and old != now
    ]
    yield from replaced[:_MOST_NOTED]
    if len(replaced) > _MOST_NOTED:
        yield f"{len(replaced) - _MOST_NOTED:,} more answers replace earlier ones"
    if stale := [rows[x.row] for x in undisputed if latest(after, x) != after.label_of(x)]:
        yield (
            f"{name} has older answers for {counted(len(stale), 'row')}, first row {stale[0]}. The "
            "later ones stay. To go back, give only those rows in a new file"
        )


def _remarks(answers: Answers, before: Ledger) -> Iterator[str]:
    """Say what has become of the answers, and of the sample."""
    ledger, standing = answers.ledger, {each.row: each for each in answers.log}.values()
    if before.answers:
        yield f"answers kept from earlier rounds: {len({x.row for x in before.answers}):,}"
    if gone := [each for each in standing if answers.rows_by_text[each.row] == UNSEEN]:
        yield (
            f"this run leaves out {counted(len(gone), 'answer')} whose text is no longer in the "
            "data. An answer counts again if its text comes back"
        )
    if unknown := [each.label for each in standing if not answers.label_of(each)]:
        yield (
            f"{counted(len(unknown), 'answer')} cannot be used, since {quoted(unknown[0])} is no "
            "longer one class of the data. If you renamed or merged it, give --label-map OLD=NEW. "
            "If it is still a class, give --new-class"
        )
    if any(x.seed == ledger.seed for x in ledger.samples[: answers.number]) and (
        answers.number >= len(before.samples)
    ):
        yield (
            "the sample's rows were changed or deleted unlike the others, so it cannot judge this "
            "data. There is a new one to check. The old answers still train the model"
        )
    elif len(copied := answers.judged.copied):
        yield (
            f"the sample's answers seem to have been copied into {counted(len(copied), 'label')}. "
            "It judges the labels that those rows had before"
        )
    if (votes := answers.judged_votes) and (names := [*filter(None, votes.copied)]):
        yield (
            f"the votes that {first_few(names)} gave after the sample was drawn follow its answers "
            "so closely that they may be copies. The sample does not judge them"
        )
    checked = answers.checked
    latest = answers.by_person.reindex(checked.index).fillna(NO_CLASS)
    if len(torn := checked.index[checked != latest]):
        yield (
            f"fixes differ from {len(torn):,} of the random sample's answers, first in row "
            f"{torn[0]}. Estimates use the sample's answers. To change one, use --checked"
        )
