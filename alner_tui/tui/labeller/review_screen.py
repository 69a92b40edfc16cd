"""Search and lists. Opening a sentence queues the rest of its list behind it."""

from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import BindingType
from textual.containers import Horizontal, Vertical
from textual.content import Content
from textual.screen import Screen
from textual.widgets import Input, OptionList, Static

from alner_tui.labelling.review import MOST_LISTED, find, review_lists
from alner_tui.text import Sentence, Span
from alner_tui.tui.keymap import key_line
from alner_tui.tui.labeller.panels import tagged
from alner_tui.tui.labeller.session import Session
from alner_tui.tui.safe import plain, visible

_SHOWN = 400  # Characters of a sentence.


class ReviewScreen(Screen[None]):
    """The lists and the search, opened with `/`."""

    BINDINGS: ClassVar[list[BindingType]] = [
        ("escape,q", "dismiss"),
        ("slash", "app.focus('search')"),
        ("left,h", "app.focus('lists')"),
        ("right,l", "app.focus('found')"),
        ("up", "choose_list(-1)"),  # These two reach the screen only from the search box.
        ("down", "choose_list(1)"),
    ]
    AUTO_FOCUS = "#search"

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self._tasks = session, session.tasks
        self._lists = review_lists(self._tasks)
        self._list, self._words = next(iter(self._lists)), ""
        self._found: list[Sentence] = []

    def compose(self) -> ComposeResult:
        names = [
            Content.assemble(plain(name), (f" {len(ids):,}", "dim"))
            for name, ids in self._lists.items()
        ]
        yield Static(id="title", classes="top")
        with Horizontal():
            yield OptionList(*names, id="lists", compact=True)
            with Vertical():
                yield Input(
                    placeholder="Words to find, if any; then Enter", id="search", compact=True
                )
                yield OptionList(id="found", compact=True)
        keys = [("↑↓", "choose"), ("←→", "lists, sentences"), ("Enter", "open"), ("/", "search")]
        yield Static(key_line([*keys, ("Esc", "back")]), classes="keys")

    def action_choose_list(self, step: int) -> None:
        lists = self.query_one("#lists", OptionList)
        lists.highlighted = ((lists.highlighted or 0) + step) % len(self._lists)

    def on_option_list_option_highlighted(self, event: OptionList.OptionHighlighted) -> None:
        if event.option_list.id == "lists":
            self._list = list(self._lists)[event.option_index]
            self._fill()

    def on_input_submitted(self, event: Input.Submitted) -> None:
        self._words = event.value.strip()
        self._fill()
        self.query_one("#found").focus()

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        if event.option_list.id == "lists":
            self.query_one("#found").focus()
        else:
            ids = [sentence.id for sentence in self._found]
            self._session.start_detour(ids, event.option_index, self._list)
            self.dismiss()

    def _fill(self) -> None:
        self._found = find(self._tasks, self._list, self._lists[self._list], self._words)
        self.query_one("#found", OptionList).set_options(map(self._row, self._found)).action_first()
        count = f"the first {MOST_LISTED}" if len(self._found) == MOST_LISTED else len(self._found)
        title = Content.assemble(("Review", "bold"), f"  {visible(self._list)}: {count} found")
        self.query_one("#title", Static).update(title)

    def _row(self, sentence: Sentence) -> Content:
        entry = self._tasks.ledger.entries.get(sentence.id)
        spans: tuple[Span, ...] = ()
        facts = [sentence.document]
        if entry is None or not entry.is_answered:
            facts.append("skipped" if entry and entry.is_skipped else "not labelled")
        elif self._tasks.is_blind(sentence.id):
            facts.append("hidden until you have labelled it too")
        else:
            spans = entry.consensus.spans
            facts.append(", ".join(entry.versions) + " disagree" * bool(entry.consensus.disputed))
        if entry and (flag := entry.last("flag")):
            facts.append(f"⚑ {flag.note}")
        text = tagged(sentence.text[:_SHOWN], spans, self._tasks.ledger.types.names)
        return Content.assemble((visible(" · ".join(facts)), "dim italic"), "\n", text, "\n")
