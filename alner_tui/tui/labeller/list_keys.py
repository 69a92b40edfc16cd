"""The keys of the labeller's other screens. An action's name means the same on all of them."""

from operator import methodcaller as call

from alner_tui.tui.keymap import Action, Table
from alner_tui.tui.labeller.keys import HELP, type_actions

_END = "the list goes no further"

# fmt: off
_MOVES = [
    Action("up", "up k", call("move", -1), "up, down", idle=_END),
    Action("down", "down j", call("move", 1), idle=_END),
    Action("page_up", "pageup", call("turn_page", -1), "a page up, down", idle=_END),
    Action("page_down", "pagedown", call("turn_page", 1), idle=_END),
]


def _leaving(keys: str = "") -> list[Action]:
    return [HELP, Action("close", f"escape q {keys}", call("dismiss"), "back", "back")]


REVIEW: Table = {
    "Choose": [
        *_MOVES,
        Action("left", "left h", call("choose_side", False), "the lists, the sentences"),
        Action("right", "right l tab", call("choose_side", True)),
    ],
    "Do": [
        Action("open", "enter", call("choose"), "label the list from here", "label from here",
               "the list is empty"),
        Action("search", "/", call("edit_query"), "change the search", "search"),
        Action("more_like", "~", call("more_like"), "more like this sentence", "more like it",
               "the list is empty"),
        *_leaving(),
    ],
}

NOTE: Table = {
    "Choose": _MOVES,
    "Do": [
        Action("open", "enter", call("choose"), "label this sentence", "label this sentence"),
        *_leaving("#"),
    ],
}

BULK: Table = {
    "Choose": [
        *_MOVES,
        Action("tick", "space", call("tick"), "tick or untick", "tick", "the list is empty"),
        Action("tick_all", "a", call("tick_all"), "tick all, or none", "all or none",
               "the list is empty"),
    ],
    "Change what is ticked": [
        *type_actions("retype", "give them a type"),
        Action("pick_type", "t", call("choose_type"), "choose the type from a list"),
        Action("delete", "x delete backspace", call("change", None), "delete their spans",
               "delete"),
        Action("undo", "u ctrl+z", call("undo"), "undo your last change", "undo",
               "you have made no such change"),
        *_leaving(),
    ],
}

PROGRESS: Table = {
    "Choose": _MOVES[:2],
    "Do": [
        Action("add_type", "a", call("add"), "add a type", "add a type"),
        Action("rename_type", "r", call("rename"), "rename this type", "rename", "choose a type"),
        Action("merge_type", "m", call("merge"), "merge it into another", "merge into another",
               "choose a type"),
        *_leaving("%"),
    ],
}
# fmt: on
