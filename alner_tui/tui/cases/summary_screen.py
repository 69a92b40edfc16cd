"""The counts so far, and what an audit says was missed."""

from collections.abc import Sequence
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import BindingType
from textual.containers import Horizontal, VerticalScroll
from textual.content import Content
from textual.screen import ModalScreen
from textual.widgets import Static

from alner_tui.analysis.cases.summary import Count, by_drug, by_event, error_statement, headline
from alner_tui.tui.keymap import key_line
from alner_tui.tui.safe import plain
from alner_tui.workflows.cases.auditing import missed_patients
from alner_tui.workflows.cases.subject import Subject

_ROWS = 100


class SummaryScreen(ModalScreen[None]):
    """What the committee's page will say."""

    BINDINGS: ClassVar[list[BindingType]] = [("escape,q,percent_sign,enter", "dismiss")]

    def __init__(self, subject: Subject) -> None:
        super().__init__()
        self._subject = subject

    def compose(self) -> ComposeResult:
        book = self._subject.book
        yield Static(plain(f"{self._subject.label}: {headline(book)}"), classes="top")
        with VerticalScroll():
            said = error_statement(book, missed_patients(self._subject))
            yield Static(Content(" ".join(said)), id="statement")
            with Horizontal():
                yield Static(_table("By drug", by_drug(book)))
                yield Static(_table("By event", by_event(book)))
        yield Static(key_line([("↑ ↓", "scroll"), ("Esc", "back")]), classes="keys")


def _table(title: str, counts: Sequence[Count]) -> Content:
    rows = [plain(f"{count.cases:>4}  {count.name}") for count in counts[:_ROWS]]
    more = [Content(f"      and {len(counts) - _ROWS:,} more")] * (len(counts) > _ROWS)
    return Content("\n").join([Content.styled(title, "bold underline"), *rows, *more])
