"""What the review, the whole note and the bulk change share: a title, a list and a notice."""

from textual.content import Content

from alner_tui.tui.keyed import KeyedScreen
from alner_tui.tui.keymap import Keymap, Table
from alner_tui.tui.labeller.panels import Panel
from alner_tui.tui.labeller.rows import Rows
from alner_tui.tui.labeller.session import Session
from alner_tui.tui.safe import plain


class ListScreen(KeyedScreen):
    """A subclass composes `top`, `rows`, `guide` and `footer`, and gives a `heading` and `hint`."""

    def __init__(self, session: Session, table: Table, lead: int = 0) -> None:
        super().__init__(Keymap(table, session.tasks.settings.labelling.keys))
        self.session, self.tasks = session, session.tasks
        self.top, self.rows, self.guide = Panel("title"), Rows("found", lead), Panel("guide")

    def heading(self) -> tuple[str, str]:
        raise NotImplementedError

    def hint(self) -> str:
        raise NotImplementedError

    def state(self) -> object:
        return self.rows.cursor

    def redraw(self) -> None:
        name, rest = self.heading()
        self.top.show(Content.assemble(plain(name).stylize("bold"), "  ", plain(rest)))
        self.guide.show(plain(self.notice).stylize("bold") or plain(self.hint()).stylize("dim"))

    def move(self, step: int) -> None:
        self.rows.move(step)

    def turn_page(self, step: int) -> None:
        self.rows.turn_page(step)
