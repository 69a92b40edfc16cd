"""Characters that a system spelled out: HL7's escapes, backslashes, entities and Excel's codes."""

import html
import re
from collections.abc import Iterator

from alner_tui.text.view import Edit

_HL7 = re.compile(
    r"\\(?:\.(br|sp|ce|sk|in|ti|fi|nf|BR) ?([+-]?\d{0,3})"
    r"|X((?:[0-9A-Fa-f]{2}){1,99})|([FSTREHN]))\\"
)
_HL7_LETTERS = {"F": "|", "S": "^", "T": "&", "R": "~", "E": "\\", "H": "", "N": ""}
_HL7_COMMANDS = {"br": "\n", "sp": "\n", "ce": "\n", "sk": " "}

_PATH = r"(?:\b[A-Za-z]:\\(?![nr]\\|n[A-Z\d -])|(?<!\S)\\\\[\w.-]+\\(?![nr\\]))[\w\\.$-]*"
# People also type a backslash for a slash: `vomiting\nausea`.
_BREAK = r"\\{1,2}(?:r\\{1,2}n|n(?!ausea|umb|eck|ight|egative|ormal|asal)|r(?![a-z]))"
_BREAKS = re.compile(rf"{_PATH}|({_BREAK})")
_BACKSLASH = re.compile(
    rf"""{_PATH}|({_BREAK})|\\([t"'/])|((?:\\u[0-9a-fA-F]{{4}}){{1,2}})|\\x([0-9a-f]{{2}})"""
)
_ENTITY = re.compile(r"&(?:#\d{1,7}|#[xX][0-9a-fA-F]{1,6}|[A-Za-z][A-Za-z0-9]{1,30});|&nbsp")
_REPEATED = re.compile(r"[:.~]~(?!\d+ ?[a-z%])")
_TILDE = re.compile(r"(?<![ (])~|~(?! ?\d)")  # `~5 mg` is about 5 mg.
_DOUBLED = re.compile(r"\\([\\nrt])")
_COLOUR = re.compile(r"\x1b\[[\d;]{0,30}m")
_EXCEL = re.compile(r"_x00(0[9ABD])_")


def repetitions(text: str) -> Iterator[Edit]:
    """HL7 can also send each line as a repetition of one field, with `~` between them."""
    if "\n" not in text.strip() and text.count("~") > 1 and _REPEATED.search(text):
        yield from ((*match.span(), "\n") for match in _TILDE.finditer(text))


def doubled(text: str) -> Iterator[Edit]:
    """RTF that was escaped once more, as a database's dump or JSON leaves it."""
    for match in _DOUBLED.finditer(text):
        yield *match.span(), {"\\": "\\", "t": "\t"}.get(match[1], "\n")


def colours(text: str) -> Iterator[Edit]:
    """A terminal's codes for colour and bold type."""
    return ((*match.span(), "") for match in _COLOUR.finditer(text))


def hl7(text: str) -> Iterator[Edit]:
    """The escapes of HL7 v2's formatted text."""
    for match in _HL7.finditer(text):
        command, count, code, letter = match.groups()
        if command:
            reading = _HL7_COMMANDS.get(command.lower(), "")
            reading *= 2 if command == "sp" and count.strip("+-01") else 1
        elif code:
            reading = bytes.fromhex(code).decode(errors="ignore") or _latin(code)
        else:
            reading = _HL7_LETTERS[letter]
        yield *match.span(), reading.replace("\0", "")


def _latin(code: str) -> str:
    return bytes.fromhex(code).decode("cp1252", "replace")


def backslashes(text: str) -> Iterator[Edit]:
    """A note that has mostly real line breaks was not escaped, and means its backslashes."""
    breaks = sum(bool(match[1]) for match in _BREAKS.finditer(text))
    is_escaped = breaks >= max(text.strip().count("\n"), 1)
    for match in _BACKSLASH.finditer(text):
        line_break, letter, units, code = match.groups()
        if units:
            spelled = bytes.fromhex(units.replace("\\u", "")).decode("utf-16-be", "replace")
            yield *match.span(), spelled.replace("\0", "")
        elif is_escaped and (line_break or letter or code):
            reading = "\n" if line_break else _latin(code) if code else letter.replace("t", "\t")
            yield *match.span(), reading.replace("\0", "")


def entities(text: str) -> Iterator[Edit]:
    """`R&D;` is none, and nor is `&notes;`, though a browser would find `&not` in it."""
    for match in _ENTITY.finditer(text):
        reading = html.unescape(match[0])
        if len(reading) <= 2 and (reading == ";" or not reading.endswith(";")):
            yield *match.span(), reading


def excel(text: str) -> Iterator[Edit]:
    """A workbook spells a carriage return `_x000D_`, usually before a real line feed."""
    for match in _EXCEL.finditer(text):
        yield *match.span(), chr(int(match[1], 16))
