"""The dashboard's frame: two lines of status, one page at a time, and the keys."""

from asyncio import Lock
from contextlib import suppress
from importlib import import_module
from sqlite3 import OperationalError
from typing import ClassVar, cast

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Container
from textual.widgets import Footer, Static

from alner_tui.analysis.results import AXES, Axis
from alner_tui.errors import AlnerError, describe
from alner_tui.store import Project
from alner_tui.tui.dashboard import bars
from alner_tui.tui.dashboard.board import Board
from alner_tui.tui.dashboard.look import DARK, LIGHT, dotted, muted, styled
from alner_tui.tui.dashboard.page import TALL, WIDE, Page, next_in
from alner_tui.tui.safe import SafeApp, visible
from alner_tui.workflows.demo import is_synthetic

PAGES = ("Overview", "Selections", "Compare", "Errors", "Runs")  # Each in a module of its name.
POLL = 0.2  # Seconds between looks at the store.


class Dashboard(SafeApp):
    """The application behind `alner tui`."""

    CSS_PATH = "dashboard.tcss"
    TITLE = "alner"
    ENABLE_COMMAND_PALETTE = False
    AUTO_FOCUS = ""
    HORIZONTAL_BREAKPOINTS = [(0, "-narrow"), (WIDE, "-wide")]  # noqa: RUF012
    VERTICAL_BREAKPOINTS = [(0, "-short"), (TALL, "-tall")]  # noqa: RUF012
    BINDINGS: ClassVar[list[BindingType]] = [
        # With priority, keys that are typed ahead over a slow link wait for their page.
        *(Binding(str(n + 1), f"page({n})", show=False, priority=True) for n in range(len(PAGES))),
        Binding("left_square_bracket", "other_run(-1)", show=False),
        Binding("right_square_bracket", "other_run(1)", show=False),
        Binding("full_stop", "follow", show=False),
        Binding("n", "new_run", show=False),
        Binding("e", "export", show=False),
        Binding("m", "match", show=False),
        Binding("x", "axis", show=False),
        Binding("t", "toggle_dark", show=False),
        Binding("question_mark", "help", "help"),
        Binding("q,ctrl+c", "quit", "quit"),
    ]

    def __init__(self, project: Project, tied_to: str = "") -> None:
        super().__init__()
        self.board, self.place = Board(project, tied_to), 0
        self._note = dotted(
            muted(project.root.name), styled("synthetic data" * is_synthetic(project), "$warning")
        )
        self._pages: dict[str, Page] = {}
        self._drawn: object = None
        self._drawing = Lock()
        for theme in (DARK, LIGHT):
            self.register_theme(theme)
        self.theme = DARK.name

    def compose(self) -> ComposeResult:
        tabs = Static(id="tabs")
        tabs.auto_links = False  # They can be clicked, and keep their own colours.
        yield tabs
        yield Static(id="status")
        yield Container(id="pages")
        yield Footer(compact=False)

    async def on_mount(self) -> None:
        await self.redraw()
        self.set_interval(POLL, lambda: self.call_later(self._poll))  # In turn with the keys.

    def on_resize(self) -> None:
        self.call_after_refresh(self.redraw)

    async def _poll(self) -> None:
        with suppress(OperationalError):  # Another process held the file too long: look again.
            if self.board.poll():
                await self.redraw()

    async def redraw(self) -> None:
        async with self._drawing:  # News may come while a page is still being built.
            await self._redraw()

    async def _redraw(self) -> None:
        """A page is loaded when it is first opened, and drawn only when it would change."""
        board, screen, width = self.board, self.screen_stack[0], self.size.width
        note = self._note if width >= 110 else self._note.split(" · ")[-1]
        screen.query_one("#tabs", Static).update(
            bars.tabs(PAGES, self.place, note, width), layout=False
        )
        screen.query_one("#status", Static).update(bars.status(board, width), layout=False)
        kind = PAGES[self.place] if board.results else "Welcome"
        if self._drawn == (drawn := (kind, board.signature, self.size)):
            return
        self._drawn = drawn
        if is_new := kind not in self._pages:
            self._pages[kind] = getattr(import_module(f"{__package__}.{kind.lower()}"), kind)(board)
            await screen.query_one("#pages").mount(self._pages[kind])
        page = self._pages[kind]
        was_hidden = is_new or not page.display
        for other in self._pages.values():
            other.display = other is page
        page.draw()
        if was_hidden:
            page.take_focus()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "page" or len(self.screen_stack) == 1

    async def action_redraw(self) -> None:
        await self.redraw()

    async def action_page(self, place: int) -> None:
        self.place = place
        await self.redraw()

    async def action_other_run(self, by: int) -> None:
        if result := self.board.current:
            self.board.pinned = next_in(list(self.board.results), result.run.id, by)
            await self.redraw()

    async def action_follow(self) -> None:
        self.board.pinned = ""
        await self.redraw()

    async def action_match(self) -> None:
        self.board.match = "strict" if self.board.match == "lenient" else "lenient"
        await self.redraw()

    async def action_axis(self) -> None:
        self.board.axis = cast(Axis, next_in(AXES, self.board.axis))
        await self.redraw()

    def action_toggle_dark(self) -> None:
        self.theme = next_in([DARK.name, LIGHT.name], self.theme)

    def action_help(self) -> None:
        from alner_tui.tui.dashboard.dialogs import DashboardHelp

        self.push_screen(DashboardHelp())

    def action_new_run(self) -> None:
        from alner_tui.tui.dashboard.form import NewRun  # The list of strategies brings NumPy.

        try:
            self.push_screen(NewRun(self.board), self._form_closed)
        except AlnerError as error:
            self.notify(visible(str(error)), severity="error", markup=False)

    async def _form_closed(self, _: object) -> None:
        await self.redraw()

    def action_export(self) -> None:
        self.run_worker(self._export, thread=True)

    def _export(self) -> None:
        from alner_tui.export.results import export_results

        try:
            folder = export_results(Project(self.board.project.root))[0].parent
            self.notify(visible(f"The report and the tables are in {folder}"), markup=False)
        except (AlnerError, OSError) as error:
            self.notify(visible(describe(error)), severity="error", markup=False)
