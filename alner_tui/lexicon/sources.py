"""Files of terms: which format each has, and the terms that it gives each type."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from functools import cache
from itertools import chain
from pathlib import Path

from alner_tui.errors import AlnerError, at_line, unknown
from alner_tui.formats.plumbing.files import open_text, read_lines, suffix_of, unpacked_name
from alner_tui.formats.plumbing.tables import TABLES, Row, column_key, read_table
from alner_tui.lexicon.concepts import Concept, Terms, likeliest
from alner_tui.lexicon.index import acronym_in, stem, unshouted
from alner_tui.lexicon.obo import read_obo
from alner_tui.lexicon.omop import read_omop
from alner_tui.lexicon.term_files import Term, TermSource
from alner_tui.lexicon.vocabularies import read_meddra, read_snomed, read_umls

_VOCABULARIES = {"obo": read_obo, "umls": read_umls, "snomed": read_snomed, "meddra": read_meddra}
FORMATS = ("list", "table", *_VOCABULARIES, "omop")
LONGEST_TERM = 200  # Characters.

_BY_OPENING = {
    "obo": re.compile(r"^(?:format-version:|\[Term\])", re.MULTILINE),
    "umls": re.compile(r"\A\s*C?\d+\|[A-Z]{3}\|"),
    "snomed": re.compile(r"\A\s*id\teffectiveTime\t", re.IGNORECASE),
    "meddra": re.compile(r"\A\s*\d+\$"),
    "omop": re.compile(r"^(?=.*concept.?name)(?=.*domain.?id)(?=.*invalid.?reason)", re.I | re.M),
}
_BY_SUFFIX = {".obo": "obo", ".rrf": "umls", ".asc": "meddra", **dict.fromkeys(TABLES, "table")}
_MARKUP = re.compile(r'\s*(?:<[?!a-zA-Z]|\{\s*"|\[\s*["{])')
_TERM_COLUMNS = (
    *("term", "terms", "name", "phrase", "pattern", "preferred term", "preferred name"),
    *("preferred label", "common name", "concept name", "drug name", "generic name", "brand name"),
    *("llt name", "pt name", "str"),
)
_SYNONYM_COLUMNS = ("synonym", "synonyms", "alias", "aliases")
_NAME_COLUMNS = (
    *("preferred term", "preferred name", "preferred label", "pt name", "generic name"),
    *("concept name", "concept", "common name"),
)
_CODE_COLUMNS = ("pt code", "concept id", "concept code", "cui", "rxcui", "drugbank id", "code")
_TYPE_COLUMNS = ("label", "entity type", "type", "category")
_UNITS = "mg mcg kg ml cc dl cm mm hr min day tab cap pt n/a null".split()
_TAKES = {
    "columns": ("table",),
    "subtrees": ("obo",),
    "semantic_types": ("umls", "snomed"),
    "domains": ("omop",),
}

Entry = tuple[Term, str]  # A term, and the type that its file gives it, if any.


def recognise(source: TermSource) -> str:
    if source.path.name.lower().startswith("sct2_description") and not source.columns:
        return "snomed"  # As a table, it would give its inactive terms too.
    named = _BY_SUFFIX.get(suffix_of(source.path))
    if named and suffix_of(source.path) not in (".csv", ".tsv"):
        return named
    with open_text(source.path, source.encoding) as file:
        opening = file.read(4_000)
    if _MARKUP.match(opening):
        remedy = "Give a list of terms, a table, or an ontology's .obo release."
        raise AlnerError("Terms are not read from XML, OWL or JSON.", remedy, source.path)
    found = (name for name, pattern in _BY_OPENING.items() if pattern.search(opening))
    if source.columns and named:
        return named
    return next(found, named or ("table" if re.search(r"\S\t+\S", opening) else "list"))


def read_terms(
    source: TermSource, kind: str | None, labels: Sequence[str], types: Collection[str]
) -> dict[str, Terms]:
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
    claims: dict[str, dict[str, list[Concept]]] = defaultdict(lambda: defaultdict(list))
    for (term, concept), own in _entries(source, kind, labels, known):
        if len(term := " ".join(term.split())) > LONGEST_TERM:
            source.notices[f"terms of over {LONGEST_TERM} characters left out"] += 1
        elif any(map(str.isalnum, term)):  # Not a rule of dashes, or an empty cell.
            claims[own][term] += [concept] if concept else ()
    found: dict[str, dict[str, Concept | None]] = defaultdict(dict)
    for own, terms in claims.items():
        name = known.get(own.casefold(), own)
        if labels and name in types and name not in labels:
            source.notices[f"terms that the file gives to {name} left out"] += len(terms)
            continue
        for label in [name] if name in labels else labels or [name or _implied(source, types)]:
            found[label] |= _settled(terms)
    if not found:
        raise AlnerError("No terms were found.", "Check the file and the options.", source.path)
    return {label: dict(sorted(terms.items())) for label, terms in sorted(found.items())}


def _entries(
    source: TermSource, kind: str, labels: Sequence[str], types: Collection[str]
) -> Iterator[Entry]:
    if kind == "table":
        return _read_table(source, types)
    if kind == "list":
        return (((term, None), "") for term in _read_list(source))
    terms = read_omop(source, labels) if kind == "omop" else _VOCABULARIES[kind](source)
    return ((term, "") for term in terms if not _is_common(term[0], source))


def _settled(claims: Mapping[str, Sequence[Concept]]) -> Terms:
    """In a list whose long terms are in capitals too, capitals do not make `RASH` an acronym."""
    long = [term.isupper() for term in claims if len(term) > 7]
    spelled = unshouted if 2 * sum(long) > len(long) else str
    return {spelled(term): likeliest(term, own) if own else None for term, own in claims.items()}


def _implied(source: TermSource, types: Collection[str]) -> str:
    """`ADE.txt` is for ADE."""
    stem = unpacked_name(source.path).stem.casefold()
    fitting = [name for name in types if len(types) == 1 or name.casefold() in (stem, stem[:-1])]
    if len(fitting) != 1:
        remedy = f"Give --label TYPE{': ' * bool(types)}{', '.join(types)}."
        raise AlnerError("The file does not say which type its terms have.", remedy, source.path)
    return fitting[0]


def _is_common(term: str, source: TermSource) -> bool:
    """Synonyms such as `Mg` and `As` would mark every other line. `ALL` matches only capitals."""
    term = term.strip()
    is_word = len(term) < 9 and stem(term) in _common_words() and not acronym_in(term)
    if is_common := len(term) == 1 or term.isdigit() or is_word or term.casefold() in _UNITS:
        source.notices["terms left out as common words, units, letters or numbers"] += 1
    return is_common


@cache
def _common_words() -> frozenset[str]:
    from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

    return frozenset(map(stem, (*ENGLISH_STOP_WORDS, *_UNITS)))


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
    named, coded = table.column(*_NAME_COLUMNS), table.column(*_CODE_COLUMNS)
    by_code: dict[str, Concept] = {}
    for _, cells in table.rows:
        own, name, code = ("" if at is None else cells[at].strip() for at in (typed, named, coded))
        terms = [term for at in columns if at not in synonyms for term in cells[at].split("|")]
        others = (term for at in synonyms for term in re.split(r"[|\n]|; ", cells[at]))
        terms += (term for term in others if not _is_common(term, source))
        terms = [term for term in terms if term.strip()]
        concept = None
        if terms and (name or code or len(terms) > 1):
            concept = Concept(" ".join(code.split()), name or terms[0].strip())
            concept = by_code.setdefault(code, concept) if code else concept
        yield from (((term, concept), own) for term in terms)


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
        yield (term, None), own
