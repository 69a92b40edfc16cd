"""Every key of the labelling screen, once."""

from operator import methodcaller as call
from string import ascii_lowercase

from alner_tui.tui.keymap import Action, Keymap, Table
from alner_tui.tui.labeller.editor import Editor
from alner_tui.tui.labeller.session import Session

# The first ten types have a digit and the next ten a function key; Space reaches any type.
TYPE_KEYS = [*"1234567890", *(f"f{n}" for n in range(1, 11))]
TYPE_ACTIONS = [f"type_{n}" for n in range(1, len(TYPE_KEYS) + 1)]

_AZERTY_DIGITS = "&é\"'(-è_çà§"  # What its top row types without Shift.
_EDGE = "the sentence goes no further"
_NO_SPAN = "no span is selected. Type the letter above one"
_STUCK = "no span is selected, or it can go no further"


def _move(name: str, keys: str, how: call, meaning: str = "") -> Action:
    return Action(name, keys, how, meaning, idle=_EDGE)


def _word(step: int, extend: bool = False) -> call:
    return call("edit", Editor.move_word, step, extend)


def _character(step: int, extend: bool = False) -> call:
    return call("edit", Editor.move_character, step, extend)


def _nudge(name: str, keys: str, side: int, step: int, meaning: str = "") -> Action:
    return Action(name, keys, call("edit", Editor.nudge, side, step), meaning, idle=_STUCK)


def type_actions(method: str, meaning: str) -> list[Action]:
    """Each calls the method with the number of its type, counted from 0."""
    meanings = {0: meaning, 10: "the next ten types"}
    return [
        Action(name, key, call(method, n), meanings.get(n, ""), idle="no type has that key")
        for n, (name, key) in enumerate(zip(TYPE_ACTIONS, TYPE_KEYS, strict=True))
    ]


HELP = Action("help", "?", call("open_help"), "this help", "all keys")

# fmt: off
LABELLING: Table = {
    "Go on": [
        Action("save", "enter", call("go", Session.accept), "save the sentence as shown", "save"),
        Action("skip", "s", call("go", Session.skip), "skip it for now", "skip"),
        Action("flag", "!", call("flag"), "flag it, with a note", "flag"),
        Action("back", "b pageup", call("go", Session.step, -1), "back, forward", "back",
               "there is no earlier sentence"),
        Action("forward", "B pagedown", call("go", Session.step, 1),
               idle="this is the newest sentence"),
    ],
    "Mark": [
        *type_actions("mark", "give the words a type"),
        Action("choose_type", "space", call("choose_type"), "choose the type from a list"),
        Action("delete", "x delete backspace", call("edit", Editor.delete), "delete the span",
               "delete", _NO_SPAN),
        Action("delete_all", "X", call("edit", Editor.replace_all), "delete every span",
               idle="nothing is marked"),
        Action("undo", "u ctrl+z", call("go", Session.undo), "undo (also a save), redo", "undo",
               "there is nothing to undo"),
        Action("redo", "U ctrl+y ctrl+r", call("go", Session.redo), idle="nothing was undone"),
        _nudge("start_earlier", "{", 0, -1, "move a span's start"),
        _nudge("start_later", "}", 0, 1),
        _nudge("end_earlier", "[", 1, -1, "move its end"),
        _nudge("end_later", "]", 1, 1),
        Action("context", ":", call("choose_attribute"), "denied, past, a relative's …",
               idle=_NO_SPAN),
        Action("nest", "+", call("edit", Editor.toggle_nesting), "mark inside another span"),
        Action("add_part", "|", call("edit", Editor.add_part), "go on after a gap",
               idle="select the next part first"),
    ],
    "Select": [
        _move("left", "left h", _word(-1), "by word and line"),
        _move("right", "right l", _word(1)),
        _move("up", "up k", call("move_line", -1)),
        _move("down", "down j", call("move_line", 1)),
        _move("extend_left", "shift+left H", _word(-1, True), "select more"),
        _move("extend_right", "shift+right L", _word(1, True)),
        _move("extend_up", "shift+up K", call("move_line", -1, True)),
        _move("extend_down", "shift+down J", call("move_line", 1, True)),
        _move("character_left", ",", _character(-1), "by character; select more"),
        _move("character_right", ".", _character(1)),
        _move("shrink_character", "<", _character(-1, True)),
        _move("extend_character", ">", _character(1, True)),
        Action("next_span", "tab", call("edit", Editor.hop, 1), "next, last span", "next span",
               "there is no other span"),
        Action("previous_span", "shift+tab", call("edit", Editor.hop, -1),
               idle="there is no other span"),
        Action("more_letters", ";", call("edit", Editor.turn_page), "letters for later words",
               idle="every word has a letter"),
        Action("cancel", "escape", call("escape"), "start again; leave a list",
               idle="there is nothing to cancel"),
    ],
    "Elsewhere": [
        Action("search", "/", call("open_review"), "search and review", "search"),
        Action("note", "#", call("open_note"), "the whole note", "whole note"),
        Action("more_like", "~", call("open_alike"), "more like this sentence"),
        Action("bulk", "*", call("open_bulk"), "change a phrase everywhere"),
        Action("take_version", "=", call("take_version"), "take the other version",
               idle="this sentence has only one version"),
        Action("progress", "%", call("open_progress"), "progress and types", "progress"),
        Action("restart_model", "@", call("restart_engine"), "restart a stopped model",
               idle="the model has not stopped"),
        HELP,
        Action("quit", "q ctrl+c ctrl+q", call("quit"), "quit", "quit"),
    ],
}
# fmt: on


def word_letters(keymap: Keymap) -> str:
    """The letters that stand over words: those that are no key in either case."""
    small = "".join(c for c in ascii_lowercase if not {c, c.upper()} & keymap.actions.keys())
    return small + small.upper()


def why_nothing(key: str) -> str:
    """What to tell someone who typed a character that is no key, where their layout may be why.

    Keys are not guessed from their place on the keyboard, as one script has several layouts.
    """
    if key in _AZERTY_DIGITS:
        return f"{key} is no key. On an AZERTY layout, hold Shift for a type's number."
    if not key.isascii():
        return f"{key} is no key: use a Latin layout, or the arrows."
    return f"No word has the letter {key} above it." if key.isalpha() else ""


def is_missed_word(key: str) -> bool:
    """Whether a character that did nothing was meant to select a word."""
    return key.isalpha() and key not in _AZERTY_DIGITS
