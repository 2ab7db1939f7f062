"""Filling in a page's template. Every value is escaped, so users' text stays text."""

from base64 import b64encode
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from sweep.report import colours
from sweep.report.edits import pieces
from sweep.wording import counted, printable


def rendered(template: str, **values: Any) -> str:
    """Fill in the template of that name in `templates/`."""
    templates = Environment(
        loader=PackageLoader("sweep.report", "templates"),
        autoescape=True,
        undefined=StrictUndefined,
        finalize=lambda value: printable(value, keep="\n\t") if type(value) is str else value,
    )
    templates.filters["base64"] = lambda data: b64encode(data).decode()
    templates.filters["capital"] = lambda text: text[:1].upper() + text[1:]
    templates.globals.update(colours=colours, pieces=pieces, counted=counted)
    return templates.get_template(f"{template}.html.jinja").render(values)
