"""Whether a table's quote marks enclose its cells, or are part of its text."""

import re
from collections.abc import Iterable

_QUOTED = re.compile(r'"(?:[^"]|"")*+"')
_SURE = 20  # A lead at which the rest of the file need not be read.


def is_unquoted(lines: Iterable[str], separator: str, width: int) -> bool:
    """Databases write a row a line and quote nothing.

    The sign of that is a quote mark which encloses no cell, on a whole row between whole rows.
    The signs against are a quoted header, a doubled mark, and a row that runs over several lines.
    """
    lead, was_whole, is_stray = 0, True, False
    for number, line in enumerate(lines):
        if number == 0 and line.startswith('"'):
            return False
        if line.isspace():
            continue
        is_whole = line.count(separator) == width - 1
        lead += is_stray and is_whole
        is_stray = False
        if '"' in line and is_whole and was_whole:
            cells = [cell.strip() for cell in line.split(separator) if '"' in cell]
            if all(map(_QUOTED.fullmatch, cells)):
                lead -= any('""' in cell[1:-1] for cell in cells)
            else:  # A last line that opens a quote and just stops was cut short.
                is_stray = line[-1] in "\r\n" or line.count('"') % 2 == 0
        elif '"' in line:
            lead -= not is_whole
        if abs(lead) >= _SURE:
            break
        was_whole = is_whole
    return lead + is_stray > 0
