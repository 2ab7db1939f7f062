"""Separators, quotes and footers."""

import csv
import io
import random

import pyarrow.parquet as pq
import pytest

from sweep import BadInput
from sweep.data.formats.data_file import ReadOptions
from sweep.data.formats.opening import open_file
from tests.sweep.data.rows import CSV, ROWS, label_first, lines, standard_error, with_texts

OPEN_QUOTE = with_texts({3: '"the total is wrong', 11: 'the box was 15"'})


@pytest.mark.parametrize("name", ["a.tsv", "a.txt", "a.csv"])
def test_commas_in_the_first_text_do_not_beat_the_tab(scan, name):
    rows = with_texts({0: "well, hello, I was charged twice"})
    assert scan(name, lines(label_first(rows), "\t"), header_row=0).pairs == rows
    with pytest.raises(BadInput, match="looks like data.*--header-row"):
        scan(name)


def test_a_tsv_without_tabs_may_have_commas(scan):
    assert scan("a.tsv", CSV).pairs == ROWS


@pytest.mark.parametrize("separator", "\t|")
@pytest.mark.parametrize(
    "rows",
    [OPEN_QUOTE, with_texts({3: '"never closed'}), with_texts({3: '"Late" is kind', 5: '"no"'})],
)
def test_quotes_in_a_file_without_quoting_stay_in_the_texts(scan, rows, separator):
    reading = scan("a.txt", lines([("text", "label"), *rows], separator))
    assert reading.pairs == rows
    assert "quotes to be part of the texts" in reading.notes


def test_an_open_quote_far_down_a_file_is_found(scan):
    rows = [(f"{text} {'and so on ' * 1000}", label) for text, label in ROWS] + OPEN_QUOTE
    assert scan("a.tsv", lines([("text", "label"), *rows], "\t")).pairs == rows


@pytest.mark.parametrize("order", [list, label_first])
def test_an_open_quote_between_commas_is_named_and_an_option_settles_it(scan, order):
    with pytest.raises(BadInput, match="line 5: a quote opens here and closes in line 13.*--quote"):
        scan("a.csv", lines(order([("text", "label"), *OPEN_QUOTE])))
    assert scan("a.csv", quote="none").pairs == OPEN_QUOTE
    assert len(scan("a.csv", quote='"').pairs) == 16


@pytest.mark.parametrize("separator", ",\t")
def test_a_text_of_several_lines_is_not_taken_for_an_open_quote(scan, separator):
    text = f"Dear Anna{separator}\nit is late"
    content = lines([("text", "label"), *with_texts({3: f'"{text}"'})], separator)
    assert scan("a.csv", content).pairs == with_texts({3: text})


def test_a_sample_that_would_end_inside_a_quoted_text_does_not_lose_the_quote(tmp_path, scan):
    rows = [(f"{text}\n" + 'and "so"\ton\n' * 5000, label) for text, label in ROWS]
    with (tmp_path / "a.txt").open("w", newline="") as file:
        csv.writer(file, delimiter="\t").writerows(rows)
    assert scan("a.txt", header_row=0).pairs == rows


def test_a_first_quote_below_the_sample_is_still_a_quote(scan):
    rows = [(f"{text} {'and so on ' * 5000}", label) for text, label in ROWS]
    content = lines([("text", "label"), *rows, ('"late, again"', "login")])
    assert scan("a.csv", content).pairs == [*rows, ("late, again", "login")]


def test_the_header_decides_where_every_text_has_as_many_commas(scan):
    rows = [(f"{text}, again, sadly", label) for text, label in ROWS]
    assert scan("a.csv", lines([("text", "label"), *rows], ";")).pairs == rows


def test_single_quotes_are_found_and_a_leading_apostrophe_is_not_taken_for_one(scan):
    content = lines(label_first(with_texts({0: "'late; again'", 3: "'lost; again'"})), ";")
    expected = with_texts({0: "late; again", 3: "lost; again"})
    assert scan("a.csv", content, header_row=0).pairs == expected
    assert scan("a.csv", header_row=0, separator=";", quote="'").pairs == expected
    for texts in ({0: "'tis late", 3: "'quoted' words", 5: "'all of it'"}, {5: "'all of it'"}):
        assert scan("a.csv", "text,label\n" + lines(with_texts(texts))).pairs == with_texts(texts)


def test_any_separator_can_be_named_and_a_column_without_a_name_by_its_number(scan):
    assert scan("a.csv", lines(ROWS, "^"), separator="^", header_row=0, text="1").pairs == ROWS
    assert scan("a.csv", CSV.replace(",", "\t"), separator="tab").pairs == ROWS


def test_text_that_ran_on_into_unnamed_columns_is_refused_and_a_side_remark_is_not(scan):
    rows = label_first(with_texts({2: "it is late, and then, nothing"}))
    with pytest.raises(BadInput, match='line 4: " and then" is in a column that has no name'):
        scan("a.csv", "label,text,,\n" + lines(rows))
    reading = scan("a.csv", "text,label,,\n" + lines([(*ROWS[0], "ask Anna", ""), *ROWS[1:]]))
    assert reading.pairs == ROWS
    assert "passed over the cells to the right" in reading.notes


@pytest.mark.parametrize(
    "footer",
    ["\nRows exported,24", ",\nTotal,1234.50\n\n", "Total,24", "\n(24 rows)", "\nMade on Monday", "\nSumme,310", "\nAverage,3",
     "\nTotal,24\nExported by,Anna", "\nbilling,8\nlogin,8\nTotal,24", "Total,24\nSource,CRM\n\nMade on Monday"],
)  # fmt: skip
def test_a_footer_is_left_out_and_named(scan, footer):
    reading = scan("a.csv", CSV + footer)
    assert reading.pairs == ROWS
    assert "left out the footer in row" in reading.notes


@pytest.mark.parametrize(
    "last", ["the total is wrong,billing", "order 24 is late,1", "total,login"]
)
def test_a_document_after_a_blank_row_is_no_footer(scan, last):
    assert scan("a.csv", f"{CSV}\n{last}").pairs == [*ROWS, tuple(last.split(","))]


def test_a_short_document_before_a_footer_is_kept_and_a_doubtful_total_is_pointed_out(scan):
    assert scan("a.csv", f"{CSV}\nlate,login\nTotal,25").pairs == [*ROWS, ("late", "login")]
    assert 'kept the last row, though it may be a footer: "Total, 10"' in scan("a.csv", f"{CSV}Total,10").notes  # fmt: skip


def test_inject_takes_the_options_leaves_out_a_footer_and_says_what_it_read(tmp_path):
    (tmp_path / "a.csv").write_text(f"{CSV}new,\n\nRows exported,25".replace(",", "^"))
    options = ["--separator", "^", "--label-map", "login=billing", "--noise", "flip", "--level", 0]
    said = standard_error("inject", tmp_path / "a.csv", tmp_path / "out", *options)
    written = pq.read_table(tmp_path / "out")["label"].to_pylist()
    assert written == ["billing", "billing", "delivery"] * 8 + [""]
    assert 'left out the footer in row 28: "Rows exported, 25"' in said
    assert 'read 25 rows in 2 classes: "billing" 16, "delivery" 8' in said
    assert "kept 1 row with no label" in said


def test_a_table_in_any_dialect_is_read_back_whole_or_gets_a_message(tmp_path):
    words = ["late", "parcel", "it's", "привет", "🙂", "NA", "1,5", "a;b", "x|y", "\\", '5"', "'"]
    words += [",", ", ", '"', '"so"', "\t", "\n", "\r\n", "#", "late", "again", "the", "box"]
    draw, whole, tables = random.Random(0), 0, 300
    for _ in range(tables):
        separator, quote = draw.choice(",;\t|"), draw.choice(['"', '"', '"', "'", ""])
        allowed = [x for x in draw.sample(words, 12) if quote or not {*x} & {separator, "\n"}]
        headed, order = draw.random() < 0.7, draw.choice([list, label_first])
        rows = [
            (" ".join(draw.choices(allowed, k=draw.randint(1, 8))) + f" {n}", draw.choice(["bug", "7", "no reply"]))
            for n in range(draw.randint(20, 60))
        ]  # fmt: skip
        saved, ending = order([("text", "label")] * headed + rows), draw.choice(["\n", "\r\n"])
        content = io.StringIO()
        if quote:
            quoting = draw.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
            settings = {"delimiter": separator, "quotechar": quote, "lineterminator": ending}
            csv.writer(content, quoting=quoting, **settings).writerows(saved)
        else:
            content.write(lines(saved, separator).replace("\n", ending))
        path = tmp_path / ("a.tsv" if separator == "\t" and draw.random() < 0.5 else "a.csv")
        path.write_bytes(content.getvalue().encode())

        def read(path=path, headed=headed, **named):
            options = ReadOptions(
                header_row=None if headed else 0, names=("text", "label"), **named
            )
            file = open_file(path, options)
            return [
                tuple(row.values()) for x in file.strings(file.columns) for row in x.to_pylist()
            ]

        assert read(separator=separator, quote=quote or "none") == order(rows)
        try:
            assert read() == order(rows), (separator, quote, headed)
            whole += 1
        except BadInput:
            pass
    assert whole > 0.85 * tables


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
@pytest.mark.parametrize("order", [list, label_first])
def test_a_lone_carriage_return_is_part_of_its_text(scan, order, ending):
    rows = with_texts({0: "late\ragain", 5: "lost\r\rfor good", 23: "the\rend"})
    content = lines(order(rows)).replace("\n", ending).rstrip()
    assert scan("a.csv", content, header_row=0).pairs == rows
    content = lines(order([("text", "label")])) + content
    assert scan("a.csv", content).pairs == rows
    with pytest.raises(BadInput, match="line 26: 3 fields"):
        scan("a.csv", f"{content}\na,b,c")
    assert scan("a.txt", "".join(f"__label__{y} {x}{ending}" for x, y in rows)).pairs == rows


def test_carriage_returns_end_rows_where_most_rows_end_so(scan):
    content = CSV.replace("\n", "\r") + '"two\nlines",login\r'
    assert scan("a.csv", content).pairs == [*ROWS, ("two\nlines", "login")]
    with pytest.raises(BadInput, match="line 26: 3 fields.*lone carriage return"):
        scan("a.csv", f"{CSV}late,login\rlost,login\n")
