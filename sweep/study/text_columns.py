"""What a dataset's keys `text` and `remove` do. Training and a saved model must do the same."""

import pyarrow as pa
import pyarrow.compute as pc

_TEXT = pa.large_string()


def joined(table: pa.Table, columns: tuple[str, ...]) -> pa.ChunkedArray:
    """Join several text columns into one, with a line break between those that are filled."""
    text = table[columns[0]].cast(_TEXT)
    for name in columns[1:]:
        first, second = text.fill_null(""), table[name].cast(_TEXT).fill_null("")
        both = pc.and_(pc.not_equal(first, ""), pc.not_equal(second, ""))
        text = pc.binary_join_element_wise(first, second, pc.if_else(both, "\n", "").cast(_TEXT))
    return text


def without(characters: str, texts: pa.ChunkedArray) -> pa.ChunkedArray:
    """Remove each of these characters from every text."""
    pattern = "[" + "".join(rf"\x{{{ord(each):x}}}" for each in characters) + "]"
    return pc.replace_substring_regex(texts, pattern, "")
