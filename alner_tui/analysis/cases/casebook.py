"""Folding findings into cases, and telling which of them have a verdict."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Literal

from alner_tui.analysis.cases.names import Names
from alner_tui.store.cases.findings import Finding
from alner_tui.store.cases.verdicts import Verdict
from alner_tui.text.view import searchable

plain_text = lru_cache(maxsize=1 << 16)(searchable)  # What the copies of a sentence share.


@dataclass(frozen=True)
class Case:
    """A patient and an event. The first finding is its evidence."""

    findings: Sequence[Finding]
    chance: float
    verdicts: Sequence[Verdict] = field(default=())

    @property
    def evidence(self) -> Finding:
        return self.findings[0]

    @property
    def patient(self) -> str:
        return self.evidence.patient

    @property
    def state(self) -> Literal["confirmed", "rejected", "unreviewed"]:
        if not self.verdicts:
            return "unreviewed"
        return "confirmed" if self.verdicts[0].is_confirmed else "rejected"

    @property
    def drugs(self) -> tuple[str, ...]:
        """Those that reviewers blamed, or else the suspects."""
        if self.state != "confirmed":
            return next((finding.drugs for finding in self.findings if finding.drugs), ())
        return tuple(dict.fromkeys(d for v in self.verdicts if v.is_confirmed for d in v.drugs))

    @property
    def is_past(self) -> bool:
        return all("historical" in finding.cues for finding in self.findings)


class Casebook:
    """The cases that have a verdict. They also answer for findings that come later."""

    def __init__(self, names: Names) -> None:
        self.names = names
        self.verdicts: Sequence[Verdict] = ()
        self._logs: dict[str, list[Verdict]] = {}
        self._cases: dict[str, list[Case]] = {}

    def update(self, verdicts: Sequence[Verdict]) -> None:
        """From all of the standing verdicts. Only the patients with news are worked out again."""
        logs = defaultdict(list)
        for verdict in verdicts:
            logs[verdict.finding.patient].append(verdict)
        self._cases = {
            patient: self._cases[patient] if own == self._logs.get(patient) else self._decided(own)
            for patient, own in logs.items()
        }
        self.verdicts, self._logs = verdicts, logs

    def cases(self, state: str | None = None) -> list[Case]:
        cases = (case for own in self._cases.values() for case in own)
        return [case for case in cases if state in (None, case.state)]

    def of_patient(self, patient: str) -> Sequence[Case]:
        return self._cases.get(patient, ())

    def has_event(self, patient: str) -> bool:
        return any(case.state == "confirmed" for case in self.of_patient(patient))

    def case_of(self, finding: Finding) -> Case | None:
        """The decided case that a finding belongs to."""
        for case in self.of_patient(finding.patient):
            if any(self._covers(verdict, finding) for verdict in case.verdicts):
                return case
        return None

    def _covers(self, verdict: Verdict, finding: Finding) -> bool:
        """The same event is a new case only if a later import blames another drug in new words."""
        judged, names = verdict.finding, self.names
        is_copy = plain_text(judged.text) == plain_text(finding.text)
        if is_copy and _overlap(judged, finding):
            return True
        if names.event(judged.words).key != names.event(finding.words).key:
            return False
        if is_copy or finding.imported <= verdict.at or not finding.drugs:
            return True
        considered = {names.drug(drug).key for drug in (*judged.drugs, *verdict.drugs)}
        return names.drug(finding.drugs[0]).key in considered

    def _decided(self, verdicts: Sequence[Verdict]) -> list[Case]:
        """On the same words, the later verdict stands. A case needs only one that confirms it."""
        groups: list[list[Verdict]] = []
        for verdict in verdicts:
            found = verdict.finding
            group = next((g for g in groups if any(self._covers(v, found) for v in g)), None)
            if group is None:
                groups.append(group := [])
            group.append(verdict)
        cases = []
        for group in groups:
            latest = [
                verdict
                for place, verdict in enumerate(group, 1)
                if not any(_same_words(verdict.finding, later.finding) for later in group[place:])
            ]
            latest.sort(key=lambda verdict: not verdict.is_confirmed)
            alike = [v.finding for v in latest if v.is_confirmed == latest[0].is_confirmed]
            cases.append(Case(alike, alike[0].chance, latest))
        return cases

    def open_cases(self, findings: Iterable[tuple[Finding, float]]) -> list[Case]:
        """The cases without a verdict, likeliest first, from findings and their chances."""
        folded: dict[tuple[str, str], tuple[float, dict[str, Finding]]] = {}
        for finding, chance in sorted(findings, key=lambda pair: (-pair[1], pair[0].sentence)):
            if not finding.is_ruled_out and not self.case_of(finding):
                key = finding.patient, self.names.event(finding.words).key
                folded.setdefault(key, (chance, {}))[1].setdefault(
                    plain_text(finding.text), finding
                )
        return [Case(list(mentions.values()), chance) for chance, mentions in folded.values()]


def _overlap(first: Finding, second: Finding) -> bool:
    return first.start < second.end and second.start < first.end


def _same_words(first: Finding, second: Finding) -> bool:
    return first.sentence == second.sentence and _overlap(first, second)
