"""Every labelled mention of a phrase, to retype or delete in one step."""

import sqlite3

from textual.app import ComposeResult
from textual.content import Content

from alner_tui.analysis.phrases import counted
from alner_tui.errors import AlnerError, describe
from alner_tui.labelling.bulk import Mention, find_mentions
from alner_tui.text.terms import Term
from alner_tui.tui.labeller.dialogs import TypeChoice
from alner_tui.tui.labeller.guide import guidelines
from alner_tui.tui.labeller.indexing import IndexedScreen
from alner_tui.tui.labeller.list_keys import BULK
from alner_tui.tui.labeller.panels import Panel, excerpt, type_lines
from alner_tui.tui.labeller.session import Session
from alner_tui.tui.safe import plain

_BEFORE, _LENGTH = 30, 110  # Characters around a mention.


class BulkScreen(IndexedScreen):
    """The mentions that are exactly a span start ticked; if none is, the unmarked ones do."""

    lesson = (
        "These are the places where the phrase stands in labelled sentences. Untick those that "
        "should stay as they are. A type's number then marks all the rest, and {delete} deletes "
        "their spans. Where the phrase is part of another span, that whole span is changed."
    )

    def __init__(self, session: Session, phrase: str) -> None:
        super().__init__(session, BULK)
        self._phrase, self._types = phrase, Panel("types")
        self._mentions: list[Mention] = []
        self._ticked: frozenset[int] = frozenset()
        self._left_out = 0

    def compose(self) -> ComposeResult:
        yield from (self.top, self.rows, self._types, self.guide, self.footer)

    def fill(self) -> None:
        self._find()
        exact = {n for n, mention in enumerate(self._mentions) if mention.is_exact}
        self._tick(exact or {n for n, mention in enumerate(self._mentions) if not mention.span})

    def _find(self) -> None:
        ledger, term = self.tasks.ledger, Term.of(self._phrase)
        self._mentions, self._left_out = find_mentions(self.tasks, self.index, term)
        self.rows.when_empty = "No labelled sentence holds it."
        width = self.app.size.width - 2
        self._types.show(type_lines(ledger.types.names, ledger.spans, self.keymap, width))

    def _tick(self, ticked: set[int] | frozenset[int]) -> None:
        self._ticked = frozenset(ticked)
        self.rows.show(len(self._mentions), self._row, self.rows.cursor)

    def _row(self, item: int) -> Content:
        sentence, place, span = mention = self._mentions[item]
        state = "not marked"
        if span:
            state = span.label if mention.is_exact else f"part of another {span.label}"
        box = ("[x] ", "bold $success") if item in self._ticked else ("[ ] ", "dim")
        types, spans = self.tasks.ledger.types.names, [span] if span else []
        text = excerpt(sentence.text, spans, types, [place], _BEFORE, _LENGTH)
        where = plain(f" · {sentence.document}").stylize("dim")
        return Content.assemble(box, plain(state), where, "\n", text)

    def heading(self) -> tuple[str, str]:
        ticked = f"{len(self._ticked):,} of {counted(len(self._mentions), 'mention')} ticked"
        return f"Change “{self._phrase}” everywhere", ticked

    def hint(self) -> str:
        hint = "A type's number gives it to all that are ticked."
        if self._left_out:
            hint += f" Left out: {counted(self._left_out, 'sentence')} with a dispute, a second"
            hint += " opinion to come, or a span that runs on."
        return hint

    def state(self) -> object:
        return self.rows.cursor, self._ticked

    def tick(self) -> None:
        if self._mentions:
            self._tick(self._ticked ^ {self.rows.cursor})
            self.move(1)

    def tick_all(self) -> None:
        everything = set(range(len(self._mentions)))
        self._tick(set() if self._ticked == everything else everything)

    def retype(self, number: int) -> None:
        if number < len(names := self.tasks.ledger.types.names):
            self.change(names[number])

    def choose_type(self) -> None:
        def retype(label: str | None) -> None:
            if label:
                self.change(label)
                self.redraw()

        self.open(TypeChoice("Which type?", guidelines(self.tasks)), retype)

    def change(self, label: str | None) -> None:
        mentions = [self._mentions[item] for item in sorted(self._ticked)]
        try:
            changed = self.session.change_in_bulk(mentions, label)
        except (AlnerError, sqlite3.Error) as error:
            self.notice = f"Not saved. {describe(error)}"
        else:
            done = f"{f'Marked as {label}' if label else 'Deleted'}: {counted(changed, 'mention')}."
            unchanged = "Nothing changed: " + (
                "they are so already." if mentions else "none is ticked."
            )
            self.notice = f"{done} {self.keymap['undo']} undoes it." if changed else unchanged
        self._find_again()

    def undo(self) -> None:
        try:
            self.notice = self.session.undo_bulk()
        except sqlite3.Error as error:
            self.notice = f"Not undone. {describe(error)}"
        self._find_again()

    def _find_again(self) -> None:
        """The same places stay ticked."""
        if self.is_indexed:
            places = {
                (m.sentence.id, m.place) for m in map(self._mentions.__getitem__, self._ticked)
            }
            self._find()
            now = enumerate(self._mentions)
            self._tick({n for n, m in now if (m.sentence.id, m.place) in places})
