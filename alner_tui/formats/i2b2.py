"""i2b2 2010 concepts: lines from 1, words from 0, the last included, and text lower-cased."""

import re

from alner_tui.errors import AlnerError
from alner_tui.formats.plumbing.base import Source, labelled_document, malformed
from alner_tui.formats.plumbing.offsets import same_words
from alner_tui.text import Document, Span
from alner_tui.text.tokens import Offsets

_CONCEPT = re.compile(r'c="(.*)" (\d{1,9}):(\d{1,9}) (\d{1,9}):(\d{1,9})\|\|t="([^"]+)"(\|\|.*)?')
_WORD_OR_BREAK = re.compile(r"(\r\n|\r|\n)|[^ \t\r\n]+")


def read(source: Source) -> list[Document]:
    text = source.text()
    words, spans = _words(text), []
    for where, line in source.label_lines():
        if not (match := _CONCEPT.fullmatch(line.strip())):
            raise malformed("i2b2", 'c="text" 1:0 1:2||t="type"', where)
        source.notices["assertions ignored"] += bool(match[7])
        first, last = (words.get((int(match[n]), int(match[n + 1]))) for n in (2, 4))
        if not (first and last and same_words(text[first[0] : last[1]].lower(), match[1].lower())):
            problem = (
                f"The words {match[2]}:{match[3]} to {match[4]}:{match[5]} are not those quoted."
            )
            raise AlnerError(problem, "Correct them, or check that the text is unchanged.", where)
        spans.append(Span(first[0], last[1], match[6]))
    return [labelled_document("", text, spans, str(source.labels))]


def _words(text: str) -> dict[tuple[int, int], Offsets]:
    words, line, number = {}, 1, 0
    for match in _WORD_OR_BREAK.finditer(text):
        if match[1]:
            line, number = line + 1, 0
        else:
            words[line, number] = match.span()
            number += 1
    return words
