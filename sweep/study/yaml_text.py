"""YAML in which a value stays the text that was typed, until the schema gives it a type.

YAML's own guesses would turn a column called `no` into false and one called `007` into 7.
"""

import json
from collections.abc import Hashable
from contextlib import suppress
from typing import Any

import yaml

from sweep.errors import BadInput

MOST_CHARACTERS = 250_000  # also once every alias is written out
MOST_DEPTH = 50


class Unquoted(str):
    """A value that may stand for a number, where there is no schema to say so."""


def typed(value: Any) -> Any:
    """For the parameters of a user's own code: 10, 1e-4 and true are read as JSON reads them."""
    if isinstance(value, dict):
        return {str(key): typed(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [typed(each) for each in value]
    if isinstance(value, Unquoted):
        with suppress(ValueError):
            return json.loads({"True": "true", "False": "false", "None": "null"}.get(value, value))
        return str(value)
    if not isinstance(value, str | int | float | None):
        raise ValueError(
            f"must be a text, a number, a list or a dict, not a {type(value).__name__}"
        )
    return value


class _Loader(yaml.SafeLoader):
    yaml_implicit_resolvers = {
        first: [(tag, rule) for tag, rule in rules if tag.endswith((":null", ":merge"))]
        for first, rules in yaml.SafeLoader.yaml_implicit_resolvers.items()
    }

    def construct_document(self, node: yaml.Node) -> Any:
        _require_modest_size(node)
        return super().construct_document(node)

    def construct_scalar(self, node: Any) -> str:
        value = super().construct_scalar(node)
        return value if node.style else Unquoted(value)

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Hashable, Any]:
        seen = set()
        for key, _ in node.value:
            if isinstance(key, yaml.ScalarNode) and key.value in seen:
                problem = f'the key "{key.value}" is there twice'
                raise yaml.MarkedYAMLError(problem=problem, problem_mark=key.start_mark)
            seen.add(key.value if isinstance(key, yaml.ScalarNode) else None)
        return super().construct_mapping(node, deep)


def _require_modest_size(document: yaml.Node) -> None:
    """A few lines of aliases that name each other can stand for billions of values."""
    waiting, size = [(document, 1)], 0
    while waiting:
        node, depth = waiting.pop()
        if depth > MOST_DEPTH:
            raise RecursionError
        if (size := size + max(len(node.value), 1)) > MOST_CHARACTERS:
            raise OverflowError
        if isinstance(node, yaml.SequenceNode):
            waiting += [(each, depth + 1) for each in node.value]
        elif isinstance(node, yaml.MappingNode):
            waiting += [(each, depth + 1) for pair in node.value for each in pair]


def parse_yaml(text: str | bytes, where: str) -> Any:
    """Read one YAML document. `where` names it in messages."""
    try:
        if len(text) > MOST_CHARACTERS:
            raise OverflowError
        return yaml.load(text, _Loader)
    except OverflowError:
        raise BadInput(
            f"{where} is too large for a study. The most is {MOST_CHARACTERS:,} characters, with "
            "every alias written out. To read a file of data, give it as --data."
        ) from None
    except RecursionError:
        raise BadInput(f"{where} is nested more than {MOST_DEPTH} levels deep.") from None
    except (ValueError, KeyError, AttributeError):  # from a tag, as in `!!int many`
        raise BadInput(f"{where} has a value that does not suit its !! tag.") from None
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise BadInput(f"{where}, line {line}: not valid YAML: {error.problem}.") from None
    except yaml.YAMLError:
        raise BadInput(f"{where} is not a YAML file in UTF-8.") from None
