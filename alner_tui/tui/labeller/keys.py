"""Every key of the labelling screen, once: the screen, its footer and its help all read this."""

from operator import methodcaller as call
from typing import NamedTuple

from alner_tui.tui.labeller.editor import Editor
from alner_tui.tui.labeller.session import Session

# The first ten types have a digit and the next ten a function key; Space reaches any type.
TYPE_KEYS = [*"1234567890", *(f"f{n}" for n in range(1, 11))]


class Command(NamedTuple):
    """A key as the help shows it, and what it does."""

    shown: str
    meaning: str
    actions: dict[str, call]  # Space-separated keys, and what they call on the screen.


def _pair(back: str, forward: str, *what: object, **options: object) -> dict[str, call]:
    """Two sets of keys that differ only in the `step`."""
    name, *arguments = what
    steps = {back: -1, forward: 1}
    return {keys: call(str(name), *arguments, step, **options) for keys, step in steps.items()}


_WORD, _CHARACTER = ("edit", Editor.move_word), ("edit", Editor.move_character)

COMMANDS = {
    "Select": [
        Command("a c d …", "the word under that letter", {}),
        Command("", "then another: up to that word", {}),
        Command(";", "letters for later words", {";": call("edit", Editor.turn_page)}),
        Command("← → h l", "a word", _pair("left h", "right l", *_WORD)),
        Command("↑ ↓ k j", "a line", _pair("up k", "down j", "move_line")),
        Command(
            "+ Shift",
            "extend by a word or a line",
            _pair("shift+left H", "shift+right L", *_WORD, extend=True)
            | _pair("shift+up K", "shift+down J", "move_line", extend=True),
        ),
        Command(", .", "a character", _pair(",", ".", *_CHARACTER)),
        Command("< >", "extend by a character", _pair("<", ">", *_CHARACTER, extend=True)),
        Command("Tab", "next span (Shift: back)", _pair("shift+tab", "tab", "edit", Editor.hop)),
        Command("Esc", "start the selection again", {"escape": call("escape")}),
    ],
    "Mark": [
        Command("1 … 0", "set the type (more: F1 … F10)", {}),
        Command("Space", "choose the type from a list", {"space": call("choose_type")}),
        Command("+", "nest the next span", {"+": call("edit", Editor.toggle_nesting)}),
        Command("x", "delete the span", {"x delete backspace": call("edit", Editor.delete)}),
        Command("X", "delete every span", {"X": call("edit", Editor.replace_all)}),
        Command("[ ]", "nudge a span's end", _pair("[", "]", "edit", Editor.nudge, 1)),
        Command("{ }", "nudge its start", _pair("{", "}", "edit", Editor.nudge, 0)),
        Command("u", "undo, also a save", {"u ctrl+z": call("go", Session.undo)}),
        Command("U", "redo", {"U ctrl+y ctrl+r": call("go", Session.redo)}),
    ],
    "Go on": [
        Command("Enter", "save the sentence as shown", {"enter": call("go", Session.accept)}),
        Command("s", "skip it for now", {"s": call("go", Session.skip)}),
        Command("!", "flag it, with a note", {"!": call("flag")}),
        Command("b B", "back, forward", _pair("b pageup", "B pagedown", "go", Session.step)),
        Command("=", "take an annotator's version", {"=": call("take_version")}),
    ],
    "Elsewhere": [
        Command("/", "search and review", {"/": call("open_review")}),
        Command("%", "progress, agreement, types", {"%": call("open_progress")}),
        Command("@", "restart a stopped model", {"@": call("restart_engine")}),
        Command("?", "this help", {"?": call("open_help")}),
        Command("q", "quit", {"q ctrl+c ctrl+q": call("quit")}),
    ],
}

ACTIONS = {
    key: action
    for commands in COMMANDS.values()
    for command in commands
    for keys, action in command.actions.items()
    for key in keys.split()
}

_AZERTY_DIGITS = "&é\"'(-è_çà§"  # What its top row types without Shift.


def why_nothing(key: str) -> str:
    """What to tell someone who typed a character that is no key of the screen's.

    Keys are not guessed from their place on the keyboard, as one script has several layouts.
    """
    if key in _AZERTY_DIGITS:
        return f"{key} is no key. On an AZERTY layout, hold Shift for a type's number."
    if key.isascii():
        return f"{key} does nothing here. ? lists the keys."
    return f"{key} is no key: use a Latin layout, or the arrows."


def is_missed_word(key: str) -> bool:
    """Whether a character that did nothing was meant to select a word."""
    return key.isalpha() and key not in _AZERTY_DIGITS


FOOTER = [
    [
        ("Enter", "save"),
        ("x", "delete"),
        ("u", "undo"),
        ("s", "skip"),
        ("b", "back"),
        ("!", "flag"),
        ("Tab", "next span"),
    ],
    [("/", "review"), ("%", "progress and types"), ("?", "all keys"), ("q", "quit")],
]
