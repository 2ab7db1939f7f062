"""Split a dataset into training and test rows. All its cells share this one split."""

import warnings
from collections.abc import Callable

import pandas as pd
from pandas.tseries.api import guess_datetime_format

from noise.draws import Draws
from sweep.data.corpus.index import Index, best_labels, keep_rows, sample
from sweep.data.corpus.labels import how_to_map
from sweep.data.formats.data_file import how_to_give
from sweep.data.formats.splits import HELD_OUT
from sweep.errors import BadInput
from sweep.store.copies import Copies
from sweep.store.records import Split
from sweep.study.datasets import DatasetEntry
from sweep.wording import counted, first_few, quoted

TEST_SHARE = 0.3
# Dates that pass for numbers, but do not sort as numbers do.
_NOT_NUMBERS = {
    "%m.%Y": r"\d\d?\.(19|20)\d\d?",  # a spreadsheet drops the last zero of 01.2020
    "%m.%y": r"(0\d|1[0-2])\.\d\d",
    "%m%Y": r"(0?[1-9]|1[0-2])(19|20)\d\d",
    "%d%m%Y": r"[0-3]?\d[0-3]\d(19|20)\d\d",
    "%Y.%m": r"(19|20)\d\d\.([1-9]|1[0-2])",
}


def split(
    rows: Index, entry: DatasetEntry, copies_of: Callable[[Index], Copies], notes: list[str]
) -> tuple[Split, Index, Index]:
    """Give how the split was made, the training rows and the test rows.

    The rows gain `copy_of`, the id of the first of their copies, and `is_near_copy`.
    """
    how, rows = _rows_to_split(rows, entry, notes)
    copies = copies_of(rows := rows.sort_index())
    rows = rows.assign(copy_of=rows["id"].to_numpy()[copies.first], is_near_copy=copies.is_near)
    notes += copies.notes
    if how == "date":
        tested = rows_of_newest_dates(rows["split_by_date"], entry, TEST_SHARE, notes)
    elif how == "group":
        tested = _test_rows_by_group(rows.assign(label=""), "split_by_group")
    elif how == "stratified":
        tested = _test_rows_by_group(rows.assign(label=best_labels(rows)), "copy_of")
    else:
        tested = rows["split"] == "test"

    train, test = rows[~tested], rows[tested]
    if how != "stratified" and len(rows) and (train.empty or test.empty):
        side = "train" if train.empty else "test"
        raise BadInput(f"The split of {entry.name} by {how} leaves no row to {side} on.")
    notes.append(
        f"split into {counted(len(train), 'training row')} and {counted(len(test), 'test row')}"
    )
    lacking = sorted({*train["label"].unique()} - {*test["label"].unique()})
    if lacking and how != "stratified" and not entry.true_label:
        notes.append(
            f"the test set has no row of {first_few(lacking)}, which models still learn. "
            f"To drop a class, {how_to_map(lacking[0], '')}"
        )
    if shared := int(test["copy_of"].isin(train["copy_of"]).sum()):
        are_exact = shared == test["hash"].isin(train["hash"]).sum()
        but = "" if are_exact else ", or have a near copy there"
        notes.append(f"{shared:,} test texts are also in the training set{but}")
    return how, train, test


def _rows_to_split(rows: Index, entry: DatasetEntry, notes: list[str]) -> tuple[Split, Index]:
    """Say how to split, and give the rows that take part. Any given test rows are marked "test"."""
    rows = rows.assign(split=rows["split"].replace({"training": "train", "testing": "test"}))
    if entry.test:
        tested = rows["split"] == "test"
        return "file", pd.concat([sample(rows[~tested], entry.limit), rows[tested]])
    how: Split = "stratified"
    if entry.split_by_date:
        how, rows = "date", keep_rows(rows, rows["split_by_date"].notna(), "no date", notes)
    elif entry.split_by_group:
        how, rows = "group", keep_rows(rows, rows["split_by_group"].notna(), "no group", notes)
    elif held_out := _published_test_split(rows):
        if held_out != "test":
            notes.append(f'took the split "{held_out}" for the test set, as no "test" has labels')
        reason = f'a split other than "train" and "{held_out}"'
        rows = keep_rows(rows, rows["split"].isin(["train", held_out]), reason, notes)
        how, rows = "published", rows.assign(split=rows["split"].replace(held_out, "test"))
    elif rows["split"].notna().any():
        notes.append('the column "split" is ignored, as it does not hold both "train" and "test"')
    return how, sample(rows, entry.limit)


def _published_test_split(rows: Index) -> str | None:
    """Give "test", or else the validation split, if the column `split` has it and "train".

    A dataset that withholds its test labels leaves them empty, or gives each row one such as -1.
    """
    names = {*rows["split"].dropna().unique()}
    if "train" not in names:
        return None
    validation = next((name for name in HELD_OUT if name in names), None)
    if "test" in names and validation:
        train, test = ({*rows["label"][rows["split"] == x].unique()} for x in ("train", "test"))
        return validation if len(test) == 1 and not test & train else "test"
    return "test" if "test" in names else validation


def _test_rows_by_group(rows: Index, column: str) -> pd.Series:
    """Mark a share of each class. A group stays together, in the class of its first row."""
    groups = rows.groupby(column, sort=False).agg(
        id=("id", "first"), label=("label", "first"), rows=("id", "size")
    )
    groups = groups.iloc[Draws(0, "split").uniform(groups["id"].to_numpy()).argsort()]
    of_class = groups.groupby("label")["rows"]
    # A group is tested on if its middle falls within the share, so a class's last one never is.
    middle = of_class.cumsum() - groups["rows"] / 2
    tested = middle < TEST_SHARE * of_class.transform("sum")
    if column != "copy_of" and len(groups) > 1:
        tested.iloc[0] = True  # however few the groups
    return rows[column].isin(groups.index[tested])


def rows_of_newest_dates(
    typed: pd.Series, entry: DatasetEntry, share: float, notes: list[str]
) -> pd.Series:
    """Mark this share of the rows, and note their dates. Rows of one date stay together."""
    rank = _dates(typed.str.strip(), entry).rank()
    newest = rank > min((1 - share) * len(rank) + 0.5, rank.max() - 0.5)
    if newest.any():
        first, last = typed[rank[newest].idxmin()], typed[rank.idxmax()]
        notes.append(f"the test rows are dated from {quoted(first)} to {quoted(last)}")
    return newest


def _dates(typed: pd.Series, entry: DatasetEntry) -> pd.Series:
    if not entry.date_format and (numbers := pd.to_numeric(typed, errors="coerce")).notna().all():
        if form := _form_that_is_no_number(typed):
            raise BadInput(
                f"{entry.name}: dates such as {quoted(typed.iloc[0])} would be sorted wrongly as "
                f"numbers. If they are like {form}, {how_to_give(date_format=form)}."
            )
        return numbers  # years, or Unix times
    try:
        dates = pd.to_datetime(
            typed, format=entry.date_format or "ISO8601", errors="coerce", utc=True
        )
    except ValueError as error:
        raise BadInput(f"{entry.name}: date_format: {error}.") from None
    if dates.isna().any():
        raise BadInput(
            f'{entry.name}: cannot read "{typed[dates.isna()].iloc[0][:60]}" as a date like '
            f"{entry.date_format or '2024-01-31'}. {_forms_that_fit(typed)}"
        )
    return dates


def _form_that_is_no_number(typed: pd.Series) -> str | None:
    """Give the form that all these dates have, unless it orders them as their numbers do."""
    values = typed.drop_duplicates()
    for form, pattern in _NOT_NUMBERS.items():
        if values.str.fullmatch(pattern).all():
            dates = pd.to_datetime(values, format=form, errors="coerce")
            return None if dates.rank().equals(pd.to_numeric(values).rank()) else form
    return None


def _forms_that_fit(typed: pd.Series) -> str:
    """Offer each form that reads all the dates. Whether the day comes first is never guessed."""
    with warnings.catch_warnings(action="ignore"):  # that the day is not where it was expected
        forms = {guess_datetime_format(typed.iloc[0], dayfirst=x) for x in (True, False)} - {None}
    advice = (
        f"If they are like {form}, {how_to_give(date_format=form)}."
        for form in sorted(forms)
        if pd.to_datetime(typed, format=form, errors="coerce", utc=True).notna().all()
    )
    return " ".join(advice) or "Write all the dates in one form, and name it with --date-format."
