"""The labelling screen: it turns keys into edits and saves, and shows where things stand."""

import sqlite3
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from textual.app import ComposeResult
from textual.containers import Horizontal
from textual.content import Content

from alner_tui.config.budget import Budget, Unit
from alner_tui.errors import describe
from alner_tui.store.lookup import is_held_out
from alner_tui.store.pool import LEASE_SECONDS, renew_leases
from alner_tui.store.training import TrainingData
from alner_tui.text.terms import Term
from alner_tui.tui.keyed import KeyedScreen
from alner_tui.tui.keymap import Action, Keymap
from alner_tui.tui.labeller import panels
from alner_tui.tui.labeller.bulk_screen import BulkScreen
from alner_tui.tui.labeller.dialogs import Question, TypeChoice
from alner_tui.tui.labeller.editor import Editor
from alner_tui.tui.labeller.guide import attribute_choices, guide, guidelines
from alner_tui.tui.labeller.keys import TYPE_ACTIONS, is_missed_word, why_nothing
from alner_tui.tui.labeller.note_screen import NoteScreen
from alner_tui.tui.labeller.panels import Panel
from alner_tui.tui.labeller.review_screen import HELD_OUT_LIKE, ReviewScreen
from alner_tui.tui.labeller.sentence_view import SentenceView
from alner_tui.tui.labeller.session import Session, Visit
from alner_tui.tui.safe import plain
from alner_tui.workflows.processes.doubts import DoubtFinder
from alner_tui.workflows.processes.supervisor import EngineSupervisor

_POLL = 0.25
_DONE = "Nothing is left to label. Import more notes, or press {search} to review."
_PANELS = "budget engine problem why section left right types guide".split()


class LabelScreen(KeyedScreen):
    """The main screen, with one sentence to label."""

    lesson = (
        "Each word has a letter above it. Type that letter, then the letter above the last word "
        "if there are several, then the number of the type. Or drag over the words and click the "
        "type. A tag with ? is a guess, which {save} keeps. Underlined words are on a word list."
    )

    def __init__(
        self, session: Session, keymap: Keymap, engine: EngineSupervisor, runs_engine: bool
    ) -> None:
        super().__init__(keymap)
        self.session, self.tasks, self._runs_engine = session, session.tasks, runs_engine
        self.engine, self._finder = engine, DoubtFinder(self.tasks.project, self.tasks.settings)
        self.view, self.panels = SentenceView(), {name: Panel(name) for name in _PANELS}
        self._budget = Budget.parse(self.tasks.settings.labelling.budget)
        is_share = self._budget.unit is Unit.PERCENT
        self._pool_size = TrainingData(self.tasks.project).cost().sentences if is_share else 0
        self._types, self._failure = self.tasks.ledger.types.names, ""
        self._missed = ""  # A letter that selected no word, until another key does.
        self._shown: Visit | None = None
        self._last_running = 0  # How many sentences had been saved when the engine last ran.

    def compose(self) -> ComposeResult:
        own = self.panels
        yield Horizontal(own["budget"], own["engine"], classes="top")
        yield from (own["problem"], own["why"], own["section"], self.view)
        yield Horizontal(own["left"], own["right"], id="versions")
        yield from (own["types"], own["guide"], self.footer)

    def on_mount(self) -> None:
        self.redraw(everything=True)
        self.set_interval(_POLL, self.poll)
        self.set_interval(LEASE_SECONDS / 4, self._keep_up)

    def on_resize(self) -> None:
        self.redraw(everything=True)

    def on_screen_resume(self) -> None:
        self.session.count_time(is_labelling=False)
        self.redraw(everything=True)

    def poll(self) -> None:
        with self._guarded("Could not read the project."):
            if self._runs_engine:
                self.engine.keep_alive()
            if self.tasks.poll():
                self.session.fill()
                self._show_counts()
            self._show_engine()
            if (
                self.session.visit is not self._shown
                or self.tasks.ledger.types.names != self._types
            ):
                self.redraw()

    def _keep_up(self) -> None:
        with self._guarded("Could not write to the project."):
            renew_leases(self.tasks.project.db, self.tasks.seat)
            self.session.fill()
        self.redraw()

    @contextmanager
    def _guarded(self, what: str = "Not saved.") -> Iterator[None]:
        """A full disk or a lost share is a message, and the sentence stays as it is."""
        try:
            yield
        except (sqlite3.Error, OSError) as error:
            self._failure = f"{what} {describe(error)}"
            self._show_engine()

    def state(self) -> object:
        session, visit = self.session, self.session.visit
        return visit, visit and visit.editor.state, session.saves, self.engine.problem

    def action_press(self, key: str) -> None:
        self.session.count_time()
        with self._guarded():
            super().action_press(key)

    def press(self, key: str) -> None:
        visit, action = self.session.visit, self.keymap.actions.get(key)
        if action and self._missed and action.name in (*TYPE_ACTIONS, "choose_type"):
            self.notice = f"Nothing was marked. {why_nothing(self._missed)}"
        elif visit and key in visit.editor.letters:
            self._missed = ""
            visit.editor.jump(key)
        elif visit and not action and len(key) == 1 and why_nothing(key):
            # The next key must not mark, or extend from, the word that happens to be selected.
            self._missed = key if is_missed_word(key) else self._missed
            self.notice, visit.editor.awaits_last_word = why_nothing(key), False
        else:
            self._missed = "" if action else self._missed
            super().press(key)

    def why_idle(self, action: Action) -> str:
        return super().why_idle(action) if self.session.visit else "no sentence is open"

    def on_sentence_view_pointed(self) -> None:
        self._missed = ""
        self.session.count_time()
        self.redraw()

    def redraw(self, everything: bool = False) -> None:
        if self.tasks.ledger.types.names != self._types:
            self._types, everything = self.tasks.ledger.types.names, True
            self.session.follow_types()
        visit = self.session.visit
        self.view.show(visit, self._types)
        hint = guide(visit, self.tasks, self.keymap) if visit else Content()
        self.panels["guide"].show(plain(self.notice).stylize("bold") or hint)
        if everything or visit is not self._shown:
            self._shown = visit
            self._show_sentence(visit)
            self._show_counts()
            self._show_engine()

    def _show_sentence(self, visit: Visit | None) -> None:
        own, done = self.panels, Content.styled(_DONE.format_map(self.keymap), "bold")
        own["why"].show(panels.why_line(self.session, visit.task) if visit else done)
        own["section"].show(panels.place_line(self.session, visit.task) if visit else Content())
        versions = panels.versions(visit.task, self._types) if visit else []
        own["left"].show(Content("\n").join(versions[::2]))
        own["right"].show(Content("\n").join(versions[1::2]))

    def _show_counts(self) -> None:
        ledger, own = self.tasks.ledger, self.panels
        own["budget"].show(
            panels.budget_line(self.tasks.annotator, ledger.spent, self._budget, self._pool_size)
        )
        own["types"].show(
            panels.type_lines(self._types, ledger.spans, self.keymap, self.app.size.width - 2)
        )

    def _show_engine(self) -> None:
        engine, key = self.engine, self.keymap["restart_model"]
        self.panels["engine"].show(panels.engine_line(self.tasks.feed, bool(engine.problem)))
        stopped = engine.problem and (
            f"The model has stopped, so only the word lists will suggest. {engine.problem} "
            f"Labels are still saved; {key} tries again."
        )
        if not stopped:
            self._last_running = self.session.saves
        elif self.session.saves - self._last_running >= 3:  # It has been read; give the room back.
            stopped = f"The model has stopped. Labels are still saved; {key} tries again."
        self.panels["problem"].show(plain(self._failure or stopped))

    def edit(self, change: Callable[..., object], *arguments: object, **options: object) -> None:
        if visit := self.session.visit:
            change(visit.editor, *arguments, **options)

    def move_line(self, step: int, extend: bool = False) -> None:
        self.view.move_line(step, extend)

    def mark(self, number: int) -> None:
        if number < len(self._types):
            self.edit(Editor.mark, self._types[number])

    def choose_type(self) -> None:
        def mark(label: str | None) -> None:
            if label:
                self.edit(Editor.mark, self.tasks.ledger.types.current(label))

        self.open(TypeChoice("Which type?", guidelines(self.tasks)), mark)

    def choose_attribute(self) -> None:
        def toggle(name: str | None) -> None:
            if name:
                self.edit(Editor.toggle_attribute, name)

        if (visit := self.session.visit) and (span := visit.editor.span_at_hand):
            self.open(TypeChoice("Turn which on or off?", attribute_choices(span)), toggle)

    def take_version(self) -> None:
        if (visit := self.session.visit) and (versions := list(visit.task.versions.items())):
            answers = [sorted(spans) for _, spans in versions]
            now = visit.editor.spans
            name, spans = versions[(answers.index(now) + 1) % len(answers) if now in answers else 0]
            visit.editor.replace_all(self.tasks.renamed(spans))
            self.notice = f"This is the version “{name}”. {self.keymap['save']} saves it."

    def escape(self) -> None:
        visit = self.session.visit
        if visit and not visit.editor.cancel():
            self.session.leave_detour()

    def go(self, move: Callable[..., str | None], *arguments: object) -> None:
        self.notice = move(self.session, *arguments) or ""
        self._failure = ""
        self.redraw(everything=True)

    def flag(self) -> None:
        def keep(note: str | None) -> None:
            if note is not None:
                with self._guarded():
                    self.go(Session.set_flag, note)

        if self.session.visit:
            flag = self.session.flag
            question = (
                "Change the note; an empty one takes the flag off."
                if flag
                else "Flag it. Any note?"
            )
            self.open(Question(question, flag.note or "" if flag else ""), keep)

    def open_review(self) -> None:
        self.open(ReviewScreen(self.session, self._finder))

    def open_alike(self) -> None:
        if (visit := self.session.visit) is None:
            return
        if is_held_out(self.tasks.project.db, visit.task.sentence.id):
            self.notice = HELD_OUT_LIKE
        else:
            like = visit.task.sentence, visit.editor.spans
            self.open(ReviewScreen(self.session, self._finder, like))

    def open_note(self) -> None:
        if visit := self.session.visit:
            self.open(NoteScreen(self.session, visit))

    def open_bulk(self) -> None:
        def show(phrase: str | None) -> None:
            if phrase and Term.of(phrase).words:
                self.open(BulkScreen(self.session, phrase))

        chosen = visit.editor.phrase if (visit := self.session.visit) else ""
        self.open(Question("Which word or phrase is to be changed everywhere?", chosen), show)

    def open_progress(self) -> None:
        from alner_tui.tui.labeller.progress_screen import ProgressScreen

        self.open(ProgressScreen(self.session))

    def quit(self) -> None:
        with self._guarded():
            self.session.keep_draft()
        self.notice = "Closing."
        self.app.exit()

    def restart_engine(self) -> None:
        if self.engine.problem:
            self.engine.restart()
            self._show_engine()
