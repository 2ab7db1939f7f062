"""The launcher's files, filled in as a user would."""

from pathlib import Path

CHECKOUT = Path(__file__).parents[2]


def filled_in(name, **values):
    text = (CHECKOUT / name).read_text()
    for key, value in values.items():
        text = text.replace(f"FILL-IN-{key.upper().replace('_', '-')}", str(value))
    assert "FILL-IN" not in text
    return text
