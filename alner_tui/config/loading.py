"""Reading settings, with errors that name the line or the flag."""

from collections.abc import Mapping, Sequence
from importlib.resources import files
from pathlib import Path
from typing import Any

import yaml
from pydantic import BaseModel, ValidationError

from alner_tui.config.settings import Settings
from alner_tui.errors import AlnerError, at_line, unknown

_LARGEST_FILE = 1_000_000


def load_settings(path: Path | None = None, overrides: Mapping[str, Any] | None = None) -> Settings:
    """Overrides are keyed like `transformer.encoder`; one that is None is left out."""
    values, tree = _read(path) if path and path.exists() else ({}, None)
    given = {key: value for key, value in (overrides or {}).items() if value is not None}
    for key, value in given.items():
        section, _, name = key.rpartition(".")
        target = values.setdefault(section, {}) if section else values
        if isinstance(target, dict):
            target[name] = value
    try:
        return Settings.model_validate(values)
    except ValidationError as invalid:
        error = invalid.errors()[0]
        keys, known = _resolve([str(key) for key in error["loc"]])
        from_file = path and tree and ".".join(keys) not in given
        where = at_line(path, _line_of(tree, keys)) if path and from_file else None
        if error["type"] == "extra_forbidden":
            raise _unknown_setting(keys[-1], known, where) from None
        remedy = error["msg"].removeprefix("Value error, ") + "."
        raise AlnerError(f"Invalid value for '{'.'.join(keys)}'.", remedy, where) from None


def load_preset(name: str) -> tuple[list[str], dict[str, Any]]:
    """A preset's entity types, and its settings."""
    presets = {
        entry.name.removesuffix(".yaml"): entry
        for entry in (files("alner_tui.config") / "presets").iterdir()
    }
    if name not in presets:
        raise unknown("preset", name, presets)
    preset = yaml.safe_load(presets[name].read_bytes())
    return preset["types"], preset["settings"]


def _read(path: Path) -> tuple[dict[str, Any], yaml.Node | None]:
    if path.stat().st_size > _LARGEST_FILE:
        raise AlnerError("A settings file is limited to 1 MB.", "Shorten it.", path)
    try:
        data = path.read_bytes()
        values, tree = yaml.safe_load(data), yaml.compose(data, yaml.SafeLoader)
    except (yaml.YAMLError, RecursionError) as error:
        mark = getattr(error, "problem_mark", None)
        raise AlnerError(
            f"This is not valid YAML ({getattr(error, 'problem', 'unreadable')}).",
            "Compare it with config.example.yaml, and save it as UTF-8.",
            at_line(path, mark.line + 1) if mark else path,
        ) from None
    if not isinstance(values, dict | None):
        raise AlnerError("Settings are 'key: value' lines.", "See config.example.yaml.", path)
    # A section whose lines are all commented out reads as null.
    return {k: v for k, v in (values or {}).items() if v is not None or not _section(k)}, tree


def _section(key: str) -> type[BaseModel] | None:
    field = Settings.model_fields.get(key)
    return type(field.default) if field and isinstance(field.default, BaseModel) else None


def _resolve(location: Sequence[str]) -> tuple[Sequence[str], list[str]]:
    """The keys that lead to a setting, and the names that are valid beside it."""
    section = _section(location[0])
    if section and len(location) > 1:
        return location[:2], list(section.model_fields)
    return location[:1], list(Settings.model_fields)


def _unknown_setting(name: str, known: Sequence[str], where: str | None) -> AlnerError:
    for key in Settings.model_fields:
        if (section := _section(key)) and name in section.model_fields:
            return AlnerError(f"Unknown setting '{name}'.", f"It belongs under '{key}:'.", where)
    return unknown("setting", name, known, where)


def _line_of(node: yaml.Node | None, keys: Sequence[str]) -> int:
    line = 0
    for key in keys:
        for name, value in node.value if isinstance(node, yaml.MappingNode) else ():
            if name.value == key:
                line, node = name.start_mark.line, value
    return line + 1
