"""`sweep.predictions`: the rows behind one score of a study."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from sweep.data.spelling.operation import spell_checked
from sweep.errors import BadInput, nearest
from sweep.models.texts import spellcheck_of
from sweep.results.cells import CellResult
from sweep.store.folder import Folder
from sweep.store.plans import Cell, Evaluation, Plan
from sweep.wording import listed

_COLUMNS = ["input_id", "text", "original_text", "label", "true_label", "predicted", "score"]


def predictions_in(folder: Folder, wanted: Mapping[str, Any]) -> pd.DataFrame:
    """Give the rows behind the score that has these values in the table of results."""
    if not (plan := folder.earlier_plan("run")):
        raise BadInput(f"{folder.path} holds no study. Give the folder that run wrote into.")
    cell, evaluation = _only_match(plan, wanted)
    store, corpus = folder.store, plan.corpora[cell.corpus_name]
    result = CellResult.read(cell, store)
    if evaluation not in (each.evaluation for each in result.evaluations):
        raise BadInput(f"{cell.title} has no score: {result.error}.")

    folds = [store.predictions_by_row([key], "predicted", "score") for key in evaluation.scores]
    rows = pd.concat(each.assign(fold=number) for number, each in enumerate(folds)).sort_index()
    scored, given = (
        store.documents(key).to_pandas().set_index("id")
        for key in (
            evaluation.test_set or cell.train_set,
            (corpus.test if evaluation.test_set else corpus.train).key,
        )
    )
    rows = rows.join(scored).join(given["text"].rename("original_text"), on="source_id")
    if language := spellcheck_of(cell):
        rows["text"] = [spell_checked(text, language)[0] for text in rows["text"]]
    columns = [*_COLUMNS, *([] if evaluation.test_set else ["fold"])]
    return rows.filter(columns).rename_axis("row")


def _only_match(plan: Plan, wanted: Mapping[str, Any]) -> tuple[Cell, Evaluation]:
    scores = [(cell, each) for cell in plan.cells for each in cell.evaluations]
    table = pd.DataFrame(
        cell.axes | {"evaluation": x.name, "test_noise": x.test_noise, "test_level": x.test_level}
        for cell, x in scores
    )
    if "score_keys" in wanted:  # it is a whole row of the results, with its scores
        wanted = {column: wanted[column] for column in table if column in wanted}
    for column, value in wanted.items():
        if column not in table:
            raise BadInput(f'The study has no axis "{column}". {nearest(column, table)}')
        values = table[column]
        table = table[values.map(_spelt) == _spelt(value)]
        if table.empty:
            raise BadInput(f"No such score has the {column} {value}. {_choices(values)}.")
    # Cells may share a score, as all noises do at level 0.
    if len({scores[number][1].scores for number in table.index}) > 1:
        differing = (x for _, x in table.items() if x.nunique(dropna=False) > 1)
        choices = ". ".join(map(_choices, differing))
        raise BadInput(f"{len(table):,} scores fit that, so name more of their axes. {choices}.")
    return scores[table.index[0]]


def _spelt(value: Any) -> str:
    """Spell a value alike whether it was typed, or read from `results.csv`, which has no types."""
    if pd.isna(value) or value == "null":
        return "None"
    try:
        return f"{float(value):.12g}"
    except ValueError:
        return str(value)


def _choices(values: pd.Series) -> str:
    return f"{values.name} has {listed(list(values.map(_spelt).unique()), most=8)}"
