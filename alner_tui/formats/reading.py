"""Paths in, checked documents out."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from dataclasses import replace
from hashlib import blake2b
from heapq import heappush, heappushpop
from pathlib import Path

from alner_tui.errors import AlnerError, unknown
from alner_tui.formats import (
    bioc,
    brat,
    conll,
    i2b2,
    plain,
    pubtator,
    share,
    warehouse,
    webanno,
    xmi,
)
from alner_tui.formats.plumbing import json_tools, table_kinds
from alner_tui.formats.plumbing.base import WITHOUT_TEXT, Notices, Reader, ReadOptions, Source
from alner_tui.formats.plumbing.checks import checked
from alner_tui.formats.plumbing.finding import JSON, ONE_DOCUMENT, find_sources
from alner_tui.formats.plumbing.naming import FileIds, KnownFiles, RecordIds
from alner_tui.formats.plumbing.patients import patients_of
from alner_tui.formats.plumbing.shares import Shard
from alner_tui.text import Document, Span, Stretch

READERS: dict[str, Reader] = {
    **dict.fromkeys([*json_tools.TOOLS, JSON], json_tools.read),
    "brat": brat.read,
    "text": plain.read,
    "conll": conll.read,
    "pubtator": pubtator.read,
    "bioc": bioc.read,
    "i2b2": i2b2.read,
    "share": share.read,
    "table": table_kinds.read,
    "webanno": webanno.read,
    "xmi": xmi.read,
}
_ALIASES = {
    **dict.fromkeys(("csv", "tsv", "excel", "xlsx", "parquet", "omop"), "table"),
    **{"txt": "text", "labelstudio": "label-studio", "medcat": "medcattrainer", "con": "i2b2"},
    **{"huggingface": "hf", "clef": "share", "shareclef": "share"},
    **{"uima": "xmi", "cas": "xmi", "inception": "xmi", "webannotsv": "webanno", "conllu": "conll"},
}


def format_named(name: str, known: Iterable[str]) -> str:
    """One of the known formats, however its name is spelled."""
    letters = "".join(filter(str.isalnum, name.lower()))
    if (found := letters if letters in known else _ALIASES.get(letters, letters)) not in known:
        raise unknown("format", name, known)
    return found


def read_documents(
    paths: Iterable[Path],
    options: ReadOptions | None = None,
    notices: Notices | None = None,
    known: KnownFiles | None = None,
    skipped: list[AlnerError] | None = None,
    check: Callable[[Document], object] | None = None,
    shard: Shard | None = None,
) -> Iterator[Document]:
    """The documents of these files and folders, one at a time and always in the same order.

    What is ignored or changed is counted in `notices`. With `known`, a file whose name is
    taken by an earlier import's gets another id. `check` may refuse a document by raising. With
    `options.skip_bad`, each record that is refused goes to `skipped`, as the error that it was.
    A `shard` takes its own part of the documents, which may be none.
    """
    paths, options, known = list(paths), options or ReadOptions(), known or KnownFiles()
    notices = Counter() if notices is None else notices
    if options.format:
        options = replace(options, format=format_named(options.format, READERS))
    if options.join and options.join not in warehouse.JOINS:
        raise unknown("way to join rows", options.join, warehouse.JOINS)
    skipped = [] if skipped is None else skipped
    sources: list[Source] = []
    for source in find_sources(paths, options, notices, shard):
        sources.append(replace(source, skipped=skipped, peers=sources))
    documents = _named(sources, known, notices, shard)
    if options.sample is not None:
        rehearsal = _named([source.rehearsal() for source in sources], known, Counter())
        drawn = _draw((document for _, document in rehearsal), options.sample, options.seed)
        documents = (pair for pair in documents if _group(pair[1]) in drawn)
    is_empty = True
    for source, document in documents:
        sound = None
        with source.record():
            sound = _passed(checked(document, notices), check)
        if sound:
            is_empty = False
            yield _retyped(sound, options, notices)
    if is_empty and not (sources and shard and shard.count > 1):
        raise _nothing_found(paths, notices, skipped)


def _passed(document: Document, check: Callable[[Document], object] | None) -> Document:
    try:
        if check:
            check(document)
    except AlnerError as error:
        raise AlnerError(error.problem, error.remedy, error.where or document.source) from None
    return document


def _nothing_found(paths: list[Path], notices: Notices, skipped: list[AlnerError]) -> AlnerError:
    where = ", ".join(map(str, paths[:3]))
    if notices[WITHOUT_TEXT]:
        return AlnerError("No row has any text.", "Check the export, and --text-column.", where)
    if skipped:
        return skipped[0]
    remedy = "Check the path; for files with an unusual suffix, name them and give --format."
    return AlnerError("No documents were found.", remedy, where)


def _named(
    sources: list[Source], known: KnownFiles, notices: Notices, shard: Shard | None = None
) -> Iterator[tuple[Source, Document]]:
    whole_files = [source.path for source in sources if source.options.format in ONE_DOCUMENT]
    file_ids, patients = FileIds(whole_files, known, notices), patients_of(whole_files)
    wanted = list(filter(_is_the_shards, sources)) if shard else sources
    spans_apart, seen = table_kinds.SpansApart(wanted, len(sources) > 1), set()
    with closing(RecordIds()) as record_ids:
        for source in spans_apart.others:
            if shard:
                shard.turn_to(source.share)
            for document in _documents(source):
                if source.options.format in ONE_DOCUMENT:
                    group = patients.get(source.path)
                    notices["notes grouped by their folder, which names a patient"] += bool(group)
                    name = file_ids.of(source.path, document.text)
                    document = replace(document, id=name, group=group)
                else:
                    if not document.id.strip():
                        document = record_ids.named(document, source.stem)
                    if source.share and not source.share.holds(document.id):
                        continue
                if source.options.text_only and document.annotator:  # The note is wanted once.
                    if (key := (document.id, hash(document.text))) in seen:
                        continue
                    seen.add(key)
                yield from ((source, _as_asked(own, source)) for own in spans_apart.on(document))
    spans_apart.check_all_used()


def _is_the_shards(source: Source) -> bool:
    """A file that is one document goes to the shard that has its first byte."""
    share = source.share
    return share is not None and not (share.start and source.options.format in ONE_DOCUMENT)


def _documents(source: Source) -> Iterator[Document]:
    """A fault in a file of many records that is in none of them, such as its header, stops all."""
    name = str(source.options.format)
    if name in (*ONE_DOCUMENT, "webanno", "xmi"):
        is_text = source.options.text_only and name in ONE_DOCUMENT
        with source.record():
            yield from READERS["text" if is_text else name](source)
    else:
        yield from READERS[name](source)


def _as_asked(document: Document, source: Source) -> Document:
    if not (document.spans or document.labelled or document.suggestions):
        return document
    if source.options.text_only:
        return replace(document, spans=(), labelled=(), suggestions=(), annotator=None)
    return source.as_suggestions(document) if source.options.spans_as == "suggestions" else document


def _group(document: Document) -> str:
    return document.group or document.id


def _draw(documents: Iterable[Document], count: int, seed: int) -> set[str]:
    """The groups with the highest hashes, so that a larger sample holds a smaller one."""
    heap: list[tuple[bytes, str]] = []
    drawn: set[str] = set()
    for group in map(_group, documents):
        if group not in drawn:
            drawn.add(group)
            entry = blake2b(f"sample {seed} {group}".encode(errors="replace")).digest(), group
            if len(heap) < count:
                heappush(heap, entry)
            else:
                drawn.remove(heappushpop(heap, entry)[1])
    return drawn


def _retyped(document: Document, options: ReadOptions, notices: Notices) -> Document:
    """Apply --drop, --map and --covers, in that order."""
    if not (options.mapping or options.drop or options.covers):
        return document

    def mapped(name: str) -> str:
        return options.mapping.get(name) or options.mapping.get("*", name)

    def offered(types: frozenset[str] | None) -> frozenset[str] | None:
        if types is None:
            return options.covers
        kept = frozenset(map(mapped, types - options.drop))
        return kept & options.covers if options.covers else kept

    def retyped(span: Span) -> Span | None:
        if span.label in options.drop:
            notices[f"{span.label} spans dropped"] += 1
            return None
        if span.label in options.mapping:
            notices[f"{span.label} spans mapped to {mapped(span.label)}"] += 1
        elif "*" in options.mapping:
            notices[f"spans of other types mapped to {mapped(span.label)}"] += 1
        if options.covers and mapped(span.label) not in options.covers:
            problem = f"The type '{span.label}' is not among those that --covers names."
            raise AlnerError(problem, "Name it too, or use --map or --drop.", document.source)
        return replace(span, label=mapped(span.label))

    spans = set(filter(None, map(retyped, document.spans)))
    suggested = [replace(s, span=new) for s in document.suggestions if (new := retyped(s.span))]
    stretches = (Stretch(s.start, s.end, offered(s.types)) for s in document.labelled)
    labelled = tuple(stretch for stretch in stretches if stretch.types != frozenset())
    return replace(
        document, spans=tuple(sorted(spans)), labelled=labelled, suggestions=tuple(suggested)
    )
