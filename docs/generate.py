"""Write the reference pages of commands and settings from the code: `python -m docs.generate`."""

import re
from collections.abc import Iterator
from pathlib import Path

import yaml
from pydantic import BaseModel
from typer.main import get_command

from alner_tui.cli import app
from alner_tui.config import Settings

REFERENCE = Path(__file__).parent / "reference"
ALNER = get_command(app)
CONTEXT = ALNER.context_class(ALNER)

COMMANDS = """\
# Commands

This is what `alner COMMAND --help` prints, made from the code by `python -m docs.generate`.
`-p DIR` names the project, and is not needed inside its folder. A flag overrides the
[setting](settings.md) of the same name. The [glossary](glossary.md) explains the terms.
"""
SETTINGS = """\
# Settings

A project's settings are in its `alner.yaml`, where each starts as a comment. To change one, remove
the `#` before it. A name with a dot lies in a section, so `labelling.overlap` is written:

```yaml
labelling:
  overlap: 0.25
```

This page is made from the code by `python -m docs.generate`. The [glossary](glossary.md) explains
the terms.

## General
"""


def table(header: list[str], rows: list[list[str]]) -> str:
    lines = (header, ["---"] * len(header), *rows)
    cells = ([" ".join(cell.split()).replace("|", r"\|") for cell in line] for line in lines)
    return "".join(f"| {' | '.join(line)} |\n" for line in cells)


def commands(command, name: str) -> Iterator[str]:
    if hasattr(command, "commands"):
        for own, child in command.commands.items():
            yield from commands(child, f"{name} {own}")
        return
    shown = [p for p in command.params if not p.hidden and "--project" not in p.opts]
    needed = [usage(p) for p in shown if p.required or p.param_type_name == "argument"]
    project = ["-p DIR" for p in command.params if "--project" in p.opts]
    yield f"## {name}\n"
    yield f"    {' '.join([name, *project, *needed])}\n"
    yield " ".join(command.help.split()) + "\n"
    if shown:
        yield table(["Give", "Meaning"], [[f"`{usage(p)}`", meaning(p)] for p in shown])


def usage(parameter) -> str:
    if parameter.param_type_name == "argument":
        return parameter.metavar
    names, _ = parameter.get_help_record(CONTEXT)
    return re.sub("[<>]", "", names)


def meaning(parameter) -> str:
    default = f" The default is `{parameter.default}`." if parameter.default else ""
    return parameter.help + default


def settings(section: BaseModel, prefix: str = "") -> Iterator[str]:
    fields = type(section).model_fields
    inner = [name for name in fields if isinstance(getattr(section, name), BaseModel)]
    rows = [
        [f"`{prefix}{name}`", f"`{as_yaml(value)}`", in_markdown(fields[name].description)]
        for name, value in section.model_dump(mode="json", exclude=set(inner)).items()
    ]
    yield table(["Setting", "Default", "Meaning"], rows)
    for name in inner:
        yield f"## {name}\n\n{fields[name].description}\n"
        yield from settings(getattr(section, name), f"{prefix}{name}.")


def as_yaml(value: object) -> str:
    return yaml.safe_dump([value], default_flow_style=True).strip()[1:-1]


def in_markdown(description: str) -> str:
    return re.sub(r"\{.*\}", r"`\g<0>`", description)


def pages() -> dict[Path, str]:
    return {
        REFERENCE / "commands.md": "\n".join([COMMANDS, *commands(ALNER, "alner")]),
        REFERENCE / "settings.md": "\n".join([SETTINGS, *settings(Settings())]),
    }


if __name__ == "__main__":
    for path, text in pages().items():
        path.write_text(text, "utf-8", newline="\n")
