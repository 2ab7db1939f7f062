"""The public functions of `noise`: `corrupt`, `apply` and `prepare`."""

from collections.abc import Iterable
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from noise.content import Content
from noise.context import Context, filler_from, stock_filler
from noise.kinds import KINDS
from noise.letters import find_alphabet
from noise.operation import Noise, Step, text_steps, use_content, use_letters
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
    """Add noise to each of some texts.

    Args:
        texts: The texts. A missing one stays missing.
        kind: The name of a noise kind, such as "typos", or "recipe" with the parameter `parts`.
            Of a recipe, only the parts that change text are applied.
        level: How much noise, from 0 to 1. `noisesweep list` says what it means for each kind.
        seed: The same seed gives the same noise to the same text at the same position, among texts
            of the same language.
        filler: The texts from which "irrelevant" takes its words, in place of our small stock.
        **parameters: The kind's own parameters, such as `letters` for "typos".

    Returns:
        The noised texts, in the same order.

    Raises:
        ValueError: The kind, the level or a parameter's value is wrong, or the kind changes only
            labels.
        TypeError: `texts` is a single string, or the kind has no such parameter.

    Example:
        >>> import noise
        >>> noise.corrupt(["the parcel is late"], "typos", level=0.1, seed=0)
        ['the fparcel is lae']
    """
    if isinstance(texts, str):
        raise TypeError("Pass a list of texts, not one text: corrupt([text], ...).")
    built = _built(kind, **parameters)
    if not text_steps(built.steps(1)):
        raise ValueError(f"{kind} changes labels, not texts. Use noise.apply on a labelled table.")
    column = pa.array(list(texts), pa.large_string(), from_pandas=True)
    documents = as_documents(pa.table({"text": column}))
    steps = text_steps(_steps(built, level))
    noised = run_steps(documents, steps, seed, _context(documents, filler, steps))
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
    """Add noise to the texts or the labels of a table.

    Args:
        table: An Arrow table with a column `text` and, for label noise, a column `label`. An
            integer column `id` names each row; by default rows are numbered from 0.
        kind: The name of a noise kind, such as "flip", or "recipe" with the parameter `parts`.
        level: How much noise, from 0 to 1. `noisesweep list` says what it means for each kind.
        seed: The same seed gives the same noise.
        context: What `prepare` gave for the whole corpus, if `table` is only a part of it.
        **parameters: The kind's own parameters, such as `matrix` for "confusable".

    Returns:
        A table with `id`, `text`, `label`, `true_label` (the label before noise), `source_id` (the
        row that this one is a copy of, or its own id) and the other columns. Copies come last.

    Raises:
        ValueError: The kind, the level, a parameter's value or a column is wrong, or label noise
            has fewer than two classes.
        TypeError: The kind has no such parameter.

    Example:
        >>> import pyarrow as pa
        >>> import noise
        >>> table = pa.table({"text": ["late again", "wrong sum"], "label": ["post", "billing"]})
        >>> noise.apply(table, "flip", level=1).select(["label", "true_label"]).to_pydict()
        {'label': ['billing', 'post'], 'true_label': ['post', 'billing']}
    """
    documents = _validated(table)
    steps = _steps(_built(kind, **parameters), level)
    context = context or _context(documents, None, steps)
    return run_steps(documents, steps, seed, context).table


def prepare(table: pa.Table, *, filler: Iterable[str] | None = None) -> Context:
    """Gather from a whole corpus what `apply` needs in order to noise it in parts.

    Args:
        table: The whole corpus, with the columns that `apply` takes. Give it an integer `id`, so
            that each row keeps its number in whichever part it is.
        filler: The texts from which "irrelevant" takes its words, in place of our small stock.

    Returns:
        A value for `apply`'s `context`. With it, each row comes out as it would from one call.

    Raises:
        ValueError: There is no column `text`, the ids are not distinct integers, or the filler has
            no words.

    Example:
        >>> import pyarrow as pa
        >>> import noise
        >>> whole = pa.table({"id": [0, 1, 2], "text": ["a", "b", "c"], "label": ["x", "y", "z"]})
        >>> part = noise.apply(whole.slice(2), "flip", level=1, context=noise.prepare(whole))
        >>> part.equals(noise.apply(whole, "flip", level=1).slice(2))
        True
    """
    return _context(_validated(table), filler, steps=None)


def _context(
    documents: pa.Table, filler: Iterable[str] | None, steps: tuple[Step, ...] | None
) -> Context:
    """Gather what these steps need, or with None, what any steps may need."""
    content, letters = (steps is None or use(steps) for use in (use_content, use_letters))
    labels = pa.chunked_array(
        documents["label"].chunks + documents["true_label"].chunks, documents["label"].type
    )
    classes = labels.unique().drop_null().sort()
    return Context(
        classes=classes,
        next_id=(pc.max(documents["id"]).as_py() or 0) + 1,
        filler=stock_filler() if filler is None else filler_from(filler),
        content=Content.of([documents], classes) if content and len(classes) else None,
        letters=find_alphabet([documents]) if letters else None,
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


def _steps(noise: Noise, level: float) -> tuple[Step, ...]:
    if not 0 <= level <= 1:
        raise ValueError(f"The level must be from 0 to 1, not {level}.")
    return noise.steps(float(level))


def _built(kind: str, **parameters: Any) -> Noise:
    if kind == Recipe.kind:
        parts = [{"share": 1, **part} for part in parameters.pop("parts", ())]
        shares = [part.pop("share") for part in parts]
        return Recipe(tuple(zip((_built(**p) for p in parts), shares, strict=True)), **parameters)
    if kind not in KINDS:
        raise ValueError(f'There is no noise kind "{kind}". The kinds: {", ".join(KINDS)}.')
    return KINDS[kind](**parameters)
