"""The small screens that open over another: a question, and a choice of type."""

from collections.abc import Mapping
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import BindingType
from textual.containers import Vertical
from textual.content import Content
from textual.screen import ModalScreen
from textual.widgets import Input, OptionList, Static
from textual.widgets.option_list import Option

from alner_tui.tui.keymap import key_line
from alner_tui.tui.safe import plain, visible


class Question(ModalScreen[str | None]):
    """A dialog that asks for one line of text."""

    BINDINGS: ClassVar[list[BindingType]] = [("escape", "dismiss(None)")]

    def __init__(self, question: str, answer: str = "") -> None:
        super().__init__()
        self._question, self._answer = question, answer

    def compose(self) -> ComposeResult:
        with Vertical(classes="dialog"):
            yield Static(plain(self._question))
            yield Input(visible(self._answer), compact=True)
            yield from self.compose_more()
            yield Static(key_line([("Enter", "done"), ("Esc", "cancel")]))

    def compose_more(self) -> ComposeResult:
        return ()

    def on_input_submitted(self, event: Input.Submitted) -> None:
        event.prevent_default()
        self.dismiss(event.value.strip())


class TypeChoice(Question):
    """Typing narrows the list."""

    BINDINGS: ClassVar[list[BindingType]] = [("up", "move(-1)"), ("down", "move(1)")]

    def __init__(self, question: str, guidelines: Mapping[str, str]) -> None:
        super().__init__(question)
        self._guidelines = guidelines

    def compose_more(self) -> ComposeResult:
        yield OptionList(compact=True)

    def on_mount(self) -> None:
        self._list("")

    def on_input_changed(self, event: Input.Changed) -> None:
        self._list(event.value.strip().casefold())

    def _list(self, typed: str) -> None:
        names = [name for name in self._guidelines if typed in name.casefold()]
        names.sort(key=lambda name: (name.casefold() != typed, name.casefold().find(typed)))
        options = self.query_one(OptionList).set_options(
            Option(Content.assemble((name, "bold"), "  ", plain(self._guidelines[name])), name)
            for name in names
        )
        options.action_first()

    def action_move(self, step: int) -> None:
        options = self.query_one(OptionList)
        (options.action_cursor_down if step > 0 else options.action_cursor_up)()

    def on_input_submitted(self, event: Input.Submitted) -> None:
        event.prevent_default()
        self.query_one(OptionList).action_select()

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        self.dismiss(event.option.id)
