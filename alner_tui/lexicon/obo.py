"""Ontologies in OBO 1.0 to 1.4.

Parsers for it refuse a whole ontology for one careless clause, and few clauses matter here.
"""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping

from alner_tui.errors import at_line
from alner_tui.formats.plumbing.base import malformed
from alner_tui.formats.plumbing.files import read_lines
from alner_tui.lexicon.concepts import Concept
from alner_tui.lexicon.term_files import Term, TermSource, chosen

_CLAUSE = re.compile(r"(id|name|is_a|is_obsolete|(?:(exact|narrow|broad|related)_)?synonym)\s*:\s*")
_QUOTED = re.compile(r'"((?:[^"\\]|\\.)*+)"\s*(\w*)')
# Qualifiers, such as {source="X"}, and a comment. Other braces are part of a chemical's name.
_TRAILER = re.compile(r"\s(?:\{[\w:./#-]+\s*=.*|!.*)")
_ESCAPE = re.compile(r"\\(.)")

_Stanza = dict[str, list[str]]  # The values by tag.


def read_obo(source: TermSource) -> Iterator[Term]:
    """Names and synonyms of the terms that are not obsolete."""
    terms: dict[str, list[Term]] = defaultdict(list)
    children, names = defaultdict(list), {}
    for stanza in _stanzas(source):
        if "true" in stanza["is_obsolete"]:
            source.notices["obsolete terms left out"] += 1
            continue
        own, name = ((stanza[tag] or [""])[0] for tag in ("id", "name"))
        names[own] = names[name] = own
        concept = Concept(own, name or own)
        terms[own] += ((term, concept) for term in stanza["name"] + stanza["synonym"])
        terms[own] += ((term, None) for term in stanza["broad"])
        for parent in stanza["is_a"]:
            children[parent].append(own)
    # A subset of an ontology may name a parent that it does not hold.
    names = {parent: parent for parent in children} | names
    roots = chosen("term", source.subtrees, names, source.path)
    kept = _descendants(roots, children) if roots else terms.keys()
    return (term for own, found in terms.items() if own in kept for term in found)


def _stanzas(source: TermSource) -> list[_Stanza]:
    stanzas, is_term = list[_Stanza](), False
    for number, whole in read_lines(source.path, source.encoding):
        if (line := whole.strip()).startswith("["):
            if is_term := line.startswith("[Term]"):
                stanzas.append(defaultdict(list))
        elif is_term and (clause := _CLAUSE.match(line)):
            tag, value = clause[1], line[clause.end() :]
            if not tag.endswith("synonym"):
                stanzas[-1][tag].append(_unescaped(_TRAILER.sub("", value)))
            elif quoted := _QUOTED.match(value):
                is_broad = (clause[2] or quoted[2]).lower() == "broad"
                stanzas[-1]["broad" if is_broad else "synonym"].append(_unescaped(quoted[1]))
            elif whole[-1] in "\r\n":
                source.notices["lines that could not be read left out"] += 1
            else:  # The file stops in mid-line.
                raise malformed("OBO", 'synonym: "text"', at_line(source.path, number))
    return stanzas


def _unescaped(value: str) -> str:
    return _ESCAPE.sub(lambda escape: " " if escape[1] in "nWt" else escape[1], value).strip()


def _descendants(roots: Collection[str], children: Mapping[str, list[str]]) -> set[str]:
    found, waiting = set(roots), list(roots)
    while waiting:
        new = set(children.get(waiting.pop(), ())) - found
        found |= new
        waiting += new
    return found
