"""Masking what is no part of a note's words: HTML, RTF, escapes and invisible characters."""

import re
from functools import lru_cache

from alner_tui.text.markup import escapes, html, rtf
from alner_tui.text.view import HIDDEN, View

# Each reads what those before it left, so RTF inside HL7, or HTML that was escaped, reads too.
_LAYERS = (
    ("~", escapes.repetitions),
    ("\\", escapes.hl7),
    ("{\\\\rtf", escapes.doubled),
    ("\\", rtf.edits),
    ("\\", escapes.backslashes),
    ("<", html.edits),
    ("&", escapes.entities),
    ("&", html.edits),
    ("&", escapes.entities),
    ("_x00", escapes.excel),
    ("\x1b[", escapes.colours),
)
_BREAKS_AND_SPACES = re.compile("[\v\f\x1c-\x1e\x85¶\u2028\u2029]|([\xa0\u2000-\u200a\u202f])")
# A joiner shapes an emoji or an Indic or Arabic word, and in other text does nothing.
_NEEDLESS = re.compile("(?<![\u0600-\U0010ffff])[\u200c\u200d]+|\xad\r?\n")
_ODD = re.compile("[\x85¶\xa0\xad\u2000-\u200d\u2028\u2029\u202f]")


@lru_cache(maxsize=1)  # The checks, the splitter and the store ask in turn.
def masked(text: str) -> str:
    """A text of the same length, in which each character that a person reads keeps its place."""
    original = text
    for sign, layer in _LAYERS:
        if sign in original or (text is not original and sign in text):
            view = View(text)
            text = view.edited(layer(view.text))
    if any(map(text.__contains__, "\v\f\x1c\x1d\x1e")) or (
        not text.isascii() and _ODD.search(text)
    ):
        text = _BREAKS_AND_SPACES.sub(lambda match: " " if match[1] else "\n", text)
        text = _NEEDLESS.sub(lambda match: HIDDEN * len(match[0]), text)
    return text
