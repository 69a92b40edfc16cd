"""The form that starts a simulation. It opens on the project's settings."""

from collections.abc import Iterable
from typing import Any, ClassVar

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Grid, VerticalScroll
from textual.content import Content
from textual.screen import ModalScreen
from textual.widgets import Button, Input, Label, OptionList, Select, Static

from alner_tui.active.strategies import STRATEGIES
from alner_tui.analysis.results import BASELINE
from alner_tui.config import Settings
from alner_tui.errors import AlnerError
from alner_tui.learners.registry import LEARNERS
from alner_tui.tui.dashboard.board import Board
from alner_tui.tui.dashboard.look import muted, styled
from alner_tui.tui.safe import plain


class Strategies(OptionList):
    """Textual's SelectionList tells ticked from unticked by colour alone."""

    BINDINGS: ClassVar[list[BindingType]] = [Binding("space", "select", show=False)]

    def __init__(self, ticked: Iterable[str]) -> None:
        self.ticked = set(ticked)
        super().__init__(*map(self._prompt, STRATEGIES), compact=True)
        self.highlighted = 0

    def _prompt(self, name: str) -> Content:
        tick = styled("[x] ", "bold $success") if name in self.ticked else muted("[ ] ")
        return tick + plain(name.ljust(13)) + muted(STRATEGIES[name].reason)

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        name = list(STRATEGIES)[event.option_index]
        self.ticked ^= {name}
        self.replace_option_prompt_at_index(event.option_index, self._prompt(name))


class NewRun(ModalScreen[bool]):
    """The form that starts a simulation."""

    AUTO_FOCUS = "Strategies"
    BINDINGS: ClassVar[list[BindingType]] = [Binding("escape", "dismiss(False)")]

    def __init__(self, board: Board) -> None:
        super().__init__()
        self.board, self.settings = board, board.project.settings()

    def compose(self) -> ComposeResult:
        settings = self.settings
        fields = {
            "seeds": (", ".join(map(str, settings.seeds)), "0, 1, 2"),
            "initial": (settings.initial * (settings.split == "random"), "the k-means split"),
            "batch": (", ".join(settings.batch), "1500t"),
            "rounds": (str(settings.rounds) * (len(settings.batch) == 1), "one a budget"),
            "rare": (", ".join(settings.rare), "found from the labels"),
        }
        with VerticalScroll(classes="dialog", can_focus=False) as box:
            box.border_title = "New run"
            box.border_subtitle = "Space ticks · Tab moves · Enter in a field starts · Esc"
            yield Strategies([BASELINE, *settings.strategy])
            with Grid():
                yield Label("learner")
                yield Select.from_values(
                    list(LEARNERS), value=settings.learner, allow_blank=False, compact=True
                )
                for name, (value, placeholder) in fields.items():
                    yield Label(name)
                    yield Input(value, placeholder, id=name, compact=True)
            yield Static(muted("Budgets: 250 sentences, 1500t tokens, 20m minutes, 1% of the pool"))
            yield Button("Start", variant="primary", compact=True)

    @on(Input.Submitted)
    @on(Button.Pressed)
    def _start(self) -> None:
        try:
            self.board.start(self._chosen())
        except AlnerError as error:
            self.query_one(".dialog > Static", Static).update(styled(f"✗ {error}", "$error"))
        else:
            self.dismiss(True)

    def _chosen(self) -> Settings:
        flags: dict[str, Any] = {field.id or "": field.value.strip() for field in self.query(Input)}
        ticked = self.query_one(Strategies).ticked
        if not ticked:
            raise AlnerError("No strategy is ticked.", "Tick one with Space.")
        if "," in flags["batch"] and flags["rounds"]:
            raise AlnerError("A list of budgets sets the rounds.", "Leave rounds empty.")
        flags |= {name: flags[name] or None for name in ("seeds", "initial", "batch", "rounds")}
        flags |= {
            "learner": self.query_one(Select).value,
            "strategy": [name for name in STRATEGIES if name in ticked],
            "split": "random" if flags["initial"] else None,
        }
        settings = self.board.project.settings(flags)
        for label in settings.rare:
            self.board.project.types().current(label)
        return settings
