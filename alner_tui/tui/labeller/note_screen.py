"""The whole note, with its labels."""

from textual.app import ComposeResult
from textual.content import Content

from alner_tui.labelling.review import shown_labels
from alner_tui.store.lookup import around, is_held_out
from alner_tui.tui.labeller.list_keys import NOTE
from alner_tui.tui.labeller.list_screen import ListScreen
from alner_tui.tui.labeller.panels import tagged
from alner_tui.tui.labeller.session import Session, Visit

_LEAD = 4


class NoteScreen(ListScreen):
    """A sentence a row. The one at hand is bold, and those with no labels yet are dim."""

    lesson = "You are labelling the bold sentence. Dim ones have no labels yet."

    def __init__(self, session: Session, visit: Visit) -> None:
        super().__init__(session, NOTE, _LEAD)
        self._visit, own = visit, visit.task.sentence
        before, after = around(self.tasks.project.db, own.id)
        self._sentences, self._here = [*before, own, *after], len(before)
        self._is_held_out = is_held_out(self.tasks.project.db, own.id)

    def compose(self) -> ComposeResult:
        yield from (self.top, self.rows, self.guide, self.footer)

    def on_mount(self) -> None:
        self.rows.show(len(self._sentences), self._row, self._here)
        self.redraw()

    def heading(self) -> tuple[str, str]:
        own = self._visit.task.sentence
        patient = f"patient {own.group} · " if own.group != own.document else ""
        return own.document, f"{patient}sentence {self.rows.cursor + 1} of {self.rows.count}"

    def hint(self) -> str:
        return self.lesson

    def _row(self, item: int) -> Content:
        sentence, types = self._sentences[item], self.tasks.ledger.types.names
        if item == self._here:
            marks = self._visit.editor.marks
            row = tagged(sentence.text, marks, types, guesses=filter(marks.get, marks))
            row = row.stylize_before("bold")
        elif (spans := shown_labels(self.tasks, sentence.id)) is None:
            row = tagged(sentence.text, (), types).stylize("dim")
        else:
            row = tagged(sentence.text, spans, types)
        is_new_section = item and sentence.section != self._sentences[item - 1].section
        return Content("\n") + row if is_new_section else row

    def choose(self) -> None:
        item = self.rows.cursor
        if item != self._here and self._is_held_out:
            self.notice = "This note is held out to test the model, so its sentences come by lot."
            return
        if item != self._here:
            ids = [sentence.id for sentence in self._sentences]
            self.session.start_detour(ids, item, "This note")
        self.dismiss()
