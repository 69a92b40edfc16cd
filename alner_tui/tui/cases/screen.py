"""The review screen: it turns keys into verdicts, and shows where things stand."""

import sqlite3
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial

from textual.app import ComposeResult
from textual.containers import Horizontal
from textual.content import Content

from alner_tui.errors import describe
from alner_tui.store.cases.verdicts import NameKind
from alner_tui.tui.cases import panels
from alner_tui.tui.cases.note_view import NoteView
from alner_tui.tui.cases.summary_screen import SummaryScreen
from alner_tui.tui.keyed import KeyedScreen
from alner_tui.tui.keymap import Keymap
from alner_tui.tui.labeller.dialogs import Question
from alner_tui.tui.labeller.panels import Panel
from alner_tui.tui.safe import plain
from alner_tui.workflows.cases.review import Review
from alner_tui.workflows.cases.visit import Visit, occurrences
from alner_tui.workflows.processes.supervisor import EngineSupervisor

_POLL = 0.25
_PANELS = "tally engine problem event drugs known place guide".split()


class CaseScreen(KeyedScreen):
    """One case at a time, inside its note."""

    lesson = (
        "A case is a patient and an event. Check the ticked drug, and press {confirm} or {reject}. "
        "When few cases are true any more, press {audit}: a random sample of the other patients "
        "says how many were missed."
    )

    def __init__(self, review: Review, keymap: Keymap, engine: EngineSupervisor | None) -> None:
        super().__init__(keymap)
        self.review, self.engine = review, engine
        self.view, self.panels = NoteView(), {name: Panel(name) for name in _PANELS}
        self._failure, self._drawn = "", object()

    def compose(self) -> ComposeResult:
        own = self.panels
        yield Horizontal(own["tally"], own["engine"], classes="top")
        yield from (own["problem"], own["event"], own["drugs"], own["known"], own["place"])
        yield from (self.view, own["guide"], self.footer)

    def on_mount(self) -> None:
        self.poll()
        self.redraw()
        self.set_interval(_POLL, self.poll)

    def poll(self) -> None:
        with self._guarded("Could not read the project."):
            if self.engine:
                self.engine.keep_alive()
            if self.review.poll():
                self.redraw()
        self._show_engine()

    @contextmanager
    def _guarded(self, what: str = "Not saved.") -> Iterator[None]:
        """A full disk or a lost share is a message, and the case stays on the screen."""
        try:
            yield
        except (sqlite3.Error, OSError) as error:
            self._failure = f"{what} {describe(error)}"

    def press(self, key: str) -> None:
        self.review.count_time()
        self._failure = ""
        with self._guarded():
            super().press(key)

    def state(self) -> object:
        return self._case_state(), self.view.top, self.review.new_patients_only

    def _case_state(self) -> object:
        visit, book = self.review.visit, self.review.subject.book
        own = visit and (visit.mention, tuple(visit.blamed), visit.is_past, visit.has_picked)
        return visit, id(visit), own, book, len(book.verdicts), bool(self.review.audit)

    def redraw(self) -> None:
        review, own, visit = self.review, self.panels, self.review.visit
        if (state := self._case_state()) != self._drawn or not visit:
            self._drawn = state
            own["tally"].show(panels.tally_line(review))
            own["event"].show(panels.event_line(review, visit) if visit else Content())
            own["drugs"].show(
                panels.drugs_line(review, visit, self.keymap) if visit else self._idle()
            )
            own["known"].show(panels.known_events(review, visit) if visit else Content())
            own["place"].show(panels.place_line(visit) if visit else Content())
            self.view.show(
                visit.note if visit else None,
                *(panels.marks_on(review, visit) if visit else ((), None)),
            )
        own["guide"].show(plain(self.notice).stylize("bold") if self.notice else self._guide(visit))
        self._show_engine()

    def _idle(self) -> Content:
        review, status = self.review, self.review.queue.status
        has_more = status.open_cases and not review.new_patients_only
        if review.audit:
            said = "No note of the audit is left. {summary} shows what it found."
        elif status.phase or review.has_unscored_notes() or has_more:
            said = "Looking for cases…"
        elif review.subject.book.verdicts:
            said = "No case is waiting. {audit} audits the other patients, and {summary} sums up."
        else:
            said = "Nothing was found. Add terms with `alner lexicon add`, or audit with {audit}."
        return Content(said.format_map(self.keymap))

    def _guide(self, visit: Visit | None) -> Content:
        said = "Only patients with no confirmed case are asked. {new_patients} asks all."
        if visit and visit.interrupted:
            said = "{confirm} adds this event, and {leave} drops it."
        elif self.review.earlier is not None:
            said = "An earlier verdict. {confirm} or {reject} replaces it, and {leave} returns."
        elif self.review.audit:
            said = "{summary} gives the estimate, and {audit} returns to the likeliest cases."
        elif not self.review.new_patients_only:
            said = ""
        return Content.styled(said.format_map(self.keymap), "dim")

    def _show_engine(self) -> None:
        problem = self.engine.problem if self.engine else ""
        self.panels["engine"].show(panels.engine_line(self.review.queue.status, bool(problem)))
        stopped = problem and (
            f"The search has stopped. {problem} Verdicts are still saved; "
            f"{self.keymap['restart']} tries again."
        )
        self.panels["problem"].show(plain(self._failure or stopped))

    def go(self, move: Callable[..., str | None], *arguments: object) -> None:
        self.notice = move(self.review, *arguments) or ""

    def _ask(self, question: str, answer: str, then: Callable[[str], str | None]) -> None:
        def answered(text: str | None) -> None:
            if text is not None:
                with self._guarded():
                    self.notice = then(text) or ""
            self.redraw()

        self.open(Question(question, answer), answered)

    def decide(self, is_confirmed: bool) -> None:
        visit = self.review.visit
        if visit and not visit.case and is_confirmed:
            self.notice = f"Say which event it is: press {self.keymap['add']}, or drag over it."
        elif visit and not visit.case and not self.view.has_shown_end:
            self.turn_page(1)  # A note counts as read only once its end has been in view.
        else:
            self.review.decide(is_confirmed)

    def pick_drug(self, place: int) -> None:
        if visit := self.review.visit:
            visit.pick(place)

    def blame(self, drugs: str) -> None:
        if (visit := self.review.visit) and visit.case:
            visit.blame([drug.strip() for drug in drugs.split(";") if drug.strip()])

    def name_drugs(self) -> None:
        if (visit := self.review.visit) and visit.case:
            self._ask("Which drugs? Put ; between them.", "; ".join(visit.blamed), self.blame)

    def switch_past(self) -> None:
        if (visit := self.review.visit) and visit.case:
            visit.is_past = not visit.is_past

    def ask_event(self) -> None:
        if visit := self.review.visit:
            question = "Which event? Type its words as the note has them."
            self._ask(
                question, "", lambda words: self.review.add_event(occurrences(visit.note, words))
            )

    def on_note_view_dragged(self, event: NoteView.Dragged) -> None:
        self.notice = self.review.add_event([event.place]) or ""
        self.redraw()

    def ask_merge(self, kind: NameKind) -> None:
        if (visit := self.review.visit) and visit.finding:
            for words in [visit.finding.words] if kind == "event" else visit.blamed[:1]:
                name = self.review.subject.names.of(kind, words).shown
                question = f"Count '{words}' under which name, for every patient? None: its own."
                self._ask(question, name, partial(self.review.merge, kind, words))

    def scroll_note(self, step: int) -> None:
        self.view.scroll_lines(step)

    def turn_page(self, step: int) -> None:
        self.view.scroll_lines(step * max(self.view.size.height - 2, 1))

    def switch_audit(self) -> None:
        self.go(Review.switch_audit, bool(self.engine and not self.engine.problem))

    def open_summary(self) -> None:
        self.open(SummaryScreen(self.review.subject))

    def restart_engine(self) -> None:
        if self.engine and self.engine.problem:
            self.engine.restart()
            self.notice = "The search is starting again."

    def quit(self) -> None:
        self.notice = " "
        self.app.exit()
