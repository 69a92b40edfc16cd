"""A list that needs the search index, which may first have to be made."""

import sqlite3
from contextlib import closing
from functools import cached_property

from textual.worker import get_current_worker

from alner_tui.errors import describe, is_damage
from alner_tui.store import Project
from alner_tui.store.search_index import SearchIndex, drop_index
from alner_tui.tui.labeller.list_screen import ListScreen

_AT_ONCE = 3_000  # Sentences. More than these are indexed behind the screen.
_A_STEP = 20_000


class IndexedScreen(ListScreen):
    """It calls `fill` once the index is up to date. An import has usually seen to that."""

    is_indexed = False

    @cached_property
    def index(self) -> SearchIndex:
        return SearchIndex(self.tasks.project)

    def fill(self) -> None:
        raise NotImplementedError

    def on_mount(self) -> None:
        self.refill()

    def on_unmount(self) -> None:
        self._close_index()

    def _close_index(self) -> None:
        if index := vars(self).pop("index", None):
            index.close()

    def refill(self) -> None:
        try:
            if not self.index.is_current and not self.workers:
                self.index.extend(_AT_ONCE)
            self.is_indexed = self.index.is_current
            if self.is_indexed:
                self.fill()
            else:
                self.rows.clear("Preparing the search …")
                self.run_worker(self._index_the_rest, thread=True, exclusive=True)
        except (sqlite3.Error, OSError) as error:
            self._fail(error)
        self.redraw()

    def _fail(self, error: Exception) -> None:
        self.notice = f"The search failed. {describe(error)}"
        if is_damage(error):
            self._close_index()
            drop_index(self.tasks.project)
            self.notice = "The search index was damaged. Search again to have it made anew."
        self.redraw()

    def _index_the_rest(self) -> None:
        worker, app = get_current_worker(), self.app
        try:
            project = Project(self.tasks.project.root)
            with closing(project), closing(SearchIndex(project)) as index:
                while not index.is_current and not worker.is_cancelled:
                    index.extend(_A_STEP)
            if not worker.is_cancelled:
                app.call_from_thread(self.refill)
        except (sqlite3.Error, OSError) as error:
            app.call_from_thread(self._fail, error)
