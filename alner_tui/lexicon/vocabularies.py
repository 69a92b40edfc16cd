"""The terms of published vocabularies: OBO, UMLS, SNOMED CT and MedDRA."""

import io
import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from alner_tui.errors import AlnerError, at_line, unknown
from alner_tui.formats.plumbing.base import Notices, malformed
from alner_tui.formats.plumbing.files import read_lines, unpacked_name

_OBO_LINE = re.compile(r"\[|(?:id|name|synonym|is_a|is_obsolete):")
_FULLY_SPECIFIED_NAME = "900000000000003001"
_DESCRIPTIONS = re.compile(r"sct2_Description_([a-z]+)[a-z-]*_(.*)", re.IGNORECASE)
_SEMANTIC_TAG = re.compile(r" \(([^()]+)\)$")
_UMLS_QUALIFIER = re.compile(r",? NOS$|^\[[A-Z]\]\s*")


@dataclass(frozen=True)
class TermSource:
    """A file of terms, and which of them to take."""

    path: Path
    encoding: str | None = None
    columns: tuple[str, ...] = ()
    subtrees: tuple[str, ...] = ()
    semantic_types: tuple[str, ...] = ()
    language: str = "ENG"
    notices: Notices = field(default_factory=Notices)

    def rows(self, kind: str, separator: str, shape: str, width: int) -> Iterator[list[str]]:
        """These formats have a fixed number of fields, and no quoting."""
        for number, line in read_lines(self.path, self.encoding):
            if len(row := line.rstrip("\r\n").split(separator)) == width:
                yield row
            elif line.strip():
                raise malformed(kind, shape, at_line(self.path, number))

    def beside(self, pattern: str) -> "TermSource | None":
        found = (
            path
            for path in sorted(self.path.parent.iterdir())
            if re.fullmatch(pattern, unpacked_name(path).name, re.IGNORECASE)
        )
        return next((TermSource(path, self.encoding) for path in found), None)


def read_obo(source: TermSource) -> Iterator[str]:
    """Names and synonyms of the terms that are not obsolete."""
    import fastobo

    # The parser is strict, and ontologies are often careless in clauses that do not matter here.
    lines = (line.strip() for _, line in read_lines(source.path, source.encoding))
    text = "".join(f"{line}\n" if _OBO_LINE.match(line) else "\n" for line in lines)
    terms: dict[str, list[str]] = defaultdict(list)
    children, names = defaultdict(list), {}
    try:
        for frame in fastobo.iter(io.BytesIO(text.encode()), threads=1):
            clauses = {clause.raw_tag(): clause.raw_value() for clause in frame}
            if not isinstance(frame, fastobo.term.TermFrame):
                continue
            if clauses.get("is_obsolete") == "true":
                source.notices["obsolete terms left out"] += 1
                continue
            own = names[str(frame.id)] = str(frame.id)
            for clause in frame:
                if clause.raw_tag() == "name":
                    terms[own].append(clause.name)
                    names[clause.name.strip()] = own
                elif clause.raw_tag() == "synonym":
                    terms[own].append(clause.synonym.desc)
                elif clause.raw_tag() == "is_a":
                    children[str(clause.term)].append(own)
    except SyntaxError as error:
        raise malformed("OBO", "tag: value", at_line(source.path, error.lineno or 1)) from None
    # A subset of an ontology may name a parent that it does not hold.
    names = {parent: parent for parent in children} | names
    roots = _chosen("term", source.subtrees, names, source.path)
    for own in _descendants(roots, children) if roots else terms:
        yield from terms.get(own, ())


def _descendants(roots: Collection[str], children: Mapping[str, list[str]]) -> set[str]:
    found, waiting = set(roots), list(roots)
    while waiting:
        new = set(children.get(waiting.pop(), ())) - found
        found |= new
        waiting += new
    return found


def _chosen(kind: str, asked: Collection[str], known: Mapping[str, str], path: Path) -> set[str]:
    """What the user's names stand for. A list such as `T047,T184` is split, unless it is a name."""
    keys = {name.casefold(): value for name, value in known.items()}
    chosen = set()
    for given in asked:
        for name in map(str.strip, [given] if given.casefold() in keys else given.split(",")):
            if name.casefold() in keys:
                chosen.add(keys[name.casefold()])
            elif kind != "term":
                raise unknown(kind, name, sorted(known), path)
            else:  # An ontology has too many to list.
                raise AlnerError(f"There is no term '{name}'.", "Give its id or its name.", path)
    return chosen


def read_umls(source: TermSource) -> Iterator[str]:
    """The strings of one language that are not suppressed. RxNorm's files have the same form."""
    concepts, language = _umls_concepts(source), source.language.upper()
    for row in source.rows("MRCONSO.RRF", "|", "CUI|LAT|... with 18 fields", 19):
        if row[1] == language and (concepts is None or row[0] in concepts):
            if row[16] in ("N", ""):
                term = _SEMANTIC_TAG.sub("", row[14]) if row[12] == "FN" else row[14]
                yield _UMLS_QUALIFIER.sub("", term)
            else:
                source.notices["suppressed terms left out"] += 1


def _umls_concepts(source: TermSource) -> set[str] | None:
    if not source.semantic_types:
        return None
    if not (table := source.beside(r"(?:MR|RXN)STY\.RRF")):
        raise AlnerError("Its MRSTY.RRF is missing.", "Put that file beside it.", source.path)
    shape = ("MRSTY.RRF", "|", "CUI|TUI|STN|STY|ATUI|CVF|", 7)
    known = {name: row[1] for row in table.rows(*shape) for name in (row[1], row[3])}
    wanted = _chosen("semantic type", source.semantic_types, known, table.path)
    return {row[0] for row in table.rows(*shape) if row[1] in wanted}


def read_snomed(source: TermSource) -> Iterator[str]:
    """Active descriptions; of active concepts only, where the concept file is beside them."""
    retired: Collection[str] = ()
    name = _DESCRIPTIONS.fullmatch(unpacked_name(source.path).name)
    if name and (concepts := source.beside(re.escape(f"sct2_Concept_{name[1]}_{name[2]}"))):
        retired = {row[0] for row in _latest(concepts, 5) if row[2] != "1"}
    tags, terms = {}, []
    for _, _, active, _, concept, _, kind, term, _ in _latest(source, 9):
        if active != "1" or concept in retired:
            source.notices["inactive terms left out"] += 1
            continue
        if kind == _FULLY_SPECIFIED_NAME and (tag := _SEMANTIC_TAG.search(term)):
            term, tags[concept] = term[: tag.start()], tag[1]
        terms.append((concept, term))
    known = {tag: tag for tag in tags.values()}
    wanted = _chosen("semantic tag", source.semantic_types, known, source.path)
    return (term for concept, term in terms if not wanted or tags.get(concept) in wanted)


def _latest(source: TermSource, width: int) -> Collection[list[str]]:
    """A Full release holds every version of a row."""
    latest: dict[str, list[str]] = {}
    shape = f"id<tab>effectiveTime<tab>active... with {width} fields"
    for row in source.rows("SNOMED CT RF2", "\t", shape, width):
        if row[0].lower() != "id" and row[1] >= latest.get(row[0], row)[1]:
            latest[row[0]] = row
    return latest.values()


def read_meddra(source: TermSource) -> Iterator[str]:
    """The lowest-level terms that are current. They include every preferred term."""
    for row in source.rows("llt.asc", "$", "llt_code$llt_name$... with 11 fields", 12):
        if row[9].upper() == "N":
            source.notices["non-current terms left out"] += 1
        else:
            yield row[1]


VOCABULARIES: dict[str, Callable[[TermSource], Iterator[str]]] = {
    "obo": read_obo,
    "umls": read_umls,
    "snomed": read_snomed,
    "meddra": read_meddra,
}
