"""BioC, as XML or JSON. Passages, or their sentences, hold the text."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any
from xml.etree.ElementTree import Element, ParseError, SubElement

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import iterparse
from pydantic import BaseModel

from alner_tui.errors import AlnerError, at_line
from alner_tui.formats.plumbing.base import LONGEST_DOCUMENT, Notices, Source, document_as_read
from alner_tui.formats.plumbing.files import open_text, suffix_of
from alner_tui.formats.plumbing.offsets import QuotedSpan, locate, mended
from alner_tui.formats.plumbing.records import Id, Record, read_records, shaped
from alner_tui.text import Document, Span

_DEEPEST = 50
_LAYER = re.compile(r"(?:[a-z]\w*\.)+[A-Z]\w*")
_JSON_KEYS = ("documents", "passages", "pubtator3")


def read(source: Source) -> Iterator[Document]:
    """A file without any typed annotation is text that nobody labelled."""
    if suffix_of(source.path) in (".json", ".jsonl"):
        return from_records(read_records(source), source)
    return _read(_documents(source), any(map(_has_labels, _documents(source))), source)


def is_json(record: Record) -> bool:
    return "text" not in record and any(isinstance(record.get(key), list) for key in _JSON_KEYS)


def from_records(records: Iterable[tuple[str, Record]], source: Source) -> Iterator[Document]:
    """BioC JSON has the structure of the XML. A record is a collection, or one document."""
    documents = [
        shaped(_Node, document, where).as_element("document")
        for where, record in records
        for document in record.get("documents") or record.get("pubtator3") or [record]
    ]
    return _read(documents, any(map(_has_labels, documents)), source)


class _Node(BaseModel):
    id: Id = ""
    offset: Id = ""
    text: str | None = None
    infons: dict[str, Any] | None = None
    locations: list[dict[str, Any]] = []
    passages: list[_Node] = []
    sentences: list[_Node] = []
    annotations: list[_Node] = []
    relations: list[_Node] = []

    def as_element(self, tag: str) -> Element:
        element = Element(tag)
        for name in ("id", "offset", "text"):
            SubElement(element, name).text = getattr(self, name)
        for key, value in (self.infons or {}).items():
            SubElement(element, "infon", key=key).text = str(value or "")
        for location in self.locations:
            SubElement(element, "location", {key: str(value) for key, value in location.items()})
        for name in ("passage", "sentence", "annotation", "relation"):
            element.extend([child.as_element(name) for child in getattr(self, f"{name}s")])
        return element


def _has_labels(document: Element) -> bool:
    return any(map(_type_of, document.iter("annotation")))


def _read(documents: Iterable[Element], is_labelled: bool, source: Source) -> Iterator[Document]:
    for number, element in enumerate(documents, 1):
        with source.record():
            yield _document(element, is_labelled, f"{source.path}, document {number}", source)


def _document(element: Element, is_labelled: bool, where: str, source: Source) -> Document:
    parts = [
        (_number(node.findtext("offset"), where), text)
        for passage in element.iter("passage")
        # A passage that has its text may repeat it in its sentences.
        for node in (
            [passage] if passage.findtext("text", "").strip() else passage.iter("sentence")
        )
        if (text := node.findtext("text"))
    ]
    text, starts = _laid_out(parts, where)
    note = Document(element.findtext("id", "").strip(), text, source=where)
    mentions = list(_mentions(element, text, source.notices, where))
    if not is_labelled:
        return note
    try:
        spans = locate(text, mentions, source.notices)
    except AlnerError:
        if all(part.isascii() for _, part in parts) and starts == [offset for offset, _ in parts]:
            raise
        spans = _located_by_part(parts, starts, mentions, source.notices)
    placed = sum(a.find("location") is not None for a in element.iter("annotation"))
    return document_as_read(note, spans, placed == len(mentions), source.notices)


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
    """INCEpTION gives its layer as the type, and the span's own type beside it."""
    infons = {i.get("key", "").lower(): (i.text or "").strip() for i in annotation.findall("infon")}
    kind = infons.get("type", "")
    return (_LAYER.fullmatch(kind) and (infons.get("value") or infons.get("label"))) or kind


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
