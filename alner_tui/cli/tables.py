"""Plain tables for a terminal or a pipe."""

import sys
from collections.abc import Sequence


def printable(text: str) -> str:
    """Users' text must not steer the terminal."""
    return "".join(c if c.isprintable() else " " if c.isspace() else "?" for c in text)


def print_table(header: Sequence[str], rows: Sequence[Sequence[str]], left: int = 1) -> None:
    """The first `left` columns hold names; the rest, figures."""
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table(box=None, pad_edge=False)
    for number, name in enumerate(header):
        table.add_column(Text(printable(name)), justify="left" if number < left else "right")
    for row in rows:
        table.add_row(*(Text(printable(cell)) for cell in row))  # Text is never read as markup.
    # Rich would wrap or cut cells to fit a real width, and a figure must stay whole.
    console = Console(width=sys.maxsize, height=sys.maxsize)
    for line in console.render_lines(table, pad=False):
        print("".join(segment.text for segment in line).rstrip())
