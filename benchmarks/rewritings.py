"""A plain note, written again in the forms in which hospital systems hand notes over."""

import html
import re
from collections.abc import Callable
from typing import NamedTuple


class Form(NamedTuple):
    """How a form writes a word, and the white space between two."""

    word: Callable[[str], str] = str
    gap: Callable[[str], str] = str
    head: str = ""
    tail: str = ""

    def write(self, note):
        """The new text, and where each of the note's words lies in it."""
        text, places = self.head, []
        for part in re.findall(r"\s+|\S+", note):
            if part.isspace():
                text += self.gap(part)
            else:
                start, text = len(text), text + self.word(part)
                places.append((start, len(text)))
        return text + self.tail, places


def breaks(spelling):
    return lambda gap: gap.replace("\n", spelling)


def html_word(word):
    spelled = html.escape(word).encode("ascii", "xmlcharrefreplace").decode()
    return f"{word[:2]}<b>{word[2:5]}</b>{word[5:]}" if word == spelled and word[5:] else spelled


def rtf_word(word):
    def spelled(character):
        if character.isascii():
            return "\\" * (character in "\\{}") + character
        if code := character.encode("cp1252", "ignore"):
            return f"\\'{code.hex()}"
        units = character.encode("utf-16-be")
        pairs = (units[at : at + 2] for at in range(0, len(units), 2))
        return "".join(f"\\u{int.from_bytes(pair, signed=True)}?" for pair in pairs)

    return "".join(map(spelled, word))


def hl7_word(word):
    letters = {"\\": "E", "|": "F", "^": "S", "&": "T", "~": "R"}
    return "".join(f"\\{letters[c]}\\" if c in letters else c for c in word)


PAGE = (
    "<html><head><style>p{font-family:Arial}</style></head>\n<body>\n<p class='a'>",
    "</p></body>",
)
FORMS = {
    "plain": Form(),
    "HTML, a paragraph a line": Form(
        html_word, lambda gap: breaks("</p>\n<p>")(gap).replace("<p></p>", "<p>&nbsp;</p>"), *PAGE
    ),
    "HTML with <br>": Form(
        html_word, lambda gap: gap.replace("\n\n", "</p><p>").replace("\n", "<br />\r\n"), *PAGE
    ),
    "RTF": Form(rtf_word, breaks("\\par\r\n"), r"{\rtf1\ansi{\fonttbl{\f0 Arial;}}\fs20 ", "}"),
    "HL7": Form(hl7_word, breaks("\\.br\\")),
    "HL7 repetitions": Form(hl7_word, breaks("~")),
    "backslashes": Form(gap=breaks("\\r\\n")),
    "vertical tabs": Form(gap=breaks("\v")),
    "invisible characters": Form(
        lambda word: f"{word[:3]}\xad{word[3:]}" if word[3:] else word,
        lambda gap: "\u200b" + gap.replace(" ", "\xa0"),
    ),
    "two spaces a break": Form(gap=breaks("  ")),
    "one space a break": Form(gap=breaks(" ")),
    "capitals": Form(str.upper),
}
# These lose something that the plain note has, so the rules can only come near it.
LOSSY = ("two spaces a break", "one space a break", "capitals")
