"""BioC XML, a document at a time. Passages, or their sentences, hold the text."""

from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import replace
from xml.etree.ElementTree import Element, ParseError

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import iterparse

from alner_tui.errors import AlnerError, at_line
from alner_tui.formats.plumbing.base import LONGEST_DOCUMENT, Notices, Source, labelled_document
from alner_tui.formats.plumbing.files import open_text
from alner_tui.formats.plumbing.offsets import QuotedSpan, locate, mended
from alner_tui.text import Document, Span

_DEEPEST = 50


def read(source: Source) -> Iterator[Document]:
    """A file without any typed annotation is text that nobody labelled."""
    annotations = (a for document in _documents(source) for a in document.iter("annotation"))
    is_labelled = any(map(_type_of, annotations))
    for number, element in enumerate(_documents(source), 1):
        where, name = f"{source.path}, document {number}", element.findtext("id", "").strip()
        holders = (node for node in element.iter() if node.tag in ("passage", "sentence"))
        parts = [
            (_number(node.findtext("offset"), where), text)
            for node in holders
            if (text := node.findtext("text"))
        ]
        text, starts = _laid_out(parts, where)
        mentions = list(_mentions(element, text, source.notices, where))
        if is_labelled:
            try:
                spans = locate(text, mentions, source.notices)
            except AlnerError:
                if not parts:
                    raise
                spans = _located_by_part(parts, starts, mentions, source.notices)
            yield labelled_document(name, text, spans, where)
        else:
            yield Document(name, text, source=where)


def _documents(source: Source) -> Iterator[Element]:
    open_elements: list[Element] = []
    try:
        with open_text(source.path, source.options.encoding) as file:
            for event, element in iterparse(file, ("start", "end")):
                if event == "start":
                    open_elements.append(element)
                    if open_elements[0].tag != "collection" or len(open_elements) > _DEEPEST:
                        problem = "This XML is not a BioC collection."
                        raise AlnerError(problem, "Convert it to BioC or JSONL.", source.path)
                elif open_elements.pop().tag == "document":
                    yield element
                    open_elements[0].clear()
    except DefusedXmlException:
        problem = "This XML declares entities, which could expand without limit."
        raise AlnerError(problem, "Remove its <!ENTITY> declarations.", source.path) from None
    except ParseError as error:
        where = at_line(source.path, error.position[0])
        problem = "This is not well-formed XML."
        raise AlnerError(problem, "Check that the file is complete.", where) from None


def _number(text: str | None, where: str) -> int:
    if text is None or not text.strip().isdecimal() or len(text.strip()) > 12:
        raise AlnerError("An offset or a length is missing, or not a number.", "Correct it.", where)
    return int(text)


def _type_of(annotation: Element) -> str:
    infons = (i for i in annotation.findall("infon") if i.get("key", "").lower() == "type")
    return next(((infon.text or "").strip() for infon in infons), "")


def _mentions(document: Element, text: str, notices: Notices, where: str) -> Iterator[QuotedSpan]:
    notices["relations ignored"] += sum(1 for _ in document.iter("relation"))
    for number, annotation in enumerate(document.iter("annotation"), 1):
        place, locations = f"{where}, annotation {number}", annotation.findall("location")
        if not (label := _type_of(annotation)) or not locations:
            notices["annotations without a type or a location ignored"] += 1
            continue
        sizes = [[_number(at.get(key), place) for key in ("offset", "length")] for at in locations]
        pieces = [(start, start + length) for start, length in sizes]
        mention = QuotedSpan(pieces, label, annotation.findtext("text") or None, place)
        # BC5CDR lists the parts of composite mentions, and a few lie just beside their text.
        is_part = any(infon.text == "IndividualMention" for infon in annotation.findall("infon"))
        yield mended(text, mention, notices, [(1, 1), (2, 2)]) if is_part else mention


def _laid_out(parts: list[tuple[int, str]], where: str) -> tuple[str, list[int]]:
    """The text, with spaces up to each part's offset, and where each part came to start."""
    texts: list[str] = []
    starts, length = [], 0
    for offset, text in parts:
        start = offset if offset >= length else length + 1
        if start > LONGEST_DOCUMENT:
            problem = f"A passage starts past the limit of {LONGEST_DOCUMENT:,} characters."
            raise AlnerError(problem, "Correct its offset.", where)
        texts += " " * (start - length), text
        starts.append(start)
        length = start + len(text)
    return "".join(texts), starts


def _located_by_part(
    parts: list[tuple[int, str]], starts: list[int], mentions: list[QuotedSpan], notices: Notices
) -> list[Span]:
    """Where offsets count bytes, they hold only from the start of their own passage."""
    own: list[list[QuotedSpan]] = [[] for _ in parts]
    for mention in mentions:
        index = max(bisect_right(parts, mention.pieces[0][0], key=lambda part: part[0]) - 1, 0)
        pieces = [(a - parts[index][0], b - parts[index][0]) for a, b in mention.pieces]
        own[index].append(replace(mention, pieces=pieces))
    return [
        span.shifted(start)
        for (_, text), start, found in zip(parts, starts, own, strict=True)
        for span in locate(text, found, notices)
    ]
