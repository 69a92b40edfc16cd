"""Small screens over a page: a choice, a confirmation, and the keys."""

from collections.abc import Iterable
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import VerticalScroll
from textual.content import Content
from textual.screen import ModalScreen
from textual.widgets import OptionList, Static

from alner_tui.tui.dashboard.look import muted, styled
from alner_tui.tui.safe import plain

_KEYS = (
    ("Everywhere", "1-5 pages, Tab next panel, ↑↓ move, t dark or light, q quit"),
    ("", "[] other run, . follow the engine, n new run, e export"),
    ("", "m strict or lenient, x cost axis"),
    ("Selections", "←→ round, a all rounds, s sort, f filter, / search"),
    ("", "Esc clear the filter and the search"),
    ("Compare", "↑↓ whose interval, s which score, v next table"),
    ("Errors", "←→↑↓ cell, w next worst, Enter its sentences, Esc back"),
    ("Runs", "Enter watch, s stop, S stop all, d delete"),
    ("", "r resume, R resume all of its experiment"),
)
_TERMS = {
    "lenient": "an overlapping span of the right type counts",
    "strict": "only its exact edges count",
    "supp.": "support: the gold spans behind a score",
    "saving": "the share of random's cost not needed for the same F1",
    "SAR TAR CAR": "shares of the pool's sentences, tokens and concepts",
    "MWOM": "a rare type's multi-word term, in any word order",
    "PPG": "the gain in F1 that m-optimal's forest predicts",
    "doubt": "the entropy of the model's tags for a word",
}


class Choice(ModalScreen[str | None]):
    """A dialog that asks for one of several options."""

    AUTO_FOCUS = "*"
    BINDINGS: ClassVar[list[BindingType]] = [Binding("escape,q", "dismiss(None)")]

    def __init__(self, title: str, choices: Iterable[str], current: str) -> None:
        super().__init__()
        self.heading, self.choices, self.current = title, list(choices), current

    def compose(self) -> ComposeResult:
        options = OptionList(*map(plain, self.choices), classes="dialog")
        options.border_title, options.border_subtitle = self.heading, "Enter chooses · Esc"
        options.highlighted = (
            self.choices.index(self.current) if self.current in self.choices else 0
        )
        yield options

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        self.dismiss(self.choices[event.option_index])


class Confirm(ModalScreen[bool]):
    """A dialog that asks for yes or no."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("y", "dismiss(True)"),
        Binding("escape,n,q", "dismiss(False)"),
    ]

    def __init__(self, question: Content) -> None:
        super().__init__()
        self.question = question

    def compose(self) -> ComposeResult:
        box = Static(self.question, classes="dialog")
        box.border_title, box.border_subtitle = "Delete", "y deletes · n keeps"
        yield box


class DashboardHelp(ModalScreen[None]):
    """The list of the dashboard's keys."""

    AUTO_FOCUS = "*"
    BINDINGS: ClassVar[list[BindingType]] = [Binding("escape,q,question_mark", "dismiss")]

    def compose(self) -> ComposeResult:
        lines = [
            styled(place.ljust(12), "bold") + Content("  ").join(map(_key, keys.split(", ")))
            for place, keys in _KEYS
        ]
        lines += [
            Content(),
            *(plain(term.ljust(12)) + muted(says) for term, says in _TERMS.items()),
        ]
        with VerticalScroll(classes="dialog") as box:
            box.border_title, box.border_subtitle = "Keys and terms", "Esc"
            yield Static(Content("\n").join(lines))


def _key(entry: str) -> Content:
    key, _, action = entry.partition(" ")
    return styled(key, "bold $primary") + muted(f" {action}")
