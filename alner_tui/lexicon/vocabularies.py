"""The terms of the licensed vocabularies: UMLS, SNOMED CT and MedDRA."""

import re
from collections.abc import Collection, Iterator

from alner_tui.errors import AlnerError
from alner_tui.formats.plumbing.files import unpacked_name
from alner_tui.lexicon.concepts import Concept
from alner_tui.lexicon.term_files import SEMANTIC_TAG, Term, TermSource, chosen

_FULLY_SPECIFIED_NAME = "900000000000003001"
_DESCRIPTIONS = re.compile(r"sct2_Description_([a-z]+)[a-z-]*_(.*)", re.IGNORECASE)
_UMLS_QUALIFIER = re.compile(r",? NOS$|^\[[A-Z]\]\s*")


def _with_concepts(terms: list[tuple[str, str]], names: dict[str, str]) -> Iterator[Term]:
    """From (code, term) pairs. A concept with no preferred name takes its first term."""
    concepts: dict[str, Concept] = {}
    for code, term in terms:
        yield term, concepts.setdefault(code, Concept(code, names.get(code, term)))


def read_umls(source: TermSource) -> Iterator[Term]:
    """The strings of one language that are not suppressed. RxNorm's files have the same form."""
    concepts, language = _umls_concepts(source), source.language.upper()
    terms, names = [], dict[str, str]()
    for row in source.rows("MRCONSO.RRF", "|", "CUI|LAT|... with 18 fields", 19):
        if row[1] != language or (concepts is not None and row[0] not in concepts):
            continue
        if row[16] not in ("N", ""):
            source.notices["suppressed terms left out"] += 1
            continue
        term = SEMANTIC_TAG.sub("", row[14]) if row[12] == "FN" else row[14]
        terms.append((row[0], term := _UMLS_QUALIFIER.sub("", term)))
        if (row[2], row[4], row[6]) == ("P", "PF", "Y") or (row[11], row[12]) == ("RXNORM", "IN"):
            names.setdefault(row[0], term)
    return _with_concepts(terms, names)


def _umls_concepts(source: TermSource) -> set[str] | None:
    if not source.semantic_types:
        return None
    if not (table := source.beside(r"(?:MR|RXN)STY\.RRF")):
        raise AlnerError("Its MRSTY.RRF is missing.", "Put that file beside it.", source.path)
    shape = ("MRSTY.RRF", "|", "CUI|TUI|STN|STY|ATUI|CVF|", 7)
    known = {name: row[1] for row in table.rows(*shape) for name in (row[1], row[3])}
    wanted = chosen("semantic type", source.semantic_types, known, table.path)
    return {row[0] for row in table.rows(*shape) if row[1] in wanted}


def read_snomed(source: TermSource) -> Iterator[Term]:
    """Active descriptions; of active concepts only, where the concept file is beside them."""
    retired: Collection[str] = ()
    name = _DESCRIPTIONS.fullmatch(unpacked_name(source.path).name)
    if name and (concepts := source.beside(re.escape(f"sct2_Concept_{name[1]}_{name[2]}"))):
        retired = {row[0] for row in _latest(concepts, 5) if row[2] != "1"}
    tags, names, terms = {}, {}, []
    for _, _, active, _, concept, _, kind, term, _ in _latest(source, 9):
        if active != "1" or concept in retired:
            source.notices["inactive terms left out"] += 1
            continue
        if kind == _FULLY_SPECIFIED_NAME and (tag := SEMANTIC_TAG.search(term)):
            term = names[concept] = term[: tag.start()]
            tags[concept] = tag[1]
        terms.append((concept, term))
    known = {tag: tag for tag in tags.values()}
    wanted = chosen("semantic tag", source.semantic_types, known, source.path)
    return _with_concepts([t for t in terms if not wanted or tags.get(t[0]) in wanted], names)


def _latest(source: TermSource, width: int) -> Collection[list[str]]:
    """A Full release holds every version of a row."""
    latest: dict[str, list[str]] = {}
    shape = f"id<tab>effectiveTime<tab>active... with {width} fields"
    for row in source.rows("SNOMED CT RF2", "\t", shape, width):
        if row[0].lower() != "id" and row[1] >= latest.get(row[0], row)[1]:
            latest[row[0]] = row
    return latest.values()


def read_meddra(source: TermSource) -> Iterator[Term]:
    """The lowest-level terms that are current, each under its preferred term, which is one too."""
    terms, names = [], {}
    for row in source.rows("llt.asc", "$", "llt_code$llt_name$... with 11 fields", 12):
        names[row[0]] = row[1]
        if row[9].upper() == "N":
            source.notices["non-current terms left out"] += 1
        else:
            terms.append((row[2], row[1]))
    return _with_concepts(terms, names)
