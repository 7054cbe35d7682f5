"""The JSON Schema of variant files, with which editors complete and check them."""

from typing import Any

import msgspec

from rulespec.variants.loading import FORMAT, bundle_names, preset_names
from rulespec.variants.options import DUTIES, TABLES, Options


def variant_schema() -> dict[str, Any]:
    options = msgspec.json.schema(Options)["$defs"]["Options"]["properties"]
    for option in options.values():
        option.pop("default", None)  # a file's defaults are those of what it extends
    ring_fields = options["track"]["anyOf"][0]
    options["track"] = {
        "description": ring_fields.pop("description"),
        "anyOf": [ring_fields, {"const": "unset"}],
    }
    options["duties"]["items"] = _suggesting(list(DUTIES))
    tables = {
        name: {"description": about, "type": "object", "additionalProperties": {"type": "string"}}
        for name, about in TABLES.items()
    }
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": "rulespec variant",
        "type": "object",
        "additionalProperties": False,
        "properties": {
            "format": {"description": "The version of this file format.", "const": FORMAT},
            "extends": {"description": "A preset, or another file.", **_suggesting(preset_names())},
            "with": {
                "description": "Bundles to switch on.",
                "type": "array",
                "items": {"enum": bundle_names()},
            },
            "description": {
                "description": "Where the game is played, and what it assumes.",
                "type": "string",
            },
            **options,
            **tables,
        },
    }


def _suggesting(names: list[str]) -> dict[str, Any]:
    return {"anyOf": [{"enum": names}, {"type": "string"}]}
