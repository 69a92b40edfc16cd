"""Tagged words in a table: a row a word, as in `Sentence #, Word, POS, Tag`."""

import re
from collections.abc import Iterator

from alner_tui.errors import AlnerError, at_line
from alner_tui.formats.plumbing.base import Source, labelled_document
from alner_tui.formats.plumbing.tables import Row, Table, column_key
from alner_tui.formats.plumbing.tags import TAG, joined, spans_of
from alner_tui.text import Document

WORDS = ("word", "token", "words", "tokens", "form")
_TAGS = ("tag", "ner_tag", "ner", "bio", "iob", "label", "tags", "labels", "ner_tags")
_SENTENCES = ("sentence", "sentence_id", "sent_id", "sentence_idx", "sentence_number", "sent")
_GROUPS = ("patient_id", "doc_id", "document_id", "note_id", "doc")


def is_header(line: str) -> bool:
    keys = set(map(column_key, re.split("[,;|\t]", line)))
    return all(keys & set(map(column_key, names)) for names in (WORDS, _TAGS, _SENTENCES))


def fits(table: Table) -> bool:
    if table.column(*WORDS) is None or (tag := table.column(*_TAGS)) is None:
        return False
    return any(TAG.fullmatch(cells[tag].strip()) for cells in table.top())


def read(table: Table, source: Source) -> Iterator[Document]:
    word, tag = table.column(*WORDS) or 0, table.column(*_TAGS) or 0
    group = table.column(*_GROUPS)
    for rows in _sentences(table, group):
        with source.record():
            for number, cells in rows:
                if not TAG.fullmatch(cells[tag].strip()):
                    where = at_line(source.path, number)
                    raise AlnerError("A tag cannot be read.", "Use O, B-Type or I-Type.", where)
            filled = [cells for _, cells in rows if cells[word].strip()]
            source.notices["rows without a word skipped"] += len(rows) - len(filled)
            text, tokens = joined([cells[word].strip() for cells in filled])
            spans = spans_of(tokens, (cells[tag].strip() for cells in filled))
            name = None if group is None else rows[0][1][group].strip() or None
            yield labelled_document("", text, spans, at_line(source.path, rows[0][0]), name)


def _sentences(table: Table, group: int | None) -> Iterator[list[Row]]:
    """A sentence's name may stand in its first row alone. Without names, blank rows part them."""
    sentence = table.column(*_SENTENCES)
    keys = [at for at in (sentence, group) if at is not None]
    rows: list[Row] = []
    for number, cells in table.rows:
        is_new = rows and any(cells[at].strip() and cells[at] != rows[0][1][at] for at in keys)
        if is_new or (rows and sentence is None and number > rows[-1][0] + 1):
            yield rows
            rows = []
        rows.append((number, cells))
    if rows:
        yield rows
