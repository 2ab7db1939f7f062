"""The functions that `noise` offers."""

from collections.abc import Iterable
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from noise.content import Content
from noise.context import Context, filler_from, stock_texts
from noise.kinds import KINDS
from noise.operation import Noise, Step, text_steps, use_content
from noise.recipe import Recipe
from noise.steps import as_documents, run_steps


def corrupt(
    texts: Iterable[str],
    kind: str,
    *,
    level: float,
    seed: int = 0,
    filler: Iterable[str] | None = None,
    **parameters: Any,
) -> list[str]:
    """Noise each text. A recipe gives its text noise and leaves out its label noise."""
    if isinstance(texts, str):
        raise TypeError("Pass a list of texts, not one text: corrupt([text], ...).")
    if not text_steps(_steps(kind, 1, parameters)):
        raise ValueError(f"{kind} changes labels, not texts. Use noise.apply on a labelled table.")
    column = pa.array(list(texts), pa.large_string(), from_pandas=True)
    documents = as_documents(pa.table({"text": column}))
    steps = text_steps(_steps(kind, level, parameters))
    noised = run_steps(documents, steps, seed, _context(documents, filler, content=False))
    return list(noised.table["text"].to_pylist())


def apply(
    table: pa.Table,
    kind: str,
    *,
    level: float,
    seed: int = 0,
    context: Context | None = None,
    **parameters: Any,
) -> pa.Table:
    """Noise a table that has `text`, and `label` for label noise.

    The result has `id`, `text`, `label`, `true_label`, `source_id` and the other columns, with
    any replicas last. To noise a corpus in parts, give its rows an integer `id` and pass
    `context=prepare(whole)`: each row then comes out as it would from one call.
    """
    documents = _validated(table)
    steps = _steps(kind, level, parameters)
    context = context or _context(documents, None, content=use_content(steps))
    return run_steps(documents, steps, seed, context).table


def prepare(table: pa.Table, *, filler: Iterable[str] | None = None) -> Context:
    """Gather from a whole corpus what `apply` needs for any part of it."""
    return _context(_validated(table), filler, content=True)


def _context(documents: pa.Table, filler: Iterable[str] | None, content: bool) -> Context:
    labels = pa.chunked_array(
        documents["label"].chunks + documents["true_label"].chunks, documents["label"].type
    )
    classes = labels.unique().drop_null().sort()
    return Context(
        classes=classes,
        next_id=(pc.max(documents["id"]).as_py() or 0) + 1,
        filler=filler_from(stock_texts() if filler is None else filler),
        content=Content.of([documents], classes) if content and len(classes) else None,
    )


def _validated(table: pa.Table) -> pa.Table:
    if "text" not in table.column_names:
        raise ValueError(f'The table has no column "text", only {", ".join(table.column_names)}.')
    if "id" in table.column_names:
        ids = table["id"]
        if not pa.types.is_integer(ids.type) or ids.null_count or len(ids.unique()) < len(ids):
            raise ValueError('"id" must hold a distinct integer for each row. Rename the column.')
    documents = as_documents(table)
    documents["text"].validate(full=True)  # the kernels trust their input to be UTF-8
    return documents


def _steps(kind: str, level: float, parameters: dict[str, Any]) -> tuple[Step, ...]:
    if not 0 <= level <= 1:
        raise ValueError(f"The level must be from 0 to 1, not {level}.")
    return _built(kind, **parameters).steps(float(level))


def _built(kind: str, **parameters: Any) -> Noise:
    if kind == Recipe.kind:
        parts = [{"share": 1, **part} for part in parameters.pop("parts", ())]
        shares = [part.pop("share") for part in parts]
        return Recipe(tuple(zip((_built(**p) for p in parts), shares, strict=True)), **parameters)
    if kind not in KINDS:
        raise ValueError(f'There is no noise kind "{kind}". The kinds: {", ".join(KINDS)}.')
    return KINDS[kind](**parameters)
