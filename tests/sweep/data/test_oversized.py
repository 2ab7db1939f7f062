"""Small files that stand for enormous content are refused, under caps on memory and time."""

import gzip
import json
import re
import subprocess
import sys
import zipfile

import openpyxl
import pytest

from sweep.data.formats import data_file
from tests.sweep.data.rows import ROWS, write_opendocument

# One process reads them all, since its imports cost more than the reading.
READ_UNDER_CAPS = """
import json, resource, sys
from pathlib import Path
from sweep.data.formats.data_file import ReadOptions
from sweep.data.formats.opening import open_file
from sweep.errors import BadInput
from sweep.study.loading import load_study

used = int(Path("/proc/self/statm").read_text().split()[5]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_DATA, (used + 1_000_000_000,) * 2)
resource.setrlimit(resource.RLIMIT_CPU, (60, 60))
for path in Path(sys.argv[1]).iterdir():
    try:
        if path.suffix == ".yaml":
            load_study(path)
        file = open_file(path, ReadOptions(names=("text", "label")))
        outcome = f"read {sum(map(len, file.strings(file.columns)))} rows"
    except BadInput as error:
        outcome = str(error)
    print(json.dumps([path.name, outcome]), flush=True)
"""


def five_gigabytes(start, piece):
    """A gzip file may be many parts in a row, so one part is compressed and then repeated."""
    part = gzip.compress(piece * (5_000_000 // len(piece)))
    return lambda path: path.write_bytes(gzip.compress(start) + part * 1000)


def workbook(*stray_cells, rows=ROWS):
    def write(path):
        book = openpyxl.Workbook()
        for row in [("text", "label"), *rows]:
            book.active.append(row)
        for cell in stray_cells:
            book.active[cell] = "stray"
        book.save(path)

    return write


def spreadsheet_of_repeats(path):
    cell = '<table:table-cell office:value-type="string" table:number-columns-repeated="16000"><text:p>a</text:p></table:table-cell>'
    table = f'<table:table table:name="a"><table:table-row table:number-rows-repeated="1000000">{cell}</table:table-row></table:table>'
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        archive.writestr(
            "content.xml", f"<office:document-content>{table}</office:document-content>"
        )


def text(content):
    return lambda path: path.write_text(content)


def aliases(form):
    levels = (f"a{n}: &a{n} {form.format(', '.join([f'*a{n - 1}'] * 9))}" for n in range(1, 12))
    return text("a0: &a0 {x: y}\n" + "\n".join(levels))


OVERSIZED = {
    "aliases.yaml": (aliases("[{}]"), "too large for a study"),
    "merges.yaml": (aliases("{{<<: [{}]}}"), "too large for a study"),
    "circle.yaml": (text("models: &a [*a]"), "nested more than 50 levels"),
    "deep.yaml": (text("models: " + "[" * 100 + "]" * 100), "nested more than 50 levels"),
    "deeper.yaml": (text("- " * 10_000), "nested more than 50 levels"),
    "long.yaml": (text("- a\n" * 100_000), "too large for a study"),
    "number.yaml": (text("name: !!int " + "9" * 5000), "does not suit its !! tag"),
    "field.csv.gz": (five_gigabytes(b"text,label\n", b"a"), "a line of more than 64 MB"),
    "lines.csv.gz": (five_gigabytes(b'text,label\n"', b"a" * 9999 + b"\n"), "longer than 64 MB"),
    "field.jsonl.gz": (five_gigabytes(b'{"text": "', b"a"), "a line of more than 64 MB"),
    "field.json.gz": (five_gigabytes(b'[{"text": "', b"a"), "more than 1,000 MB"),
    "wide.csv": (text("text,label" + ",a" * 50_000), "more than 16,384 columns"),
    "wide.jsonl": (text("".join(f'{{"{n}": 1}}\n' for n in range(20_000))), "more than 16,384 columns"),
    "integer.json": (text(f'[{{"text": "a", "label": {"9" * 100_000}}}]'), "more than 4,300 digits"),
    "integer.jsonl": (text(f'{{"text": "a", "label": {"9" * 100_000}}}'), "line 1: a number has more"),
    "exponent.jsonl": (text(f'{{"text": "a", "label": 1e{"9" * 100}}}'), "read 1 rows"),
    "deep.json": (text("[" * 100_000), "nested too deeply"),
    "deep.jsonl": (text('{"a": ' * 100_000), "nested too deeply"),
    "corner.xlsx": (workbook("XFD1048576"), "column XFD and row 1,048,576"),
    "right.xlsx": (workbook("XFD1", rows=ROWS * 20), "column XFD and row 481"),
    "bottom.xlsx": (workbook("A1048576"), "column B and row 1,048,576"),
    "corner.ods": (lambda path: write_opendocument(path, [*ROWS, 90_000, [("", 'table:number-columns-repeated="999"'), "stray"]]), "column ALL and row 90,025"),
    "repeats.ods": (spreadsheet_of_repeats, "Cannot read repeats.ods"),
}  # fmt: skip


@pytest.mark.skipif(sys.platform != "linux", reason="The caps are set in Linux's way.")
def test_oversized_input_is_refused_by_cause_under_caps_on_memory_and_time(tmp_path):
    for name, (write, _) in OVERSIZED.items():
        write(tmp_path / name)
    run = subprocess.run([sys.executable, "-c", READ_UNDER_CAPS, tmp_path], capture_output=True, text=True)  # fmt: skip
    assert run.returncode == 0, run.stdout + run.stderr[-2000:]
    outcomes = dict(map(json.loads, run.stdout.splitlines()))
    wrong = {x: outcomes[x] for x, (_, cause) in OVERSIZED.items() if not re.search(cause, outcomes[x])}  # fmt: skip
    assert not wrong


def test_long_texts_come_in_short_batches():
    rows = [["a" * 20_000_000]] * 9
    assert [len(each) for each in data_file.rows_to_tables(rows, ["text"])] == [4, 4, 1]
