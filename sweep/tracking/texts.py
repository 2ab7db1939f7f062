"""Keeping a user's own texts off a shared MLflow server.

An error's message may quote a text too, so of a failure only the kind is sent. So may the answers
of a language model, which then stay in the output folder with the report that names them.
"""

import re
from dataclasses import replace
from pathlib import Path

import pandas as pd
from markupsafe import escape

from sweep.data.catalogue.locations import is_known_corpus
from sweep.results.cells import CellResult, Results
from sweep.store.plans import Plan
from sweep.store.records import Failure
from sweep.store.store import Store
from sweep.study.datasets import DatasetEntry
from sweep.study.loading import stored_study
from sweep.wording import printable

_WITHHELD = "Left out, since it may quote your texts. The output folder has it."
# Every page shows a text in a blockquote. Texts are escaped, so none can end one early.
_QUOTE = re.compile(r"(<blockquote\b.*?</blockquote>\s*)+", re.DOTALL)
_NAME = re.compile(r"[!-~]{0,40}|.{0,6}")  # an answer such as LABEL_1 or 其他 quotes no text


def has_own_texts(plan: Plan) -> bool:
    """Whether any text of the plan, or of its noise, is not from a published corpus."""
    learns_noise = any("pairs" in str(cell.parameters) for cell in plan.cells)
    return learns_noise or not all(map(_is_published, stored_study(plan.study).datasets))


def _is_published(entry: DatasetEntry) -> bool:
    others = [*(entry.compose or ()), *filter(None, [entry.filler])]
    is_known = is_known_corpus(entry)
    return bool(is_known or entry.compose) and not entry.test and all(map(_is_published, others))


def answers_freely(result: CellResult, plan: Plan, store: Store) -> bool:
    """Whether a model that was trained elsewhere gave sentences in place of classes."""
    keys = [key for each in result.evaluations for key in each.evaluation.scores]
    if not keys or result.cell.parameters.get("model.kind") != "existing":
        return False
    answers = store.predictions(keys, ["predicted"])["predicted"].drop_null().unique().to_pylist()
    others = {*answers} - {*plan.corpora[result.cell.corpus_name].classes}
    return not all(map(_NAME.fullmatch, others))


def cell_without_texts(result: CellResult) -> CellResult:
    noised, failure = result.train_set, result.failure
    return replace(
        result,
        train_set=noised and noised.model_copy(update={"examples": ()}),
        failure=failure and Failure(cause=failure.cause.partition(":")[0], traceback=_WITHHELD),
    )


def files_without_texts(paths: list[Path], results: Results, store: Store) -> dict[str, bytes]:
    """Give the reports, `results.csv` and the study. Any other file stays in the output folder."""
    files = {}
    for path in paths:
        if path.suffix == ".html" and any(
            answers_freely(each, results.plan, store) for each in results.cells
        ):
            files[path.name] = _WITHHELD.encode()
        elif path.suffix == ".html":
            files[path.name] = _page_without_texts(path.read_text("utf-8"), results).encode()
        elif path.name == "results.csv":
            table = pd.read_csv(path, dtype=str, keep_default_na=False)
            table.loc[table["status"] == "failed", "message"] = _WITHHELD
            files[path.name] = table.to_csv(index=False).encode()
        elif path.suffix == ".yaml":
            files[path.name] = path.read_bytes()
    return files


def _page_without_texts(page: str, results: Results) -> str:
    """Besides its examples, a page has the errors, and notes that may quote a row of the file."""
    private = {each.failure.cause for each in results.cells if each.failure}
    for corpus in results.plan.corpora.values():
        quotes = {quote for note in corpus.notes for quote in re.findall(r': (".*")', note)}
        private |= {quote for quote in quotes if not any(f'"{x}"' in quote for x in corpus.classes)}
    for each in sorted(private, key=len, reverse=True):
        # A page sets right-to-left words apart with this tag.
        shown = "(?:</?bdi>)*".join(map(re.escape, escape(printable(each, keep="\n\t"))))
        page = re.sub(shown, f"({_WITHHELD})", page)
    return _QUOTE.sub(f"<blockquote>{_WITHHELD}</blockquote>", page)
