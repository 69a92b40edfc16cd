"""A list with a cursor that draws only what is in view, so that any length opens at once."""

from collections.abc import Callable

from textual import events
from textual.content import Content
from textual.message import Message
from textual.widget import Widget


class Rows(Widget):
    """Its screen moves the cursor. An item can take several lines."""

    class Clicked(Message):
        """An item was clicked, and has the cursor."""

        def __init__(self, rows: Rows) -> None:
            super().__init__()
            self.rows = rows

    def __init__(self, id: str, lead: int = 0) -> None:
        """`lead` items stay in view on each side of the cursor, as far as there is room."""
        super().__init__(id=id)
        self.count = self.cursor = self._top = 0
        self.is_active, self.when_empty, self._lead = True, "", lead
        self._draw: Callable[[int], Content] = lambda _: Content()
        self._wrapped: dict[int, list[Content]] = {}
        self._items: list[int] = []  # That of each line on the screen.

    def show(self, count: int, draw: Callable[[int], Content], cursor: int = 0) -> None:
        self.count, self._draw, self._wrapped = count, draw, {}
        self.cursor = cursor
        self.move(0)

    def clear(self, message: str) -> None:
        self.count, self.when_empty = 0, message
        self.move(0)

    def move(self, step: int) -> None:
        self.cursor = max(min(self.cursor + step, self.count - 1), 0)
        self.refresh()

    def turn_page(self, step: int) -> None:
        self.move(step * max(len(set(self._items)) - 1, 1))

    def on_resize(self) -> None:
        self._wrapped = {}

    def _lines(self, item: int) -> list[Content]:
        if item not in self._wrapped:
            width, paragraphs = (
                max(self.size.width - 2, 1),
                self._draw(item).split(allow_blank=True),
            )
            self._wrapped[item] = [line for p in paragraphs for line in p.wrap(width) or [p]]
        return self._wrapped[item]

    def render(self) -> Content:
        height, lines = self.size.height, list[Content]()
        if not self.count:
            self._items = []
            return Content.styled(self.when_empty, "dim")
        top = max(min(self._top, self.cursor - self._lead), self.cursor - height, 0)
        last = min(self.cursor + self._lead, self.count - 1)
        while top < self.cursor and self._height(top, last) > height:
            top += 1
        self._top, self._items = top, []
        for item in range(top, self.count):
            if len(lines) >= height:
                break
            bar = Content.styled("▌ ", "$accent" if self.is_active else "dim")
            for line in self._lines(item):
                lines.append(
                    (bar if item == self.cursor and line else Content("  ")) + line.rstrip()
                )
                self._items.append(item)
        return Content("\n").join(lines[:height])

    def _height(self, first: int, last: int) -> int:
        return sum(len(self._lines(item)) for item in range(first, last + 1))

    def on_click(self, event: events.Click) -> None:
        if (at := event.get_content_offset(self)) and at.y < len(self._items):
            self.move(self._items[at.y] - self.cursor)
            self.post_message(self.Clicked(self))

    def on_mouse_scroll_down(self) -> None:
        self.move(1)

    def on_mouse_scroll_up(self) -> None:
        self.move(-1)
