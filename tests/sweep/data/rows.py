"""The 24 rows that the tests of the reader save in many shapes."""

import json

from typer.testing import CliRunner

from sweep.cli.app import app

_TEXTS = {
    "billing": "charged twice for order {}",
    "login": "password reset link {} has expired",
    "delivery": "parcel {} is a week late",
}
ROWS = [(text.format(100 + 3 * n + place), label) for n in range(8) for place, (label, text) in enumerate(_TEXTS.items())]  # fmt: skip
RECORDS = [{"text": text, "label": label} for text, label in ROWS]


def lines(rows, separator=","):
    """Join the fields with no quoting."""
    return "".join(separator.join(row) + "\n" for row in rows)


def json_lines(records):
    return "".join(json.dumps(record) + "\n" for record in records)


def with_texts(changes):
    return [(changes.get(place, text), label) for place, (text, label) in enumerate(ROWS)]


def label_first(rows):
    return [(label, text) for text, label in rows]


def standard_error(*arguments):
    result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stderr


CSV = "text,label\n" + lines(ROWS)
