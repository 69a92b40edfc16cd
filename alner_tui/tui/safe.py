"""What keeps patient text inert on a screen, and out of a crash report."""

from textual.app import App
from textual.content import Content

from alner_tui.errors import AlnerError, describe
from alner_tui.text.view import HIDDEN, readable

# One visible character for each that a terminal would obey or Textual would drop, so that
# offsets still hold. A sentence flows as one paragraph, so its line ends are spaces.
_STAND_INS = {
    **{code: 0x2400 + code for code in range(0x20)},
    **dict.fromkeys(range(0x7F, 0xA0), 0xFFFD),
    0xAD: ord(HIDDEN),  # Terminals disagree on the width of a soft hyphen.
    **dict.fromkeys(map(ord, "\n\r\t\u2028\u2029"), ord(" ")),
}


def stood_in(text: str) -> str:
    """The same number of characters, for laying out. Invisible ones stay, and take no room."""
    return text.translate(_STAND_INS)


def visible(text: str) -> str:
    """The readable characters, none of which does anything."""
    return stood_in(readable(text))


def plain(text: str) -> Content:
    """User text for any widget. A `str` would be parsed as markup."""
    return Content(visible(text))


class SafeApp(App[None]):
    """Textual's crash screen prints local variables; this raises a safe error in its place."""

    _crash: BaseException | None = None

    def _handle_exception(self, error: Exception) -> None:
        self._crash = self._crash or getattr(error, "error", error)  # A worker wraps its error.
        if self._exception is None:  # For `run_test`, which raises it again.
            self._exception = error
            self._exception_event.set()
        self._return_code = 1
        self.panic()

    def run_safely(self) -> None:
        self.run()
        if self._crash:
            raise AlnerError(describe(self._crash), "Everything that was saved is safe.")
