"""Search and lists. Opening a sentence queues the rest of its list behind it."""

from functools import partial

from textual import events
from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical
from textual.content import Content
from textual.widgets import Input

from alner_tui.analysis.phrases import counted
from alner_tui.errors import AlnerError
from alner_tui.labelling.doubts import doubt_task, open_doubts
from alner_tui.labelling.review import (
    ABOUT,
    DOUBTS,
    EVERYTHING,
    SUGGESTED,
    review_lists,
    shown_labels,
)
from alner_tui.labelling.search import Found, Search
from alner_tui.store.lookup import is_held_out
from alner_tui.store.sentences import sentences_by_id
from alner_tui.store.suggestions import read_suggestions
from alner_tui.text import Sentence, Span
from alner_tui.text.terms import Wording
from alner_tui.tui.keymap import key_line
from alner_tui.tui.labeller.indexing import IndexedScreen
from alner_tui.tui.labeller.list_keys import REVIEW
from alner_tui.tui.labeller.panels import excerpt
from alner_tui.tui.labeller.rows import Rows
from alner_tui.tui.labeller.session import Session
from alner_tui.tui.safe import plain
from alner_tui.workflows.processes.doubts import DoubtFinder

HELD_OUT_LIKE = "This sentence tests the model, so it must not steer what the model learns."

_ALIKE = "More like it"
_NOTHING = "Nothing was found. Words must be whole, unless they end in *."
_BEFORE, _LENGTH = 120, 300  # Characters of a sentence.
_TYPING = ("Enter", "search"), ("↑ ↓", "another list"), ("Tab", "the sentences"), ("Esc", "back")
_SYNTAX = (
    'Try: rash OR itch   "dry cough"   hepat*   rash NOT allergy   type:NAME   '
    "section:plan   note:ID   patient:ID"
)


class ReviewScreen(IndexedScreen):
    """The lists and the search."""

    AUTO_FOCUS = "#search"
    lesson = f"A search finds whole words, in the chosen list. {_SYNTAX}"

    def __init__(
        self, session: Session, finder: DoubtFinder, like: tuple[Sentence, list[Span]] | None = None
    ) -> None:
        super().__init__(session, REVIEW)
        self._finder, self._like = finder, like
        self._doubts = open_doubts(self.tasks.ledger.read_all())
        self._lists = review_lists(self.tasks) | {DOUBTS: list(self._doubts)}
        self._names, self._words, self._found = Rows("lists"), "", Found()
        self._input = Input(
            placeholder="Words to find, if any; then Enter", id="search", compact=True
        )
        if like:
            self.AUTO_FOCUS = ""  # type: ignore[misc]

    def compose(self) -> ComposeResult:
        yield self.top
        with Horizontal():
            yield self._names
            yield Vertical(self._input, self.rows)
        yield from (self.guide, self.footer)

    def on_mount(self) -> None:
        self._show_names(0)
        self.choose_side(bool(self._like))
        self.set_interval(0.5, self._follow_doubts)

    @property
    def _list(self) -> str:
        return list(self._lists)[self._names.cursor]

    def _show_names(self, cursor: int) -> None:
        rows = [
            plain(name).truncate(14, ellipsis=True)
            + Content.styled(f" {len(ids):,}" * (name != EVERYTHING), "dim")
            for name, ids in self._lists.items()
        ]
        self._names.show(len(rows), rows.__getitem__, cursor)

    def fill(self) -> None:
        search = Search(self.tasks, self.index)
        if self._like:
            self._lists[_ALIKE], self._like = search.like(*self._like), None
            self._input.value = self._words = ""
            self._show_names(list(self._lists).index(_ALIKE))
        name, self._found = self._list, Found()
        if name == DOUBTS:
            self._finder.start_if_due(self.tasks.ledger)
        try:
            is_open = name == EVERYTHING and self._words
            self._found = search.find(self._words, None if is_open else self._lists[name])
        except AlnerError as error:
            self.notice = str(error)
        empty = "Type words to search every note." if name == EVERYTHING else "This list is empty."
        self.rows.when_empty = _NOTHING if self._words else empty
        self.rows.show(len(self._found.sentences), self._row)

    def _follow_doubts(self) -> None:
        if self._finder.has_just_ended():
            self._doubts = open_doubts(self.tasks.ledger.read_all())
            self._lists[DOUBTS] = list(self._doubts)
            self._show_names(self._names.cursor)
            if self._list == DOUBTS:
                self.notice = self._finder.problem
                self.refill()

    def heading(self) -> tuple[str, str]:
        if self._list == EVERYTHING and not self._words:
            return EVERYTHING, "the latest work, until you search"
        found, least = self._found, "at least " * self._found.has_more
        facts = [f"{'the first ' * found.has_more}{len(found.sentences):,} found"]
        if found.hidden:
            facts.append(f"{least}{found.hidden:,} held out and hidden")
        if found.repeats:
            facts.append(f"{counted(found.repeats, 'repeat')} folded")
        return self._list, " · ".join(facts)

    def hint(self) -> str:
        if self._list == DOUBTS and self._finder.is_at_work:
            return "Looking for slips, which takes a minute or two. You can label meanwhile."
        if self._found.hidden:
            return "Held-out notes test the model. Picking from them would flatter its scores."
        if self._list == _ALIKE:
            return "The sentences that share most of its rarer words. Held-out notes are hidden."
        return ABOUT.get(self._list, _SYNTAX)

    def footer_keys(self) -> Content:
        """The search line takes every character, so the usual keys do not work in it."""
        return key_line(_TYPING) if self.focused is self._input else super().footer_keys()

    def on_descendant_focus(self) -> None:
        self.footer.update(self.footer_keys())

    on_descendant_blur = on_descendant_focus

    def state(self) -> object:
        return self.rows.cursor, self._found, self._list, self.rows.is_active, self.focused

    def on_key(self, event: events.Key) -> None:
        """Those that the search line has no use for."""
        if event.key in ("up", "down", "escape", "tab"):
            event.prevent_default()
            event.stop()
            self.notice = ""
            if event.key == "escape":
                self.dismiss()
            elif event.key == "tab":
                self.set_focus(None)
                self.choose_side(True)
            else:
                self._choose_list(1 if event.key == "down" else -1)

    def on_input_submitted(self, event: Input.Submitted) -> None:
        self._words, self.notice = event.value.strip(), ""
        self.refill()
        if not self.notice:
            self.set_focus(None)
            self.choose_side(True)

    def on_rows_clicked(self, event: Rows.Clicked) -> None:
        if event.rows is self.rows:
            self.choose_side(True)
            self.choose()
        else:
            self._choose_list(0)

    def edit_query(self) -> None:
        self.set_focus(self._input)
        self.choose_side(False)

    def choose_side(self, is_sentences: bool) -> None:
        self.rows.is_active, self._names.is_active = is_sentences, not is_sentences
        self.rows.refresh()
        self._names.refresh()

    def _choose_list(self, step: int) -> None:
        self._names.move(step)
        self.refill()

    def move(self, step: int) -> None:
        (super().move if self.rows.is_active else self._choose_list)(step)

    def choose(self) -> None:
        if not self.rows.is_active:
            self.choose_side(True)
        elif ids := self._found.sentences:
            name = "Search" if self._words and self._list == EVERYTHING else self._list
            pose = partial(doubt_task, self.tasks, self._doubts) if name == DOUBTS else None
            self.session.start_detour(ids, self.rows.cursor, name, pose)
            self.dismiss()

    def more_like(self) -> None:
        if not self._found.sentences:
            return
        sentence = self._sentence(self.rows.cursor)
        if is_held_out(self.tasks.project.db, sentence.id):
            self.notice = HELD_OUT_LIKE
        else:
            self._like = sentence, list(shown_labels(self.tasks, sentence.id) or ())
            self.refill()

    def _sentence(self, item: int) -> Sentence:
        number = self._found.sentences[item]
        return sentences_by_id(self.tasks.project, [number], with_replaced=True)[number]

    def _row(self, item: int) -> Content:
        sentence, types = self._sentence(item), self.tasks.ledger.types.names
        entry, spans = (
            self.tasks.ledger.entries.get(sentence.id),
            shown_labels(self.tasks, sentence.id),
        )
        places = [place for term in self._found.terms for place in Wording(sentence).find(term)]
        facts = [sentence.document]
        if entry is None or not entry.is_answered:
            facts.append("skipped" if entry and entry.is_skipped else "not labelled")
        elif spans is None:
            facts.append("hidden until you have labelled it too")
        else:
            facts.append(", ".join(entry.versions) + " disagree" * bool(entry.consensus.disputed))
        if entry and (flag := entry.last("flag")):
            facts.append(f"⚑ {flag.note}")
        parts = [plain(" · ".join(facts)).stylize("dim italic")]
        if self._list == DOUBTS and spans is not None:
            doubt = self._doubts[sentence.id]
            parts.append(plain(doubt.describe(sentence.text)).stylize("$accent"))
            places.append((doubt.span.start, doubt.span.end))
        if self._list == SUGGESTED and spans is None:
            given = read_suggestions(self.tasks.project.db, self.tasks.ledger.types, [sentence.id])
            places += [(s.span.start, s.span.end) for s in given.get(sentence.id, ())]
        parts.append(excerpt(sentence.text, spans or (), types, places, _BEFORE, _LENGTH))
        return Content("\n").join([*parts, Content()])
