"""What stands in for every page while the project has no runs: the next step."""

from functools import partial
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import BindingType
from textual.containers import VerticalScroll
from textual.content import Content
from textual.widgets import Static

from alner_tui.store.sentences import has_sentences
from alner_tui.tui.dashboard.look import muted, styled
from alner_tui.tui.dashboard.page import NEW_RUN, Page
from alner_tui.tui.safe import plain
from alner_tui.workflows.demo import NOTICE, is_synthetic


class Welcome(Page):
    """The page of a project that has no runs."""

    MAIN = "#welcome"
    BINDINGS: ClassVar[list[BindingType]] = [NEW_RUN]

    def compose(self) -> ComposeResult:
        with VerticalScroll(id="welcome", classes="panel"):
            yield Static()

    def draw(self) -> None:
        title, lines = self._message()
        self.entitle("#welcome", title)
        self.write("Static", *lines)

    def _message(self) -> tuple[str, list[Content]]:
        board, gap = self.board, Content()
        if board.is_starting:
            lines = [
                styled("The engine is loading the notes and the model.", "bold"),
                plain("An encoder is downloaded once, on first use."),
            ]
            return "starting", lines + [gap, muted(NOTICE)] * is_synthetic(board.project)
        if board.engine_error:
            again = _step("n", "try again, perhaps with the features learner")
            return "the engine failed", [styled(board.engine_error, "$error"), gap, *again]
        return "no runs yet", self._next_steps()

    def _next_steps(self) -> list[Content]:
        has = partial(has_sentences, self.board.project)
        importing = "alner import -p PROJECT PATH"
        label = _step("alner label -p PROJECT", "label the sentences that help most")
        if not has("train"):
            steps = _step(importing, "add notes, labelled or not")
            return [*_heading("This project has no training notes."), *steps, *_DEMO]
        if not has("train", labelled=True):
            return [*_heading("The notes are in, and none is labelled."), *label]
        if not has("test", labelled=True):
            steps = _step(f"{importing} --split test", "add labelled test notes, to simulate")
            return [*_heading("There are labels, and no test set."), *steps, *label]
        steps = _step("n", "start a run from a form")
        steps += _step("alner simulate -p PROJECT", "or in another terminal: it shows up here")
        return [*_heading("Everything is ready for a first run."), *steps]


def _heading(text: str) -> list[Content]:
    return [styled(text, "bold"), Content()]


def _step(command: str, purpose: str) -> list[Content]:
    shown = f"press {command}" if len(command) == 1 else command
    return [styled(shown, "bold $primary"), muted(f"  {purpose}")]


_DEMO = _step("alner demo", "or first see it at work on synthetic notes")
