"""Keys as named actions. A screen, its footer and its help all read one table of them."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from textual.content import Content
from textual.keys import Keys
from textual.style import Style

from alner_tui.errors import AlnerError, unknown
from alner_tui.tui.safe import visible

# A terminal sends these as Backspace, Tab and Enter.
_NAMED_KEYS = {key.value for key in Keys} - {"ctrl+h", "ctrl+i", "ctrl+m"}
_SHOWN = {"left": "←", "right": "→", "up": "↑", "down": "↓", "escape": "Esc"}
_SHOWN |= {"pageup": "PgUp", "pagedown": "PgDn"}


class Action(NamedTuple):
    """Something that a key does."""

    name: str  # As the settings spell it.
    keys: str  # The default ones, separated by spaces. The first is the one that is shown.
    call: Callable[[Any], object]  # It is given the screen.
    meaning: str = ""  # For the help. Without one, it shares the row of the action before it.
    brief: str = ""  # For the footer, if it has a place there.
    idle: str = ""  # Why it may have nothing to do.


Table = Mapping[str, Sequence[Action]]  # Under the headings of the help.


def check_names(chosen: Iterable[str], tables: Iterable[Table], setting: str) -> None:
    """Refuse a setting that names an action which none of the screens has."""
    names = [action.name for table in tables for group in table.values() for action in group]
    for name in chosen:
        if name not in names:
            raise unknown("action", name, names, f"alner.yaml, {setting}")


def key_name(key: str) -> str:
    """As it is printed on the keyboard."""
    if len(key) == 1:
        return visible(key)
    return "+".join(_SHOWN.get(part, part.capitalize()) for part in key.split("+"))


def key_line(keys: Iterable[tuple[str, str]]) -> Content:
    return Content("   ").join(Content.assemble((key, "bold $accent"), f" {m}") for key, m in keys)


def clickable(content: Content, key: str) -> Content:
    return content.stylize(Style.from_meta({"@click": f"screen.press({key!r})"}))


class Keymap:
    """A table of actions, with the keys that the user chose in place of the default ones."""

    def __init__(
        self, table: Table, chosen: Mapping[str, str] | None = None, setting: str = "keys"
    ) -> None:
        self._table, self._keys = table, dict[str, list[str]]()
        self.actions: dict[str, Action] = {}  # By key.
        for action in (action for group in table.values() for action in group):
            given = (chosen or {}).get(action.name, action.keys).split()
            self._keys[action.name] = [key if len(key) == 1 else key.lower() for key in given]
            if not given:
                problem = f"The action '{action.name}' has no key."
                raise AlnerError(problem, "Give it one.", f"alner.yaml, {setting}")
            for key in self._keys[action.name]:
                self._bind(key, action, f"alner.yaml, {setting}")

    def _bind(self, key: str, action: Action, where: str) -> None:
        if len(key) > 1 and key not in _NAMED_KEYS:
            remedy = "Give a character, or a name such as space, enter, tab, f11 or ctrl+s."
            raise AlnerError(f"'{key}', for '{action.name}', is not a key.", remedy, where)
        if (other := self.actions.setdefault(key, action)) is not action:
            problem = f"'{key}' is the key of both '{other.name}' and '{action.name}'."
            raise AlnerError(problem, "Give one of them another key.", where)

    def key(self, name: str) -> str:
        return self._keys[name][0]

    def __getitem__(self, name: str) -> str:
        """The key of an action, as a message shows it. `str.format_map` can take the keymap."""
        return key_name(self.key(name))

    def footer(self, width: int) -> Content:
        lines = [Content()]
        for action in (action for group in self._table.values() for action in group):
            if action.brief:
                part = key_line([(self[action.name], action.brief)])
                if lines[-1].cell_length + part.cell_length > width:
                    lines.append(Content())
                lines[-1] += clickable(part, self.key(action.name)) + "  "
        return Content("\n").join(line.rstrip() for line in lines)

    def help(self) -> list[Content]:
        """A block of rows for each heading."""
        blocks = []
        for heading, actions in self._table.items():
            rows: list[tuple[list[str], str]] = []
            for action in actions:
                if action.meaning:
                    rows.append(([], action.meaning))
                rows[-1][0].append(self[action.name])
            lines = [key_line([(f"{_abridged(keys):7}", meaning)]) for keys, meaning in rows]
            blocks.append(Content("\n").join([Content.styled(heading, "bold underline"), *lines]))
        return blocks


def _abridged(keys: Sequence[str]) -> str:
    text = " ".join(keys if len(keys) <= 4 else (keys[0], "…", keys[-1]))
    return "Shift+" + text.replace("Shift+", "") if text.count("Shift+") == len(keys) else text
