"""Filling in a page's template. Every value is escaped, so users' text stays text."""

from base64 import b64encode
from typing import Any

from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined

from sweep.pages import colours
from sweep.pages.edits import pieces
from sweep.wording import counted, printable


def rendered(module: str, template: str, **values: Any) -> str:
    """Fill in a template that lies beside that module. It may use those in this folder."""
    package = module.rpartition(".")[0]
    templates = Environment(
        loader=ChoiceLoader([PackageLoader(package, ""), PackageLoader("sweep.pages", "")]),
        autoescape=True,
        undefined=StrictUndefined,
        finalize=lambda value: printable(value, keep="\n\t") if type(value) is str else value,
    )
    templates.filters["base64"] = lambda data: b64encode(data).decode()
    templates.filters["capital"] = lambda text: text[:1].upper() + text[1:]
    templates.globals.update(colours=colours, pieces=pieces, counted=counted)
    return templates.get_template(f"{template}.html.jinja").render(values)
