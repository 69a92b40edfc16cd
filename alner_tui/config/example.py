"""The commented settings file: `config.example.yaml`, and each new project's `alner.yaml`."""

from collections.abc import Iterator, Mapping
from textwrap import indent, wrap
from typing import Any

import yaml
from pydantic import BaseModel

from alner_tui.config.settings import Settings


def render_settings(chosen: Mapping[str, Any] | None = None) -> str:
    """Every setting with its default. Given `chosen`, the others are commented out, so that a
    project follows the defaults of the release that opens it."""
    header = "# Settings of an alner project (alner.yaml). Flags override them.\n"
    return header + "".join(_entries(Settings(), chosen, "\n"))


def _entries(section: BaseModel, chosen: Mapping[str, Any] | None, gap: str) -> Iterator[str]:
    for name, field in type(section).model_fields.items():
        yield gap + "".join(f"# {line}\n" for line in wrap(field.description or "", 94))
        default = getattr(section, name)
        if isinstance(default, BaseModel):
            inner = None if chosen is None else chosen.get(name, {})
            yield f"{name}:\n" + indent("".join(_entries(default, inner, "")), "  ")
        elif chosen is None or name in chosen:
            yield _entry(name, (chosen or {}).get(name, default))
        else:
            yield indent(_entry(name, default), "# ")


def _entry(name: str, value: object) -> str:
    is_list = isinstance(value, list | tuple)
    style = None if is_list else False
    return yaml.safe_dump({name: value}, default_flow_style=style, width=96, allow_unicode=True)


if __name__ == "__main__":
    print(render_settings(), end="")
