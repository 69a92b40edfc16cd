"""What the five pages have in common."""

from collections.abc import Callable, Sequence
from typing import ClassVar

from textual.binding import Binding
from textual.containers import Container
from textual.content import Content
from textual.widgets import Static

from alner_tui.analysis.results import Result
from alner_tui.errors import AlnerError
from alner_tui.tui.dashboard.board import Board
from alner_tui.tui.safe import plain, visible

NO_SCORES = "The first scores come when round 0 ends."
WIDE, TALL = 120, 36  # From here on, the stylesheet shows more.

# The app has these keys everywhere; a page lists those that its footer has room for.
OTHER_RUN = Binding("left_square_bracket", "app.other_run(-1)", "other run", key_display="[ ]")
NEW_RUN = Binding("n", "app.new_run", "new")
AXIS = Binding("x", "app.axis", "cost axis")
MATCH = Binding("m", "app.match", "strict/lenient")


class Page(Container):
    """One tab of the dashboard."""

    MAIN: ClassVar[str]  # The selector of the widget that takes the keys when the page opens.

    def __init__(self, board: Board) -> None:
        super().__init__()
        self.board = board

    def draw(self) -> None:
        if result := self.board.current:
            self.show(result)

    def show(self, result: Result) -> None:
        raise NotImplementedError

    def take_focus(self) -> None:
        self.screen.set_focus(self.query_one(self.MAIN))

    def attempt(self, action: Callable[[], None]) -> None:
        """Change something, and show what came of it."""
        try:
            action()
        except AlnerError as error:
            self.notify(visible(str(error)), severity="warning", markup=False)
        self.app.call_later(self.app.run_action, "redraw")

    def entitle(self, selector: str, title: str | Content, subtitle: str | Content = "") -> None:
        widget = self.query_one(selector)
        widget.border_title = plain(title) if isinstance(title, str) else title
        widget.border_subtitle = plain(subtitle) if isinstance(subtitle, str) else subtitle

    def write(self, selector: str, *lines: Content) -> None:
        self.query_one(selector, Static).update(Content("\n").join(lines))


def next_in(choices: Sequence[str], current: str, by: int = 1) -> str:
    return (
        choices[(choices.index(current) + by) % len(choices)] if current in choices else choices[0]
    )
