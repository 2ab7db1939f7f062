"""The study file's JSON Schema, for editors. pydantic's own knows only the long forms."""

import json
from typing import Any

from pydantic.json_schema import GenerateJsonSchema

from sweep.study.axes import GRID, LISTS, Entry
from sweep.study.datasets import TableEntry
from sweep.study.kinds import OWN
from sweep.study.schema import Study
from sweep.study.values import as_list

Schema = dict[str, Any]

_IMPORT_PATH = {"type": "string", "pattern": ":"}


class _WithShortForms(GenerateJsonSchema):
    def field_title_should_be_set(self, schema: Any) -> bool:
        return False

    def str_schema(self, schema: Any) -> Schema:
        return super().str_schema(schema) | {"type": ["string", "number", "boolean"]}  # as typed

    def function_before_schema(self, schema: Any) -> Schema:
        long = super().function_before_schema(schema)
        return (
            {"anyOf": [long, long["items"]]} if schema["function"]["function"] is as_list else long
        )

    def tagged_union_schema(self, schema: Any) -> Schema:
        if OWN not in schema["choices"]:
            return super().tagged_union_schema(schema)
        kinds = {"enum": [kind for kind in schema["choices"] if kind != OWN]}
        return {"anyOf": [kinds, _IMPORT_PATH, *super().tagged_union_schema(schema)["oneOf"]]}

    def model_schema(self, schema: Any) -> Schema:
        long = super().model_schema(schema)
        long["required"] = [key for key in long.get("required", ()) if key != "name"]
        if schema["cls"].model_config["extra"] == "allow":
            long["properties"]["kind"] = _IMPORT_PATH
        for key in long["properties"].keys() - {"name", "kind", *LISTS}:
            if issubclass(schema["cls"], Entry):
                long["properties"][key] = _or_grid(long["properties"][key])
        return (
            long | {"type": ["string", "object"]} if issubclass(schema["cls"], TableEntry) else long
        )


def _or_grid(value: Schema) -> Schema:
    values = {"type": "array", "items": value, "minItems": 1, "uniqueItems": True}
    grid = {"type": "object", "properties": {GRID: values}, "required": [GRID], "maxProperties": 1}
    return {"anyOf": [value, grid]} | {key: value[key] for key in value.keys() & {"default"}}


def json_schema() -> str:
    """Give the schema as JSON text, with the short forms that a study may use."""
    schema = Study.model_json_schema(schema_generator=_WithShortForms)
    return json.dumps({"$schema": _WithShortForms.schema_dialect} | schema, indent=1)
