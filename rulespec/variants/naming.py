"""A variant's full name: what to type on the command line to get the same rules."""

import json
import shlex
from collections.abc import Iterator, Mapping
from typing import Any

from rulespec.game.rules import OPTIONS
from rulespec.game.variant import HOUSE_KEYS, RULE_TABLES, TABLES, Basis, Variant
from rulespec.variants.loading import (
    DEFAULT,
    DRAWING_KEYS,
    bundle,
    checked_layer,
    load_variant,
    overlaid,
    preset_names,
    switched_off,
)


def full_name(variant: Variant) -> str:
    """Such as `classic --with barriers --set players=2`."""
    source, bundles, values = _basis(variant)
    for name in bundles:
        values = overlaid(values, bundle(name))
    base = Variant({name: option.default for name, option in OPTIONS.items()} | values)
    words = [shlex.quote(source), *(f"--with {name}" for name in bundles)]
    return " ".join([*words, setting_text(dict(_changes(base, variant)))]).rstrip()


def _basis(variant: Variant) -> Basis:
    """Rules that come out of a saved game or table have only a name, and are told from a preset."""
    basis: Basis | None = variant.basis
    if basis and basis.values["name"] == variant.name:
        return basis
    preset = variant.name if variant.name in preset_names() else DEFAULT
    return Basis(preset, (), vars(load_variant(preset)))


def _changes(base: Variant, variant: Variant) -> Iterator[tuple[str, Any]]:
    if variant.paths and variant.paths != base.paths:  # they bring other options along
        base = Variant(vars(base) | checked_layer({"paths": variant.paths}) | {"paths": base.paths})
    for key in (*OPTIONS, *HOUSE_KEYS):
        if key not in DRAWING_KEYS and getattr(variant, key) != getattr(base, key):
            yield key, getattr(variant, key)
    for table in TABLES:
        old, new = getattr(base, table), getattr(variant, table)
        changed = {name: entry for name, entry in new.items() if entry != old.get(name)}
        for entry in base.entries(table) if table in RULE_TABLES else ():
            off = switched_off(entry)[table][entry.name]
            if entry.name not in new or changed.get(entry.name) == off:
                changed.pop(entry.name, None)
                yield entry.key, "off"
        if changed:
            yield table, changed


def setting_text(options: Mapping[str, Any]) -> str:
    """The options as they are typed on the command line."""

    def typed(value: Any) -> str:
        return "unset" if value is None else value if isinstance(value, str) else _inline(value)

    return " ".join(f"--set {shlex.quote(f'{key}={typed(v)}')}" for key, v in options.items())


def _inline(value: Any) -> str:
    """As TOML on one line, for which its writer has no call. The rest of it is like JSON."""
    if isinstance(value, dict):
        return "{" + ",".join(f"{_inline(str(k))}={_inline(v)}" for k, v in value.items()) + "}"
    return json.dumps(value, ensure_ascii=False, separators=(",", ":")).replace("\x7f", "\\u007f")
