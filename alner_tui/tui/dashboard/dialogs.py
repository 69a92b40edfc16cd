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

_KEYS = {
    "Everywhere": "1-5 pages|Tab next panel|↑↓ jk move|[ ] other runs|. follow the engine"
    "|n new run|e export results|m strict or lenient|x cost axis|t dark or light|q quit",
    "Selections": "←→ round|a all rounds|s sort|f filter|/ search|Esc clear both",
    "Compare": "↑↓ whose interval|s which score|v next table",
    "Errors": "←→↑↓ cell|w next worst|Enter its sentences|Esc back",
    "Runs": "Enter watch|s stop|S stop all|r resume|R resume all|d delete",
}
_TERMS = {
    "lenient": "a span of the right type that overlaps counts; strict needs its exact edges",
    "saving": "the share of random's cost that a strategy does without, for the same F1",
    "SAR": "TAR and CAR: shares of the pool's sentences, tokens and concepts labelled",
    "MWOM": "a multi-word term of a rare type's lexicon, its words near and in any order",
    "PPG": "predicted proxy gain: the rise in F1 that m-optimal's forest expects",
}


class Choice(ModalScreen[str | None]):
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


class Help(ModalScreen[None]):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("escape,q,question_mark", "dismiss")]

    def compose(self) -> ComposeResult:
        lines = []
        for place, keys in _KEYS.items():
            lines += [styled(place, "bold"), Content("   ").join(map(_key, keys.split("|")))]
        lines += [
            Content(),
            *(styled(f"{term} ", "bold") + muted(says) for term, says in _TERMS.items()),
        ]
        with VerticalScroll(classes="dialog") as box:
            box.border_title, box.border_subtitle = "Keys and terms", "Esc"
            yield Static(Content("\n").join(lines))


def _key(entry: str) -> Content:
    """No-break spaces keep a key with its action."""
    key, _, action = entry.replace("[ ]", "[]").partition(" ")
    return styled(key, "bold $primary") + muted(f" {action}".replace(" ", "\u00a0"))
