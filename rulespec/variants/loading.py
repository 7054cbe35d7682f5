"""Building a variant in layers: a preset, files that extend it, bundles, and single options."""

import json
import os
import re
import tomllib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from rulespec.game.rules import OPTIONS
from rulespec.game.variant import HOUSE_KEYS, RULE_TABLES, TABLES, Basis, Entry, Variant
from rulespec.support.errors import InputError, quoted, unknown_name
from rulespec.support.files import PathLike, read_text
from rulespec.variants.validation import by_key, check_consistent, checked_value, key_of, name_of

DEFAULT = "dont-be-angry"
FORMAT = 1
MAX_VARIANT_BYTES = 256 << 10
MAX_EXTENDS = 16

_PRESETS = Path(__file__).with_name("presets")
_BUNDLES = Path(__file__).with_name("bundles")

#: The keys that stored rules have only where the variant uses them.
_SELDOM = [
    *(name for name, option in OPTIONS.items() if option.structural),
    *(key for key in (*RULE_TABLES, "counters", *HOUSE_KEYS) if key not in ("forbid", "prefer")),
]
DRAWING_KEYS = ("coordinates", "goal_coordinates", "direction", "rosettes", "coloured_fields")

Overlay = dict[str, Any]
VariantLike = Variant | PathLike


def preset_names() -> list[str]:
    return sorted((file.stem for file in _PRESETS.glob("*.toml")), key=lambda n: (n != DEFAULT, n))


def bundle_names() -> list[str]:
    return sorted(file.stem for file in _BUNDLES.glob("*.toml"))


def load_variant(
    source: VariantLike = DEFAULT, /, *, bundles: Iterable[str] = (), **options: Any
) -> Variant:
    """A preset, a TOML file or a variant, with these bundles on and these options changed."""
    return varied(source, bundles, options)


def varied(source: VariantLike, bundles: Iterable[str], options: Mapping[str, Any]) -> Variant:
    values = vars(source) if isinstance(source, Variant) else _loaded(source)
    for name in bundles:
        values = overlaid(values, bundle(name))
        if basis := values["basis"]:
            values["basis"] = basis._replace(bundles=(*basis.bundles, name_of(name)))
    base, others = Variant(dict(values)), {}
    for name, value in options.items():
        entry = None if key_of(name) in (*OPTIONS, *TABLES, *HOUSE_KEYS) else house_rule(base, name)
        if entry is None:
            others[name] = value
        elif name_of(str(value)) in ("off", "false"):
            values = overlaid(values, switched_off(entry))
        elif name_of(str(value)) not in ("on", "true"):
            raise InputError(f"the house rule {name} is either on or off, not {quoted(value)}")
    return build(overlaid(values, checked_layer(others)))


def house_rule(variant: Variant, name: str) -> Entry | None:
    """The one that goes by this name, or by `table.name`."""
    found = [e for e in variant.entries() if name_of(name) in (name_of(e.key), e.name)]
    if len(found) > 1:
        keys = " or ".join(entry.key for entry in found)
        raise InputError(f"several house rules are {name}: write {keys}")
    return found[0] if found else None


def switched_off(entry: Entry) -> Overlay:
    """A rule that is off keeps its place: duties may list it, and moves keep their numbers."""
    parts = {
        key: text
        for key, text in entry._asdict().items()
        if key in ("to", "says", "pieces") and text
    }
    return {entry.table: {entry.name: parts | {"when": "false"}}}


def build(values: Overlay) -> Variant:
    variant = Variant({name: option.default for name, option in OPTIONS.items()} | values)
    check_consistent(variant)
    return variant


def bundle(name: str, *, described: bool = False) -> Overlay:
    """The options and waivers that a bundle switches on."""
    if name_of(name) not in bundle_names():
        raise InputError(unknown_name("bundle", name, bundle_names()))
    layer = checked_layer(_parsed(_BUNDLES / f"{name_of(name)}.toml"))
    return {key: value for key, value in layer.items() if described or key != "description"}


def checked_layer(raw: Mapping[str, Any]) -> Overlay:
    layer = {key: checked_value(key, value) for key, value in by_key(raw).items()}
    if layer.get("seating"):
        layer.setdefault("players", len(layer["seating"]))
    if "paths" in layer:  # the base's picture is of another board
        layer = {key: OPTIONS[key].default for key in DRAWING_KEYS} | layer
    if seats := len(layer.get("paths", ())):
        layer = {"seats": seats, "spacing": 1, "track": None, "players": seats} | layer
    return layer


def overlaid(base: Overlay, layer: Overlay, file: str = "") -> Overlay:
    """Options replace those of the base; tables add to them. `file` is where the layer is from."""
    written = [f"{key}.{name}" for key in TABLES for name in layer.get(key, ())]
    sources = base.get("sources", {}) | dict.fromkeys([*written, *layer.keys() & HOUSE_KEYS], file)
    tables = {key: {**base.get(key, {}), **layer[key]} for key in TABLES if key in layer}
    return {**base, **layer, **tables, "sources": sources}


def parse_setting(text: str) -> tuple[str, Any]:
    """KEY=VALUE, where VALUE is a TOML value, and a bare word is a string."""
    key, equals, value = text.partition("=")
    if not equals:
        raise InputError(f"expected KEY=VALUE, such as overshoot=bounce, found {quoted(text)}")
    if key_of(key) in HOUSE_KEYS and not re.match(r"\s*([\[\"']|\{\s*\w)", value):
        return key, value
    if value.strip()[:1] not in ("[", "{", '"', "'", *"0123456789+-"):
        return key, {"true": True, "false": False}.get(value.strip(), value)
    try:
        return key, _parse_toml(f"value = {value}", "")["value"]
    except InputError:
        examples = """3, [1, 6] or '["enter", "capture"]'"""
        raise InputError(
            f"{key} cannot be {quoted(value)}, which is not valid TOML like {examples}"
        ) from None


def to_toml(variant: Variant) -> str:
    """A file that needs no other."""
    import tomli_w

    values = {"format": FORMAT, **resolved_rules(variant), "track": variant.track or "unset"}
    values |= {"waives": variant.waives, "properties": variant.properties}
    for table in RULE_TABLES:  # bare conditions would be written first, and order matters
        if not all(isinstance(entry, str) for entry in values.get(table, {}).values()):
            values[table] = {
                n: {"when": e} if isinstance(e, str) else e for n, e in values[table].items()
            }
    values["distances"] = {str(face): fields for face, fields in variant.distances.items()}
    return tomli_w.dumps({key: value for key, value in values.items() if value != {}})


def source_files(source: str) -> Iterator[Path]:
    """A variant's file and those that it extends, as far as they can be read."""
    folder = Path()
    with suppress(InputError):
        for _ in range(MAX_EXTENDS + 1):
            yield (path := _located(source, folder))
            if path == _PRESETS / f"{DEFAULT}.toml" or not path.is_file():  # a pipe reads only once
                return
            source, folder = str(by_key(_parsed(path)).get("extends", DEFAULT)), path.parent


def resolved_rules(variant: Variant) -> Overlay:
    """All that decides how the variant plays, as `load_variant` takes it."""
    keys = dict.fromkeys([*OPTIONS, "forbid", "prefer", *_SELDOM])
    return {key: getattr(variant, key) for key in keys if key not in _SELDOM or _uses(variant, key)}


def _uses(variant: Variant, key: str) -> bool:
    value = getattr(variant, key)
    return bool(value != OPTIONS[key].default if key in OPTIONS else value)


def rule_changes(variant: Variant, stored: Mapping[str, Any]) -> str:
    """In words, where rules that a file holds differ from the variant's; empty if nowhere."""
    ours = json.loads(json.dumps(resolved_rules(variant)))
    theirs = dict.fromkeys(key for key in _SELDOM if key in ours) | dict(stored)
    return ", ".join(
        f"no {key}" if value is None and key in _SELDOM else f"{key} = {quoted(value)}"
        for key, value in theirs.items()
        if key not in DRAWING_KEYS and _effect(key, ours.get(key)) != _effect(key, value)
    )


def _effect(key: str, value: Any) -> Any:
    """The order of a table's rules matters, and what they say does not."""
    if not isinstance(value, dict) or key in OPTIONS:
        return value
    entries = {name: e if isinstance(e, dict) else {"when": e} for name, e in value.items()}
    rules = {name: entry | {"says": ""} for name, entry in entries.items()}
    return list(rules.items()) if key in ("jump", "prefer", "send") else rules


def _loaded(source: PathLike) -> Overlay:
    values, name = _resolved(source, Path(), ()), os.fspath(source)
    name = name_of(name) if name_of(name) in preset_names() else name
    return values | {"basis": Basis(name.encode(errors="replace").decode(), (), values)}


def _resolved(source: PathLike, folder: Path, chain: tuple[Path, ...]) -> Overlay:
    path = _located(os.fspath(source), folder)
    if path.resolve() in chain:
        raise InputError(f"{path} extends itself")
    if len(chain) > MAX_EXTENDS:
        raise InputError(f"`extends` goes more than {MAX_EXTENDS} files deep at {path}")
    raw = _parsed(path)
    if not raw:
        raise InputError(f'{path} is empty; a variant begins with a line like extends = "classic"')
    try:
        raw = by_key(raw)
        extends, layers = _header(raw)
        layers.append(checked_layer(raw))
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    is_root = path == _PRESETS / f"{DEFAULT}.toml"
    values = {} if is_root else _resolved(extends, path.parent, (*chain, path.resolve()))
    values["description"] = ""
    for layer in layers:
        values = overlaid(values, layer, str(path))
    return {**values, "name": path.stem.encode(errors="replace").decode()}


def _header(raw: Overlay) -> tuple[str, list[Overlay]]:
    """Takes out the keys that say what a file builds on."""
    version = raw.pop("format", FORMAT)
    extends, names = raw.pop("extends", DEFAULT), raw.pop("with", [])
    if version != FORMAT:
        raise InputError(f"format {quoted(version)} is unknown; this release reads {FORMAT}")
    if not isinstance(extends, str):
        raise InputError('extends must name a preset or a file, as in extends = "classic"')
    if not isinstance(names, list) or not all(isinstance(name, str) for name in names):
        raise InputError('with must list bundles, as in with = ["barriers"]')
    return extends, [bundle(name) for name in names]


def _located(source: str, folder: Path) -> Path:
    if name_of(source) in preset_names():
        return _PRESETS / f"{name_of(source)}.toml"
    if "\0" not in source and (os.path.exists(folder / source) or {".", os.sep} & set(source)):
        return folder / source
    raise InputError(unknown_name("variant", source, preset_names()))


def _parsed(path: Path) -> Overlay:
    return _parse_toml(read_text(path, MAX_VARIANT_BYTES), str(path))


def _parse_toml(text: str, what: str) -> Overlay:
    try:
        return tomllib.loads(text)
    except RecursionError:
        raise InputError(f"{what} is nested too deeply") from None
    except ValueError as error:
        raise InputError(f"{what} is not valid TOML: {error}") from None
