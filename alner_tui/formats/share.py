"""ShARe/CLEF: `report.txt||Disease_Disorder||CUI||start||end`; further pairs are fragments."""

import re
from functools import lru_cache
from pathlib import Path

from alner_tui.formats.plumbing.base import Source, labelled_document, malformed
from alner_tui.formats.plumbing.files import filled_lines
from alner_tui.formats.plumbing.offsets import QuotedSpan, locate
from alner_tui.text import Document

_LINE = re.compile(r"([^|]+)\|\|([^|]+)\|\|[^|]*((?:\|\|\d{1,12}\|\|\d{1,12})+)\|*")


def mentions_by_report(path: Path, encoding: str | None) -> dict[str, list[QuotedSpan]]:
    """By the report's name without its suffix. One file may label many reports."""
    return _parsed(path, encoding, path.stat().st_mtime_ns, path.stat().st_size)


@lru_cache(maxsize=4)
def _parsed(path: Path, encoding: str | None, *version: int) -> dict[str, list[QuotedSpan]]:
    reports: dict[str, list[QuotedSpan]] = {}
    for where, line in filled_lines(path, encoding):
        if not (match := _LINE.fullmatch(line.strip())):
            raise malformed("ShARe/CLEF", "report.txt||Type||CUI||start||end", where)
        edges = [int(edge) for edge in match[3].split("||")[1:]]
        pieces = list(zip(edges[::2], edges[1::2], strict=True))
        name = re.sub(r"\.te?xt$", "", match[1], flags=re.IGNORECASE)
        reports.setdefault(name, []).append(QuotedSpan(pieces, match[2], None, where))
    return reports


def read(source: Source) -> list[Document]:
    text, labels = source.text(), source.labels or source.path
    mentions = mentions_by_report(labels, source.options.encoding).get(source.stem, [])
    return [labelled_document("", text, locate(text, mentions, source.notices), str(labels))]
