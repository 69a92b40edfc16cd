"""OMOP's vocabulary tables, as Athena hands them out."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from operator import itemgetter

from alner_tui.errors import AlnerError, unknown
from alner_tui.formats.plumbing.files import read_lines
from alner_tui.formats.plumbing.tables import read_table
from alner_tui.lexicon.concepts import Concept
from alner_tui.lexicon.term_files import SEMANTIC_TAG, Term, TermSource, chosen

_CONCEPT = (
    *("concept_id", "concept_name", "domain_id", "vocabulary_id", "concept_class_id"),
    *("standard_concept", "invalid_reason"),
)
_SYNONYM = ("concept_id", "concept_synonym_name")
_MAPPING = re.compile(r'"?(\d+)\W+(\d+)\W+(Maps to|Brand name of)"?[\t,;|][^A-Z]*(?:\\N|NULL)?\s*$')
# The domain that a type's name suggests, where it is not a domain's own.
_DOMAINS = {
    **dict.fromkeys("ade adr reason disease disorder problem symptom".split(), "condition"),
    **dict.fromkeys("medication medicine chemical".split(), "drug"),
}


def read_omop(source: TermSource, labels: Sequence[str]) -> Iterator[Term]:
    """The names and synonyms of the valid concepts, with standard concepts first."""
    domains = _domains(source, labels)
    standard, others = dict[str, Concept](), dict[str, Concept]()
    ingredients, tagged = set(), set()
    for code, name, domain, vocabulary, kind, rank, invalid in _rows(source, _CONCEPT):
        if domain not in domains:
            source.notices["concepts of other domains left out"] += 1
        elif invalid in ("D", "U"):  # Deleted or updated.
            source.notices["invalid concepts left out"] += 1
        elif vocabulary in ("NDC", "SPL") or kind.endswith(("Box", "Marketed Product")):
            source.notices["drug packages left out"] += 1  # Millions, and no note names one.
        else:
            (standard if rank == "S" else others)[code] = Concept(code, name)
            if kind == "Ingredient" and rank == "S":
                ingredients.add(code)
            if vocabulary == "SNOMED":
                tagged.add(code)
    mapped = _mapped(source, others, standard, ingredients)
    concepts = standard | others | mapped
    yield from ((own.name, concepts[code]) for code, own in (standard | others).items())
    if synonyms := source.beside(r"CONCEPT_SYNONYM\.\w+"):
        for code, name in _rows(synonyms, _SYNONYM):
            if code in concepts:
                yield SEMANTIC_TAG.sub("", name) if code in tagged else name, concepts[code]


def _rows(source: TermSource, names: Sequence[str]) -> Iterator[Sequence[str]]:
    table = read_table(source.path, names, source.encoding)
    for name in names:
        if table.column(name) is None:
            raise unknown("column", name, [cell[:40] for cell in table.header], source.path)
    wanted = itemgetter(*map(table.column, names))
    rows = (map(str.strip, wanted(cells)) for _, cells in table.rows)
    return ((code.removesuffix(".0"), *rest) for code, *rest in rows)  # As pandas can write an id.


def _domains(source: TermSource, labels: Sequence[str]) -> set[str]:
    known = {row[2]: row[2] for row in _rows(source, _CONCEPT)}
    if source.domains:
        return chosen("domain", source.domains, known, source.path)
    usual = {_DOMAINS.get(name, name) for name in map(str.casefold, labels)}
    if len(usual) == 1 and (found := {name for name in known if name.casefold() in usual}):
        return found
    remedy = f"Give --label and --domain. It has: {', '.join(sorted(known)[:60])}."
    raise AlnerError("It is not clear which of its domains to take.", remedy, source.path)


def _mapped(
    source: TermSource,
    others: Collection[str],
    standard: Mapping[str, Concept],
    ingredients: Collection[str],
) -> dict[str, Concept]:
    """The one standard concept that another maps to, or a brand's one ingredient."""
    targets, kinds = defaultdict(set), {"Maps to": standard, "Brand name of": ingredients}
    # Tens of millions of rows, few of them wanted, so they are not read as a table.
    if links := source.beside(r"CONCEPT_RELATIONSHIP\.[ct]sv"):
        for _, line in read_lines(links.path, links.encoding):
            link = _MAPPING.match(line)
            if link and link[1] in others and link[2] in kinds[link[3]]:
                targets[link[1]].add(link[2])
    return {code: standard[own.pop()] for code, own in targets.items() if len(own) == 1}
