"""A screen that takes its keys from a keymap, and says so when one does nothing."""

from collections.abc import Awaitable, Callable
from typing import Any, ClassVar

from textual import events
from textual.app import ComposeResult
from textual.binding import BindingType
from textual.containers import Horizontal, VerticalScroll
from textual.content import Content
from textual.screen import ModalScreen, Screen
from textual.widgets import Input, Static

from alner_tui.tui.keymap import Action, Keymap, key_line, key_name
from alner_tui.tui.safe import SafeApp


class KeyedScreen(Screen[None], inherit_bindings=False):
    """A subclass gives its `state` and a `redraw` that shows the `notice`. It needs a `KeyedApp`,
    and its table needs an action named `help`."""

    lesson = ""  # The top of the help. `{name}` stands for the key of that action.

    def __init__(self, keymap: Keymap) -> None:
        super().__init__()
        self.keymap, self.notice = keymap, ""
        self.footer = Static(classes="keys")
        self.footer.auto_links = False
        self._opening: Awaitable[None] | None = None

    def state(self) -> object:
        """All that a key can change. If it is equal afterwards, the key did nothing."""
        raise NotImplementedError

    def redraw(self) -> None:
        raise NotImplementedError

    def on_resize(self) -> None:
        self.footer.update(self.footer_keys())

    def footer_keys(self) -> Content:
        return self.keymap.footer(self.size.width - 2)

    async def take_key(self, event: events.Key) -> None:
        """It returns once the key has had its whole effect, and any dialog is ready for more."""
        is_text = event.is_printable and event.key != "space"
        self._opening = None
        self.action_press(event.character or "" if is_text else event.key)
        if self._opening:
            await self._opening
            if (screen := self.app.screen).AUTO_FOCUS != "":
                screen.set_focus(next(iter(screen.query(Input)), screen.focused))

    def action_press(self, key: str) -> None:
        self.notice = ""
        self.press(key)
        self.redraw()

    def press(self, key: str) -> None:
        if (action := self.keymap.actions.get(key)) is None:
            self.notice = (
                f"{key_name(key)} does nothing here. {self.keymap['help']} lists all keys."
            )
            return
        before = self.app.screen, self.state()
        action.call(self)
        if not self.notice and before == (self.app.screen, self.state()):
            self.notice = f"{key_name(key)} did nothing: {self.why_idle(action)}."

    def why_idle(self, action: Action) -> str:
        return action.idle or "there is nothing to change"

    def open(self, screen: Screen[Any], then: Callable[[Any], None] | None = None) -> None:
        self._opening = self.app.push_screen(screen, then)

    def open_help(self) -> None:
        self.open(KeyHelp(self.keymap, self.lesson.format_map(self.keymap)))


class KeyedApp(SafeApp):
    """It hands each key straight to a `KeyedScreen`, unless text is being typed there."""

    async def on_event(self, event: events.Event) -> None:
        """Keys come in bursts over SSH. Were they queued on the screen, the start of a note would
        be taken for commands before its dialog had opened."""
        if (
            isinstance(event, events.Key)
            and not event.is_forwarded
            and isinstance(self.screen, KeyedScreen)
            and not isinstance(self.focused, Input)
        ):
            await self.screen.take_key(event)
        else:
            await super().on_event(event)


class KeyHelp(ModalScreen[None]):
    """The list of a screen's keys, in two columns."""

    BINDINGS: ClassVar[list[BindingType]] = [("escape,q,question_mark,enter", "dismiss")]
    DEFAULT_CSS = """
    KeyHelp { background: $background; }
    KeyHelp #lesson { padding: 0 1 1 1; }
    KeyHelp Horizontal { height: auto; padding: 0 1; }
    KeyHelp Horizontal Static { width: 1fr; }
    """

    def __init__(self, keymap: Keymap, lesson: str) -> None:
        super().__init__()
        self._blocks, self._lesson = keymap.help(), lesson

    def compose(self) -> ComposeResult:
        half = (len(self._blocks) + 1) // 2
        with VerticalScroll():
            yield Static(Content(self._lesson), id="lesson")
            with Horizontal():
                yield Static(Content("\n\n").join(self._blocks[:half]))
                yield Static(Content("\n\n").join(self._blocks[half:]))
        yield Static(key_line([("↑ ↓", "scroll"), ("Esc", "back")]), classes="keys")
