"""Files of terms: which format each has, and the terms that it gives each type."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cache
from itertools import chain
from pathlib import Path

from alner_tui.errors import AlnerError, at_line, unknown
from alner_tui.formats.plumbing.files import open_text, read_lines, suffix_of, unpacked_name
from alner_tui.formats.plumbing.tables import TABLES, Row, column_key, read_table
from alner_tui.lexicon.index import stem
from alner_tui.lexicon.vocabularies import VOCABULARIES, TermSource

FORMATS = ("list", "table", *VOCABULARIES)
LONGEST_TERM = 200  # Characters.

_BY_OPENING = {
    "obo": re.compile(r"^(?:format-version:|\[Term\])", re.MULTILINE),
    "umls": re.compile(r"\A\s*C?\d+\|[A-Z]{3}\|"),
    "snomed": re.compile(r"\A\s*id\teffectiveTime\t", re.IGNORECASE),
    "meddra": re.compile(r"\A\s*\d+\$"),
}
_BY_SUFFIX = {".obo": "obo", ".rrf": "umls", ".asc": "meddra", **dict.fromkeys(TABLES, "table")}
_MARKUP = re.compile(r'\s*(?:<[?!a-zA-Z]|\{\s*"|\[\s*["{])')
_TERM_COLUMNS = (
    *("term", "terms", "name", "phrase", "pattern", "preferred term", "preferred name"),
    *("preferred label", "common name", "concept name", "drug name", "generic name", "brand name"),
    *("llt name", "pt name", "str"),
)
_SYNONYM_COLUMNS = ("synonym", "synonyms", "alias", "aliases")
_TYPE_COLUMNS = ("label", "entity type", "type", "category")
_UNITS = "mg mcg kg ml cc dl cm mm hr min day tab cap pt n/a null".split()
_TAKES = {"columns": ("table",), "subtrees": ("obo",), "semantic_types": ("umls", "snomed")}

Entry = tuple[str, str]  # A term, and the type that its file gives it, if any.


def recognise(source: TermSource) -> str:
    named = _BY_SUFFIX.get(suffix_of(source.path))
    if named and suffix_of(source.path) not in (".csv", ".tsv"):
        return named
    with open_text(source.path, source.encoding) as file:
        opening = file.read(4_000)
    if _MARKUP.match(opening):
        remedy = "Give a list of terms, a table, or an ontology's .obo release."
        raise AlnerError("Terms are not read from XML, OWL or JSON.", remedy, source.path)
    found = (name for name, pattern in _BY_OPENING.items() if pattern.search(opening))
    return next(found, named or ("table" if re.search(r"\S\t+\S", opening) else "list"))


def read_terms(
    source: TermSource, kind: str | None, labels: Sequence[str], types: Collection[str]
) -> dict[str, list[str]]:
    """Distinct, sorted terms for each of `labels`; without any, for the types that the file names.

    `types` are the project's.
    """
    kind = kind.lower() if kind else recognise(source)
    if kind not in FORMATS:
        raise unknown("lexicon format", kind, FORMATS)
    for option, kinds in _TAKES.items():
        if getattr(source, option) and kind not in kinds:
            problem = f"--{option[:-1].replace('_', '-')} does not apply to the {kind} format."
            raise AlnerError(problem, f"It is for {' and '.join(kinds)}.", source.path)
    known = {name.casefold(): name for name in (*types, *labels)}
    if kind in VOCABULARIES:
        entries = _untyped(_without_common_words(VOCABULARIES[kind](source), source))
    else:
        entries = _untyped(_read_list(source)) if kind == "list" else _read_table(source, known)
    by_own_type: dict[str, set[str]] = defaultdict(set)
    for term, own in entries:
        if len(term := " ".join(term.split())) > LONGEST_TERM:
            source.notices[f"terms of over {LONGEST_TERM} characters left out"] += 1
        elif any(map(str.isalnum, term)):  # Not a rule of dashes, or an empty cell.
            by_own_type[own].add(term)
    found: dict[str, set[str]] = defaultdict(set)
    for own, terms in by_own_type.items():
        name = known.get(own.casefold(), own)
        if labels and name in types and name not in labels:
            source.notices[f"terms that the file gives to {name} left out"] += len(terms)
            continue
        for label in [name] if name in labels else labels or [name or _implied(source, types)]:
            found[label] |= terms
    if not found:
        raise AlnerError("No terms were found.", "Check the file and the options.", source.path)
    return {label: sorted(terms) for label, terms in sorted(found.items())}


def _implied(source: TermSource, types: Collection[str]) -> str:
    """`ADE.txt` is for ADE."""
    stem = unpacked_name(source.path).stem.casefold()
    fitting = [name for name in types if len(types) == 1 or name.casefold() in (stem, stem[:-1])]
    if len(fitting) != 1:
        remedy = f"Give --label TYPE{': ' * bool(types)}{', '.join(types)}."
        raise AlnerError("The file does not say which type its terms have.", remedy, source.path)
    return fitting[0]


def _without_common_words(terms: Iterable[str], source: TermSource) -> Iterator[str]:
    """Matching ignores case, so synonyms such as ALL, NO and Mg would mark every other line."""
    for term in map(str.strip, terms):
        if len(term) == 1 or term.isdigit() or (len(term) < 9 and stem(term) in _common_words()):
            source.notices["terms left out as common words, units, letters or numbers"] += 1
        else:
            yield term


@cache
def _common_words() -> frozenset[str]:
    from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

    return frozenset(map(stem, (*ENGLISH_STOP_WORDS, *_UNITS)))


def _untyped(terms: Iterable[str]) -> Iterator[Entry]:
    return ((term, "") for term in terms)


def _read_list(source: TermSource) -> Iterator[str]:
    for _, line in read_lines(source.path, source.encoding):
        if not line.lstrip().startswith("#") and line.strip().casefold() not in ("term", "terms"):
            yield line


def _read_table(source: TermSource, types: Collection[str]) -> Iterator[Entry]:
    names = source.columns or (*_TERM_COLUMNS, *_SYNONYM_COLUMNS)
    table = read_table(source.path, names, source.encoding, ragged=True)
    if not table.is_named and not source.columns:
        rows: Iterable[Row] = chain([(0, table.header)], table.rows)
        if suffix_of(source.path) in (".txt", ".tsv"):  # Its commas belong to the terms.
            lines = read_lines(source.path, source.encoding)
            rows = ((number, line.split("\t")) for number, line in lines if line[:1] != "#")
        yield from _without_header(rows, source.path, types)
        return
    for name in source.columns:
        if table.column(name) is None:
            raise unknown("column", name, [cell[:40] for cell in table.header], source.path)
    columns = {at: name for name in names if (at := table.column(name)) is not None}
    typed = table.column(*(name for name in _TYPE_COLUMNS if table.column(name) not in columns))
    synonyms = {at for at, name in columns.items() if column_key(name) in _SYNONYM_COLUMNS}
    for _, cells in table.rows:
        own = "" if typed is None else cells[typed].strip()
        for at in columns:
            terms: Iterable[str] = cells[at].split("|")
            if at in synonyms:
                terms = _without_common_words(re.split(r"[|\n]|; ", cells[at]), source)
            yield from ((term, own) for term in terms)


def _without_header(rows: Iterable[Row], path: Path, types: Collection[str]) -> Iterator[Entry]:
    """Terms in the first column, and nothing or their types in the second."""
    for number, (term, *rest) in rows:
        own = "".join(rest).strip()
        if own and own.casefold() not in types:
            raise AlnerError(
                "It is not clear which column holds the terms.",
                "Head it 'term', or name it with --column; for one term a line, --format list.",
                at_line(path, number) if number else path,
            )
        yield term, own
