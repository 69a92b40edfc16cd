"""Every key of the labelling screen, once: the screen, its footer and its help all read this."""

from typing import NamedTuple

# The first ten types have a digit and the next ten a function key; Space reaches any type.
TYPE_KEYS = [*"1234567890", *(f"f{n}" for n in range(1, 11))]


class Command(NamedTuple):
    shown: str
    meaning: str
    actions: dict[str, str]  # Space-separated keys, and the screen's action that they run.


def _pair(back: str, forward: str, action: str) -> dict[str, str]:
    return {back: action.format(-1), forward: action.format(1)}


COMMANDS = {
    "Select": [
        Command("a c d …", "the word under that letter", {}),
        Command("", "then another: up to that word", {}),
        Command(";", "letters for later words", {";": "edit('turn_page')"}),
        Command("← → h l", "a word", _pair("left h", "right l", "edit('move_word', {})")),
        Command("↑ ↓ k j", "a line", _pair("up k", "down j", "line({})")),
        Command(
            "+ Shift",
            "extend by a word or a line",
            _pair("shift+left H", "shift+right L", "edit('move_word', {}, True)")
            | _pair("shift+up K", "shift+down J", "line({}, True)"),
        ),
        Command(", .", "a character", _pair(",", ".", "edit('move_character', {})")),
        Command(
            "< >", "extend by a character", _pair("<", ">", "edit('move_character', {}, True)")
        ),
        Command("Tab", "next span (Shift: previous)", _pair("shift+tab", "tab", "edit('hop', {})")),
        Command("Esc", "start the selection again", {"escape": "escape"}),
    ],
    "Mark": [
        Command("1 … 0", "set the type (more: F1 … F10)", {}),
        Command("Space", "choose the type from a list", {"space": "choose_type"}),
        Command("+", "nest the next span", {"+": "edit('toggle_nesting')"}),
        Command(
            "x X",
            "delete a span, or all",
            {"x delete backspace": "edit('delete')", "X": "edit('replace_all')"},
        ),
        Command("[ ]", "nudge a span's end", _pair("[", "]", "edit('nudge', 1, {})")),
        Command("{ }", "nudge its start", _pair("{", "}", "edit('nudge', 0, {})")),
        Command(
            "u U",
            "undo, redo",
            {"u ctrl+z": "session('undo')", "U ctrl+y ctrl+r": "session('redo')"},
        ),
    ],
    "Go on": [
        Command("Enter", "save the sentence as shown", {"enter": "session('accept')"}),
        Command("s", "skip it for now", {"s": "session('skip')"}),
        Command("!", "flag it, with a note", {"!": "flag"}),
        Command(
            "b B",
            "an earlier, a later sentence",
            _pair("b pageup", "B pagedown", "session('step', {})"),
        ),
        Command("=", "take an annotator's version", {"=": "take_version"}),
    ],
    "Elsewhere": [
        Command("/", "search and review", {"/": "review"}),
        Command("%", "progress, agreement, types", {"%": "progress"}),
        Command("@", "restart a stopped model", {"@": "restart"}),
        Command("?", "this help", {"?": "help"}),
        Command("q", "quit", {"q ctrl+c": "app.quit"}),
    ],
}

ACTIONS = {
    key: action
    for commands in COMMANDS.values()
    for command in commands
    for keys, action in command.actions.items()
    for key in keys.split()
}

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
