"""RTF as the text that a word processor would show. The libraries for it give no offsets."""

import codecs
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from alner_tui.text.view import Edit

_TOKEN = re.compile(
    r"\\([a-zA-Z]{1,32})(-?\d{1,10})? ?|\\'([0-9a-fA-F]{2})"
    r"|\\(\r\n|.)|([{}])|[\r\n]+|([^\\{}\r\n]+)",
    re.DOTALL,
)
_BYTE = re.compile(r"[\r\n]*+(?:\\'([0-9a-fA-F]{2})|([^\\{}]))")
# A note that was cut from a longer document, or over several rows, has no opening brace.
_FRAGMENT = re.compile(r"\\pard\b|\\par\b[^\\]*+\\(?:par|plain|fs?\d+|b0?)\b")
_TEN = re.compile(r"(?<![a-z])10\{?$")
_UNSHOWN = frozenset(
    """fonttbl colortbl stylesheet info pict object objdata listtable listoverridetable revtbl
    rsidtbl generator fldinst header headerl headerr headerf footer footerl footerr footerf
    themedata datastore filetbl nonshppict xe tc pntxta pntxtb""".split()
)
_WORDS = {
    **dict.fromkeys(("par", "line", "row", "sect", "page", "nestrow"), "\n"),
    **dict.fromkeys(("tab", "cell", "nestcell"), "\t"),
    **dict.fromkeys(("emspace", "enspace", "qmspace"), " "),
    **{"emdash": "—", "endash": "–", "bullet": "•", "lquote": "‘", "rquote": "’"},
    **{"ldblquote": "“", "rdblquote": "”"},
}
_SYMBOLS = {
    **dict.fromkeys(("\n", "\r", "\r\n"), "\n"),
    **{"\\": "\\", "{": "{", "}": "}", "~": " ", "_": "-"},
}
# A font's character set, as a Windows code page.
_CHARSETS = {128: 932, 129: 949, 134: 936, 136: 950, 161: 1253, 162: 1254, 163: 1258}
_CHARSETS |= {177: 1255, 178: 1256, 186: 1257, 204: 1251, 222: 874, 238: 1250}


@dataclass
class _Group:
    """The state that a pair of braces keeps to itself."""

    is_unshown: bool = False
    is_hidden: bool = False  # By a character format, which a later one can end.
    fallback: int = 1  # How many characters follow each `\u`, for readers without Unicode.
    font: int = 0


def edits(text: str) -> Iterator[Edit]:
    done = 0
    if "{\\rtf" not in text and _FRAGMENT.search(text):
        yield from _Reader(text, 0).edits()
    while (start := text.find("{\\rtf", done)) >= 0:
        reader = _Reader(text, start)
        yield from reader.edits()
        done = reader.at


class _Reader:
    """Reads one document, from its opening brace to the one that closes it."""

    def __init__(self, text: str, start: int) -> None:
        self.text, self.at, self.groups = text, start, [_Group()]
        self.page, self.pages = 1252, dict[int, int]()

    def edits(self) -> Iterator[Edit]:
        is_whole = self.text.startswith("{\\rtf", self.at)
        while token := _TOKEN.match(self.text, self.at):
            start, self.at = token.span()
            reading = self._read(token)
            if self.groups[-1].is_unshown or self.groups[-1].is_hidden:
                yield start, self.at, ""
            elif not token[6]:
                yield start, self.at, reading
            if is_whole and len(self.groups) == 1:
                return

    def _read(self, token: re.Match[str]) -> str:
        word, number, code, symbol, brace, _ = token.groups()
        if brace == "{":
            self.groups.append(replace(self.groups[-1]))
        elif brace and len(self.groups) > 1:
            self.groups.pop()
        elif code:
            return self._decoded(code)
        elif symbol:
            self.groups[-1].is_unshown |= symbol == "*"
            return _SYMBOLS.get(symbol, "")
        elif word == "u" and number:
            return self._unicode(int(number))
        elif word == "super" and _TEN.search(self.text, token.start() - 4, token.start()):
            return "^"  # Or 10 to the 9th would read as 109.
        elif word:
            self._obey(word, int(number or 1))
            return _WORDS.get(word, "")
        return ""

    def _obey(self, word: str, number: int) -> None:
        group = self.groups[-1]
        if word in _UNSHOWN:
            group.is_unshown = True
        elif word in ("v", "deleted", "plain"):
            group.is_hidden = word != "plain" and number != 0
        elif word == "uc":
            group.fallback = min(number, 4)
        elif word == "f":
            group.font = number
        elif word == "fcharset" and number in _CHARSETS:
            self.pages[group.font] = _CHARSETS[number]
        elif word == "ansicpg" and number in _CHARSETS.values():
            self.page = number
        elif word == "bin":
            self.at = min(self.at + max(number, 0), len(self.text))

    def _decoded(self, code: str) -> str:
        """In Chinese, Japanese and Korean, a character takes a second byte."""
        page = self.pages.get(self.groups[-1].font, self.page)
        decoder = codecs.getincrementaldecoder(f"cp{page}")("replace")
        if not (reading := decoder.decode(bytes.fromhex(code))):
            reading = decoder.decode(self._next_byte(), final=True)
        return reading.replace("\0", "")

    def _next_byte(self) -> bytes:
        found = _BYTE.match(self.text, self.at)
        if found is None:
            return b""
        self.at = found.end()
        return bytes.fromhex(found[1]) if found[1] else found[2].encode()

    def _unicode(self, number: int) -> str:
        """A number is a signed UTF-16 unit, so an emoji takes two."""
        units = self._unit(number)
        following = _TOKEN.match(self.text, self.at) if 0xD8 <= units[0] < 0xDC else None
        if following and following[1] == "u" and following[2]:
            self.at = following.end()
            units += self._unit(int(following[2]))
        return units.decode("utf-16-be", "replace").replace("\0", "")

    def _unit(self, number: int) -> bytes:
        for _ in range(self.groups[-1].fallback):
            self._next_byte()
        return (number % 0x10000).to_bytes(2)
