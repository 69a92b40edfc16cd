"""What a reviewer has in front of them: a note, and usually a case in it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from alner_tui.analysis.cases.casebook import Case
from alner_tui.store.cases.findings import RULING_OUT, Finding
from alner_tui.store.cases.notes import Note
from alner_tui.store.cases.verdicts import Verdict
from alner_tui.text import Sentence
from alner_tui.text.context import ContextRules
from alner_tui.text.suspects import Suspects
from alner_tui.text.tokens import Offsets
from alner_tui.text.view import View
from alner_tui.workflows.cases.subject import Subject

MOST_DRUGS = 9  # One for each digit.


@dataclass
class Visit:
    """In an audit there is no `case` until the reviewer adds one."""

    note: Note
    case: Case | None = None
    mention: int = 0
    offered: list[str] = field(default_factory=list, repr=False)
    blamed: list[str] = field(default_factory=list, repr=False)
    is_past: bool = False
    has_picked: bool = False
    seconds: float = 0
    interrupted: Visit | None = None  # Where an added event returns to.

    @classmethod
    def of(cls, note: Note, case: Case, subject: Subject) -> Visit:
        """The first suspect is blamed until the reviewer says otherwise."""
        said = list(case.drugs if case.state == "confirmed" else case.drugs[: subject.blames_drugs])
        offered: dict[str, str] = {}
        for drug in (*said, *(drug for finding in case.findings for drug in finding.drugs)):
            offered.setdefault(subject.names.drug(drug).key, drug)
        return cls(note, case, 0, list(offered.values())[:MOST_DRUGS], said, case.is_past)

    @property
    def finding(self) -> Finding | None:
        return self.case.findings[self.mention] if self.case else None

    def sentence(self, number: int) -> Sentence | None:
        return next((sentence for sentence in self.note.sentences if sentence.id == number), None)

    def pick(self, place: int) -> None:
        """The first pick takes the place of the guess. Later ones add a drug, or take it off."""
        if place < len(self.offered):
            drug = self.offered[place]
            if not self.has_picked:
                self.blamed, self.has_picked = [drug], True
            elif drug in self.blamed:
                self.blamed.remove(drug)
            else:
                self.blamed.append(drug)

    def blame(self, drugs: Sequence[str]) -> None:
        self.blamed, self.has_picked = list(dict.fromkeys(drugs)), True
        self.offered = list(dict.fromkeys([*drugs, *self.offered]))

    def verdict(self, is_confirmed: bool, reviewer: str, wave: int | None) -> Verdict | None:
        if (finding := self.finding) is None:
            return None
        cues = {name: cue for name, cue in finding.cues.items() if name not in RULING_OUT}
        past = cues.pop("historical", "")
        cues |= {"historical": past} if self.is_past else {}
        judged = replace(finding, drugs=tuple(self.offered), cues=cues)
        blamed = tuple(self.blamed) if is_confirmed else ()
        return Verdict(judged, is_confirmed, blamed, reviewer, round(self.seconds, 2), wave)


def occurrences(note: Note, words: str) -> list[Offsets]:
    """Where the words lie in the note, in any case and spacing. Whole words are preferred."""
    phrase = r"\s+".join(map(re.escape, words.split()))

    def found(pattern: str) -> Iterator[Offsets]:
        for sentence in note.sentences if phrase else ():
            view = View(sentence.text)
            for match in re.finditer(pattern, view.text, re.IGNORECASE):
                start, end = view.back(*match.span())
                yield sentence.start + start, sentence.start + end

    return list(found(rf"(?<!\w){phrase}(?!\w)")) or list(found(phrase))


def added_case(note: Note, places: Sequence[Offsets], subject: Subject) -> Case | None:
    """An event that the model missed, with a mention at each place. Those in doubt come last."""
    rules, findings = ContextRules(subject.settings.context), []
    suspects = Suspects(note.sentences, subject.drugs.mentions(note.sentences))
    for start, end in places[:100]:
        if sentence := next((s for s in note.sentences if s.start < end and start < s.end), None):
            first, last = max(start - sentence.start, 0), min(end, sentence.end) - sentence.start
            facts = (sentence.text, note.patient, note.imported, 0.0, suspects.of((start, end)))
            (cues,) = rules.cues(sentence, [(first, last)])
            findings.append(Finding(sentence.id, first, last, *facts, cues))
    findings.sort(key=lambda finding: finding.is_ruled_out)
    return Case(findings, 0) if findings else None
