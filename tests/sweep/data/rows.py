"""The 24 rows that the tests of the reader save in many shapes."""

import json
import zipfile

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


def write_opendocument(path, rows):
    """Each cell is a text, or a text and its attributes. A row may be a number of blank rows."""

    def cell(text, attributes=""):
        if not text:
            return f"<table:{'table' if attributes else 'covered-table'}-cell {attributes}/>"
        return f'<table:table-cell office:value-type="string" {attributes}><text:p>{text}</text:p></table:table-cell>'

    def row(cells):
        if isinstance(cells, int):
            return f'<table:table-row table:number-rows-repeated="{cells}"><table:table-cell/></table:table-row>'
        inner = "".join(cell(x) if isinstance(x, str) else cell(*x) for x in cells)
        return f"<table:table-row>{inner}</table:table-row>"

    table = f'<table:table table:name="a">{"".join(map(row, rows))}</table:table>'
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        archive.writestr(
            "content.xml", f"<office:document-content>{table}</office:document-content>"
        )
