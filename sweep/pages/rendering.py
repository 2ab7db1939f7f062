"""Filling in a page's template. Every value is escaped, so users' text stays text."""

import re
from base64 import b64encode
from functools import cache
from typing import Any

from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from sweep.pages import colours
from sweep.pages.edits import pieces
from sweep.wording import counted, printable

_RTL = "\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc"  # the right-to-left scripts
# What is in quotes and begins with such a letter, or else a run of such words and of numbers.
_ISOLATED = re.compile(rf'((?<=["“])[{_RTL}][^"”]*(?=["”])|[{_RTL}](?:[\d _/\u200c-]*[{_RTL}])*)')


def isolated(sentence: str) -> Markup:
    """Keep right-to-left names from turning the numbers and the lists around them."""
    parts = _ISOLATED.split(printable(sentence, keep="\n\t"))
    return Markup().join(
        Markup("<bdi>{}</bdi>").format(x) if n % 2 else x for n, x in enumerate(parts)
    )


def rendered(module: str, template: str, **values: Any) -> str:
    """Fill in a template that lies beside that module. It may use those in this folder."""
    templates = _templates_of(module.rpartition(".")[0])
    return templates.get_template(f"{template}.html.jinja").render(values)


@cache  # since compiling a page's templates takes longer than filling them in
def _templates_of(package: str) -> Environment:
    templates = Environment(
        loader=ChoiceLoader([PackageLoader(package, ""), PackageLoader("sweep.pages", "")]),
        autoescape=True,
        undefined=StrictUndefined,
        finalize=lambda value: printable(value, keep="\n\t") if type(value) is str else value,
    )
    templates.filters["base64"] = lambda data: b64encode(data).decode()
    templates.filters["capital"] = lambda text: text[:1].upper() + text[1:]
    templates.filters["isolated"] = isolated
    templates.globals.update(colours=colours, pieces=pieces, counted=counted)
    return templates
