"""The labelling screen: it turns keys into edits and saves, and shows where things stand."""

import sqlite3
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager

from textual import events
from textual.app import ComposeResult
from textual.containers import Horizontal
from textual.content import Content
from textual.screen import Screen
from textual.widgets import Static

from alner_tui.config.budget import Budget, Unit
from alner_tui.errors import describe
from alner_tui.store.pool import LEASE_SECONDS, renew_leases
from alner_tui.store.training import TrainingData
from alner_tui.tui.labeller import panels
from alner_tui.tui.labeller.dialogs import LabellerHelp, Question, TypeChoice
from alner_tui.tui.labeller.editor import LETTERS, Editor
from alner_tui.tui.labeller.keys import ACTIONS, FOOTER, TYPE_KEYS, is_missed_word, why_nothing
from alner_tui.tui.labeller.panels import Panel
from alner_tui.tui.labeller.sentence_view import SentenceView
from alner_tui.tui.labeller.session import Session, Visit
from alner_tui.tui.safe import plain, visible
from alner_tui.workflows.processes.supervisor import EngineSupervisor

_POLL = 0.25
_DONE = "Nothing is left to label. Import more notes, or press / to review."
_PANELS = "budget engine problem why section left right types guide".split()


class LabelScreen(Screen[None], inherit_bindings=False):
    """The main screen, with one sentence to label."""

    def __init__(self, session: Session, engine: EngineSupervisor, runs_engine: bool) -> None:
        super().__init__()
        self.session, self.tasks, self._runs_engine = session, session.tasks, runs_engine
        self.engine = engine
        self.view, self.panels = SentenceView(), {name: Panel(name) for name in _PANELS}
        self._budget = Budget.parse(self.tasks.settings.labelling.budget)
        is_share = self._budget.unit is Unit.PERCENT
        self._pool_size = TrainingData(self.tasks.project).cost().sentences if is_share else 0
        self._types, self._failure, self._notice = self.tasks.ledger.types.names, "", ""
        self._missed = ""  # A letter that selected no word, until another key does.
        self._shown: Visit | None = None
        self._opening: Awaitable[None] | None = None
        self._last_running = 0  # How many sentences had been saved when the engine last ran.

    def compose(self) -> ComposeResult:
        own = self.panels
        yield Horizontal(own["budget"], own["engine"], classes="top")
        yield from (own["problem"], own["why"], own["section"], self.view)
        yield Horizontal(own["left"], own["right"], id="versions")
        yield from (own["types"], own["guide"])
        lines = (panels.key_line(keys, clickable=True) for keys in FOOTER)
        yield Static(Content("\n").join(lines), classes="keys")

    def on_mount(self) -> None:
        self.query_one(".keys").auto_links = False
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

    async def take_key(self, event: events.Key) -> None:
        """It returns once the key has had its whole effect, and any dialog is ready for more."""
        is_text = event.is_printable and event.key != "space"
        self._opening = None
        self.action_press(event.character or "" if is_text else event.key)
        if self._opening:
            await self._opening
            for field in self.app.screen.query("Input"):
                self.app.screen.set_focus(field)

    def action_press(self, key: str) -> None:
        self.session.count_time()
        self._notice = ""
        with self._guarded():
            visit = self.session.visit
            if self._missed and key in (*TYPE_KEYS, "space"):
                self._notice = f"Nothing was marked. {why_nothing(self._missed)}"
            elif key in ACTIONS:
                self._missed = ""
                ACTIONS[key](self)
            elif key in TYPE_KEYS:
                self._mark(TYPE_KEYS.index(key))
            elif visit and key in visit.editor.letters:
                self._missed = ""
                visit.editor.jump(key)
            elif visit and len(key) == 1:
                # The next key must not mark, or extend from, the word that happens to be selected.
                self._missed = key if is_missed_word(key) else self._missed
                self._notice, visit.editor.awaits_last_word = visible(why_nothing(key)), False
            self.redraw()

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
        self.panels["guide"].show(self._guide(visit.editor) if visit else Content())
        if everything or visit is not self._shown:
            self._shown = visit
            self._show_sentence(visit)
            self._show_counts()
            self._show_engine()

    def _show_sentence(self, visit: Visit | None) -> None:
        session, own, why, place = self.session, self.panels, Content.styled(_DONE, "bold"), ""
        if visit:
            sentence, flag = visit.task.sentence, session.flag
            lead = "Why this one"
            if session.detour:
                lead = (
                    f"{session.list_name or 'Earlier'} {session.place + 1} of {len(session.detour)}"
                )
            why = Content.assemble((f"{visible(lead)}: ", "dim"), plain(visit.task.reason))
            place = " · ".join(filter(None, (sentence.section, sentence.document)))
            place += f" · ⚑ {flag.note or 'flagged'}" if flag else ""
        own["why"].show(why)
        own["section"].show(
            Content.assemble(("── ", "dim"), (visible(place), "bold"), (" " + "─" * 400, "dim"))
            if place
            else Content()
        )
        versions = [
            Content.assemble((visible(name), "bold"), "\n", panels.tagged(text, spans, self._types))
            for text in ([visit.task.sentence.text] if visit else [])
            for name, spans in (visit.task.versions.items() if visit else ())
        ]
        own["left"].show(Content("\n").join(versions[::2]))
        own["right"].show(Content("\n").join(versions[1::2]))

    def _show_counts(self) -> None:
        ledger, own = self.tasks.ledger, self.panels
        own["budget"].show(
            panels.budget_line(self.tasks.annotator, ledger.spent, self._budget, self._pool_size)
        )
        own["types"].show(panels.type_lines(self._types, ledger.spans, self.app.size.width - 2))

    def _show_engine(self) -> None:
        engine = self.engine
        self.panels["engine"].show(panels.engine_line(self.tasks.feed, bool(engine.problem)))
        stopped = engine.problem and (
            f"The model has stopped, so only the lexicons will suggest. {engine.problem} "
            "Labels are still saved; @ tries again."
        )
        if not stopped:
            self._last_running = self.session.saves
        elif self.session.saves - self._last_running >= 3:  # It has been read; give the room back.
            stopped = "The model has stopped. Labels are still saved; @ tries again and says why."
        self.panels["problem"].show(plain(self._failure or stopped))

    def _guide(self, editor: Editor) -> Content:
        """What to press next, or the guideline of the type at hand."""
        visit = self.session.visit
        if self._notice:
            return Content.styled(self._notice, "bold")
        if editor.nests:
            return Content("Nesting: the next span that you mark replaces nothing.")
        if editor.awaits_last_word:
            return Content("Now a type's number, or first the letter over the span's last word.")
        if visit and visit.task.versions:
            return Content(
                "Shown is what they agree on. = takes each version in turn; Enter settles."
            )
        if editor.has_moved and (span := editor.span_at_hand):
            hints = latest.hints if (latest := self.tasks.feed.latest) else {}
            hint = hints[span.label].advice if span.label in hints else ""
            return panels.guideline(span.label, self._guidelines().get(span.label, ""), hint)
        more = " ; moves the letters on." if len(editor.words) > len(LETTERS) else ""
        return Content.styled(
            f"To mark: the letters over the first and last word, then a type's number.{more}", "dim"
        )

    def _guidelines(self) -> dict[str, str]:
        types, given = self.tasks.ledger.types, self.tasks.settings.labelling.guidelines
        known = {types.current(name): text for name, text in given.items() if name in types}
        return {name: given.get(name) or known.get(name, "") for name in types.names}

    def edit(self, change: Callable[..., object], *arguments: object, **options: object) -> None:
        if visit := self.session.visit:
            change(visit.editor, *arguments, **options)

    def move_line(self, step: int, extend: bool = False) -> None:
        self.view.move_line(step, extend)

    def _mark(self, number: int) -> None:
        if number < len(self._types):
            self.edit(Editor.mark, self._types[number])

    def choose_type(self) -> None:
        def mark(label: str | None) -> None:
            if label:
                self.edit(Editor.mark, self.tasks.ledger.types.current(label))

        self._opening = self.app.push_screen(TypeChoice("Which type?", self._guidelines()), mark)

    def take_version(self) -> None:
        if (visit := self.session.visit) and (versions := list(visit.task.versions.items())):
            answers = [sorted(spans) for _, spans in versions]
            now = visit.editor.spans
            name, spans = versions[(answers.index(now) + 1) % len(answers) if now in answers else 0]
            visit.editor.replace_all(self.tasks.renamed(spans))
            self._notice = f"This is {visible(name)}'s version. Enter settles it."

    def escape(self) -> None:
        visit = self.session.visit
        if visit and not visit.editor.cancel():
            self.session.leave_detour()

    def go(self, move: Callable[..., str | None], *arguments: object) -> None:
        self._notice = move(self.session, *arguments) or ""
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
            self._opening = self.app.push_screen(
                Question(question, flag.note or "" if flag else ""), keep
            )

    def open_review(self) -> None:
        from alner_tui.tui.labeller.review_screen import ReviewScreen

        self._opening = self.app.push_screen(ReviewScreen(self.session))

    def open_progress(self) -> None:
        from alner_tui.tui.labeller.progress_screen import ProgressScreen

        self._opening = self.app.push_screen(ProgressScreen(self.tasks))

    def open_help(self) -> None:
        self._opening = self.app.push_screen(LabellerHelp())

    def quit(self) -> None:
        with self._guarded():
            self.session.keep_draft()
        self.app.exit()

    def restart_engine(self) -> None:
        if self.engine.problem:
            self.engine.restart()
            self._show_engine()
