"""A user's own function as a noise kind."""

from collections.abc import Iterator
from dataclasses import dataclass
from random import Random

import pyarrow as pa

from noise.buffers import with_columns
from noise.context import Context
from noise.draws import Draws
from noise.operation import Noised, Operation
from sweep.errors import BadInput
from sweep.study.own.code import Code, accepted_by, errors_as_bad_input

_OFFERED = ("text", "label", "classes", "level", "random")


@dataclass(frozen=True)
class OwnNoise(Operation):
    """The user's function, called for each row with a generator that is seeded for that row."""

    code: Code

    version = 1

    @property
    def kind(self) -> str:  # type: ignore[override]
        return self.code.path

    def apply(self, table: pa.Table, level: float, draws: Draws, context: Context) -> Noised:
        column = "text" if self.changes == "text" else "label"
        with errors_as_bad_input(self.kind):
            values = pa.array(self._values(table, column, level, draws, context), pa.large_string())
        return Noised(with_columns(table, **{column: values}))

    def _values(
        self, table: pa.Table, column: str, level: float, draws: Draws, context: Context
    ) -> Iterator[str | None]:
        function, classes, key = self.code.load(), context.classes.to_pylist(), int(draws.key)
        names, allowed = list(accepted_by(function, dict.fromkeys(_OFFERED))), set(classes)
        for row in table.select(["id", "text", "label"]).to_pylist():
            if row[column] is None:
                yield None
                continue
            row |= {"classes": classes, "level": level, "random": Random(key << 64 | row["id"])}
            value = function(**{name: row[name] for name in names}, **self.code.parameters)
            if not isinstance(value, str) or (column == "label" and value not in allowed):
                wanted = "a text" if column == "text" else "one of the classes"
                raise BadInput(f"{self.kind} must give {wanted}, and gave {value!r:.80}.")
            yield value


@dataclass(frozen=True)
class OwnTextNoise(OwnNoise):
    """A function that gives a row's new text."""

    changes = "text"


@dataclass(frozen=True)
class OwnLabelNoise(OwnNoise):
    """A function that gives a row's new label."""

    changes = "labels"


def own_noise(code: Code) -> Operation:
    """A function that takes `label` gives the new label. Any other gives the new text."""
    takes_label = "label" in code.arguments_among(_OFFERED)
    return OwnLabelNoise(code) if takes_label else OwnTextNoise(code)
