"""The heading that each sentence of a note stands under."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from alner_tui.text.headings import SectionKind, section_kind, standard_kind
from alner_tui.text.tokens import Offsets

# In a section of these kinds a short line is an item, and `Penicillin: rash` is no heading.
_HISTORIES = {
    SectionKind.ALLERGIES,
    SectionKind.FAMILY_HISTORY,
    SectionKind.PAST_HISTORY,
    SectionKind.SOCIAL_HISTORY,
}
_LISTS = {*_HISTORIES, SectionKind.MEDICATIONS}

ITEM = re.compile(r"\s*(?:\(?\d{1,2}[.)](?!\d)|\(?[a-z]\)\s|[-*•·–]+\s|-[A-Za-z]|#|\[[ xX]?\]\s)")
_NAME = r"[^\W\d_](?:[^\W\d_]|[/&'’(), \u0900-\u0dff-]){0,48}"
_FIELD = re.compile(rf"[ \t]*+([#*=_\[]++ ?)?({_NAME})[*=_\]]*+(?::[*_]*+|：)")
_DASHED = re.compile(rf"[ \t]*+()({_NAME}?) [-–—](?= )")
_ALONE = re.compile(rf"(?:[#*=_\[-]{{2,}}+ ?|[#\[] ?)?((?>{_NAME}))[ #*=_\]-]*")
_PROSE = re.compile(
    r"\b(?:is|are|was|were|has|had|showed|shows|revealed|included|said|states|s?he|they|we)\b", re.I
)
_INSTRUCTION = re.compile(
    r"[\W\d]*+(?:(?:we|i) )?(?:will|plan|start|continue|stop|hold|recommend|advise|refer|order)\b",
    re.I,
)
_STORY = re.compile(r"(?:s?he|(?:the )?patient|pt|we|today|on (?:admission|day))\b", re.I)
_LINE_BREAK = re.compile(r"\r\n|\r|\n")


class Field(NamedTuple):
    """A name and a colon at the start of a line or a sentence."""

    name: str
    has_value: bool


def field_in(line: str) -> Field | None:
    if ":" in line[:60] or "：" in line[:60]:
        match = _FIELD.match(line)
    else:
        match = _DASHED.match(line) if "- " in line[:50] or "– " in line[:50] else None
    if match is None:
        return None
    name, rest = match[2].strip(), line[match.end() :]
    field = Field(name, bool(rest.strip()))
    if standard_kind(name):
        return field
    is_odd = (
        name[0].islower()
        or (match[1] or "").startswith(("#", "* "))
        or len(name) < 2
        or name.count(" ") > 5
        or "," in name
        or name.count("(") != name.count(")")
        or match[0][-1] in "-–—"
        or (match[0][-1] == ":" and rest[:1].strip())
        or (field.has_value and _PROSE.search(name))
    )
    return None if is_odd else field


def is_heading(line: str) -> bool:
    """Whether a line opens with a heading or a field, whatever stands around it."""
    return bool(field_in(line) or standard_kind(_alone(line.strip())))


def _alone(sentence: str) -> str:
    """The name, if that is all that there is."""
    match = _ALONE.fullmatch(sentence) if len(sentence) < 70 and sentence[-1:] != "." else None
    return match[1].strip(" -") if match and not match[1][0].islower() else ""


@dataclass(slots=True)
class _Place:
    """A sentence, with the number of line breaks on each side of it."""

    text: str
    before: int
    after: int
    is_indented: bool


def _places(text: str, sentences: Sequence[Offsets]) -> Iterator[_Place]:
    before, is_indented = 2, False
    for (start, end), (following, _) in pairwise(sentences):
        after, indents = _read_gap(text[end:following])
        yield _Place(text[start:end], before, after, is_indented)
        before, is_indented = after, indents
    for start, end in sentences[-1:]:
        yield _Place(text[start:end], before, 2, is_indented)


@lru_cache(maxsize=64)
def _read_gap(gap: str) -> tuple[int, bool]:
    """Its line breaks, and whether it indents what follows."""
    return len(_LINE_BREAK.findall(gap)), gap[-1:] in (" ", "\t")


def sections_of(text: str, sentences: Sequence[Offsets]) -> Iterator[str]:
    outline = _Outline(is_capitals=text.isupper())
    return map(outline.read, _places(text, sentences))


class _Outline:
    """A heading holds until the next one. A `Field: value` holds for its paragraph or its line."""

    def __init__(self, is_capitals: bool) -> None:
        self.is_capitals = is_capitals
        self.section = self.field = ""
        self.follows_heading = self.follows_item = self.is_tight = False

    @property
    def is_in_list(self) -> bool:
        return section_kind(self.section) in _LISTS

    def read(self, place: _Place) -> str:
        if self.field and self._ends_field(place):
            self.field = ""
        if self.follows_heading:
            self.is_tight = place.before == 1
        elif place.before > 1 and self.is_tight and self._ends_section(place):
            self.section = ""
        field = field_in(place.text)
        name = _alone(place.text) if place.before and place.after and not field else ""
        is_heading = bool(name) and self._is_heading(name, place)
        if is_heading:
            self.section, self.field = name, ""
        elif field:
            self._take(field, place)
        self.follows_heading = is_heading or bool(field and not field.has_value)
        self.follows_item = bool(name) and not is_heading
        return self.field or self.section

    def _ends_section(self, place: _Place) -> bool:
        """A paragraph of prose below a list of relatives or allergies is the patient's story."""
        is_apart = section_kind(self.section) in (SectionKind.ALLERGIES, SectionKind.FAMILY_HISTORY)
        return is_apart and bool(_STORY.match(place.text) or _INSTRUCTION.match(place.text))

    def _ends_field(self, place: _Place) -> bool:
        """`FHx: ...` must not make the lines after it a relative's."""
        if place.before > 1 or section_kind(self.field) not in _HISTORIES:
            return place.before > 1
        is_continued = not place.before or place.is_indented or ITEM.match(place.text)
        return not is_continued or bool(_INSTRUCTION.match(place.text))

    def _take(self, field: Field, place: _Place) -> None:
        kind = section_kind(field.name)
        opens_paragraph = place.before > 1 and not self.follows_heading
        if kind == SectionKind.OTHER and self.is_in_list and not opens_paragraph:
            self.field = ""
            if field.has_value or self.follows_heading:
                return
        is_usual = standard_kind(field.name) is not None
        if not field.has_value or (is_usual and kind not in _LISTS and self._is_peer(place)):
            self.section, self.field = field.name, ""
        else:
            self.section, self.field = "" if self.is_in_list else self.section, field.name

    def _is_peer(self, place: _Place) -> bool:
        """Whether a usual field ends the section, unlike `Labs: ...` under a problem in a plan."""
        return place.before > 1 or section_kind(self.section) != SectionKind.PLAN

    def _is_heading(self, name: str, place: _Place) -> bool:
        if standard_kind(name):
            return len(name) > 2 or place.before > 1
        if self.follows_heading or len(name) < 3 or "," in name or "(" in name:
            return False
        if name.isupper() and len(name) > 3 and name.count(" ") < 6 and not _PROSE.search(name):
            if place.before > 1 and not (self.is_in_list and self.follows_item):
                return True
            if place.before > 1:
                return place.after == 1 or section_kind(name) != SectionKind.OTHER
            return not (self.is_capitals or self.is_in_list or self.follows_item)
        return place.before > 1 and place.after == 1 and name.count(" ") < 4
