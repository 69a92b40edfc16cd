"""Every key of the review of cases, once."""

from operator import methodcaller as call

from alner_tui.tui.keymap import Action, Table
from alner_tui.workflows.cases.review import Review
from alner_tui.workflows.cases.visit import MOST_DRUGS

_NO_CASE = "no case is shown"
_EDGE = "the note goes no further"

DRUG_ACTIONS = [f"drug_{n}" for n in range(1, MOST_DRUGS + 1)]

# fmt: off
REVIEWING: Table = {
    "Decide": [
        Action("confirm", "y", call("decide", True), "confirm the case", "confirm", _NO_CASE),
        Action("reject", "n", call("decide", False), "reject it; audit: no event", "reject",
               _NO_CASE),
        Action("skip", "s", call("go", Review.skip), "skip it for now", "skip",
               "no other case is waiting"),
        Action("undo", "u ctrl+z", call("go", Review.undo), "undo", "undo",
               "nothing was decided in this sitting"),
        Action("back", "b", call("go", Review.look_back, 1), "earlier and later verdicts",
               idle="there is no earlier verdict"),
        Action("forward", "B", call("go", Review.look_back, -1), idle="there is no later verdict"),
        Action("leave", "escape", call("go", Review.leave), "return to the queue",
               idle="this is the queue"),
    ],
    "Correct": [
        *(Action(name, str(n + 1), call("pick_drug", n), "" if n else "blame a drug, then more",
                 idle="no other drug has that number") for n, name in enumerate(DRUG_ACTIONS)),
        Action("no_drug", "0", call("blame", ""), "blame no drug"),
        Action("name_drug", "d", call("name_drugs"), "type the drugs", "drug", _NO_CASE),
        Action("past", "h", call("switch_past"), "mark it as past, or not", idle=_NO_CASE),
        Action("add", "a", call("ask_event"), "add an event (or drag on it)", "add event",
               "no note is shown"),
        Action("merge_event", "m", call("ask_merge", "event"), "merge the event, the drug",
               idle=_NO_CASE),
        Action("merge_drug", "M", call("ask_merge", "drug"), idle="no drug is blamed"),
    ],
    "Read": [
        Action("up", "up k", call("scroll_note", -1), "a line", idle=_EDGE),
        Action("down", "down j", call("scroll_note", 1), idle=_EDGE),
        Action("page_down", "space pagedown", call("turn_page", 1), "a page down", idle=_EDGE),
        Action("page_up", "pageup", call("turn_page", -1), "a page up", idle=_EDGE),
        Action("next_mention", "tab", call("go", Review.next_mention), "next mention",
               "next mention", "there is no other mention"),
    ],
    "Elsewhere": [
        Action("new_patients", "p", call("go", Review.switch_patients), "new patients only or not"),
        Action("audit", "A", call("switch_audit"), "audit what is left, or stop", "audit"),
        Action("summary", "%", call("open_summary"), "counts, and what was missed", "summary"),
        Action("restart", "@", call("restart_engine"), "restart a stopped search",
               idle="the search has not stopped"),
        Action("help", "?", call("open_help"), "this help", "all keys"),
        Action("quit", "q ctrl+c ctrl+q", call("quit"), "quit", "quit"),
    ],
}
# fmt: on
