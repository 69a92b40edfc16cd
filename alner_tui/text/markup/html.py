"""HTML, and XML narrative such as CDA's, as the lines that a browser would show."""

import re
from collections.abc import Iterator
from html.parser import HTMLParser
from typing import NamedTuple

from alner_tui.text.view import Edit

_PARAGRAPHS = frozenset("p paragraph h1 h2 h3 h4 h5 h6 blockquote section article hr pre".split())
_LINES = frozenset("div li item tr dt dd ul ol dl list table caption header footer title".split())
_CELLS = frozenset(("td", "th"))
_UNSHOWN = frozenset("head style script template xml del".split())
_OTHERS = frozenset(
    """br html body meta link img input col wbr a b i u em strong span font sub sup content
    tbody thead""".split()
)
_KNOWN = _PARAGRAPHS | _LINES | _CELLS | _UNSHOWN | _OTHERS

_ATTRIBUTE = r"""\s++[\w:.-]++(?:\s*+=\s*+(?:"[^"<]*+"|'[^'<]*+'|[^\s"'<>]++))?"""
_OPENING = re.compile(
    rf"<(?:/?([a-z][\w:.-]*+)(?:{_ATTRIBUTE})*+\s*+/?>|(!--)"
    r"|(!doctype[^<>]*+>|\?xml[^<>]*+>|!\[(?:end)?if\b[^<>\]]*+\]>))?",
    re.IGNORECASE,
)
_CLOSING = re.compile(r"</([a-z][\w:.-]*+)\s*+>", re.IGNORECASE)
_SURE = re.compile(
    r"<(?:(?:br\s*+/?|p|li|html|div)>|(?:br|p|div|span|font|body|html) [\w:-]++=)", re.IGNORECASE
)
_EMPTY_PARAGRAPH = re.compile(
    r"<p\b[^<>]*+>(?:\s|&nbsp;|&#160;|<(?!/?p\b)[^<>]*+>)*+</p>", re.IGNORECASE
)
_SPACE = re.compile(r"[ \t\r\n]{2,}|[\t\r\n]")
_BLANK = " \t\r\n"


class _Event(NamedTuple):
    start: int
    tag: str | None  # None for text, and empty for a comment or a declaration.
    opens: bool = False


class _Parser(HTMLParser):
    """It is fed one line, so that a column is an offset."""

    def __init__(self) -> None:
        super().__init__(convert_charrefs=False)
        self.events: list[_Event] = []

    def _add(self, tag: str | None, opens: bool = False) -> None:
        self.events.append(_Event(self.getpos()[1], tag, opens))

    def handle_starttag(self, tag: str, attrs: object) -> None:
        self._add(tag, opens=True)

    def handle_startendtag(self, tag: str, attrs: object) -> None:
        self._add("" if tag in _UNSHOWN else tag, opens=True)

    def handle_endtag(self, tag: str) -> None:
        self._add(tag)

    def handle_data(self, data: str) -> None:
        self._add(None)

    def handle_comment(self, data: str) -> None:
        self._add("")

    def handle_decl(self, decl: str) -> None:
        self._add("")

    def handle_pi(self, data: str) -> None:
        self._add("")

    def unknown_decl(self, data: str) -> None:
        self._add("")


def _events(text: str, closed: set[str]) -> list[_Event]:
    """`<5 mg` and `<NAME>` are text. The parser is kept from them, and from what never ends."""
    last_comment = text.rfind("-->")

    def kept(match: re.Match[str]) -> str:
        name = (match[1] or "").lower()
        is_tag = (name in _KNOWN and name not in _UNSHOWN) or name in closed or ":" in name
        is_markup = is_tag or match[3] or (match[2] and match.end() <= last_comment)
        return match[0] if is_markup else f"_{match[0][1:]}"

    parser = _Parser()
    parser.feed(_OPENING.sub(kept, text).replace("\n", " ").replace("&", "_"))
    parser.close()
    return parser.events


def _pieces(text: str, closed: set[str]) -> Iterator[tuple[_Event, int]]:
    """Each event with its end. What is inside an element that is not shown counts as a comment."""
    events, unshown = _events(text, closed), None
    for event, end in zip(events, [*(e.start for e in events[1:]), len(text)], strict=False):
        if unshown is None and event.opens and event.tag in _UNSHOWN:
            unshown = event.tag
        yield (_Event(event.start, "") if unshown else event), end
        if event.tag == unshown and not event.opens:
            unshown = None


def edits(text: str) -> Iterator[Edit]:
    closed = {name.lower() for name in _CLOSING.findall(text)}
    if _KNOWN.isdisjoint(closed) and not _SURE.search(text):
        return
    pieces = list(_pieces(text, closed))
    blocks = sum(e.opens and (e.tag == "br" or e.tag in _PARAGRAPHS | _LINES) for e, _ in pieces)
    typed = sum(text[e.start : end].strip().count("\n") for e, end in pieces if e.tag is None)
    # Plain text with a few tags in it still means its own line breaks.
    flows = blocks > 0 and 2 * blocks >= typed and "pre" not in closed
    # An editor that writes empty paragraphs for blank lines makes a paragraph of every line.
    paragraphs = _PARAGRAPHS - {"p"} if _EMPTY_PARAGRAPH.search(text) else _PARAGRAPHS
    breaks, is_spaced = 2, True  # The line breaks since the last text, and whether a space ends it.
    for (start, tag, opens), end in pieces:
        if tag is None:
            if flows and (breaks or is_spaced):
                if (first := end - len(text[start:end].lstrip(_BLANK))) > start:
                    yield start, first, ""
                start = first
            if start < end:
                gaps = _SPACE.finditer(text, start, end) if flows else ()
                yield from ((*gap.span(), " ") for gap in gaps)
                breaks, is_spaced = (
                    int(not flows and text[end - 1] == "\n"),
                    text[end - 1] in _BLANK,
                )
        elif tag == "br":
            breaks += 1
            yield start, end, "\n"
        elif tag in _PARAGRAPHS or tag in _LINES:
            is_empty = tag == "p" and not opens and breaks > 0 and text[start - 3 : start] == "<p>"
            wanted = 2 if tag in paragraphs or is_empty else 1
            yield start, end, "\n" * (wanted - breaks)
            breaks = max(breaks, wanted)
        elif tag == "sup" and opens and text[start - 2 : start] == "10":
            yield start, end, "^"  # Or 10 to the 9th would read as 109.
        else:
            parts_cells = tag in _CELLS and not (breaks or is_spaced)
            is_spaced |= parts_cells
            yield start, end, "\t" * parts_cells
