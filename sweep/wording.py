"""Helpers for the sentences that users read."""


def counted(count: int, noun: str) -> str:
    """Give a number with its noun, as in "1 row" or "2,045 rows"."""
    return f"{count:,} {noun}{'s' * (count != 1)}"


def shortened(text: str, most: int = 300) -> str:
    """Cut whole words from the middle of a long text. Its end may show a cut or a signature."""
    if len(text) <= most:
        return text
    head, tail = text[: most // 2], text[-most // 2 :]
    return f"{head.rsplit(' ', 1)[0]} … {tail.split(' ', 1)[-1]}"
