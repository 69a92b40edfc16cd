"""What an audit says of the patients who were missed, in figures and in plain words."""

from dataclasses import dataclass
from math import floor

from alner_tui.analysis.cases.casebook import Casebook
from alner_tui.analysis.phrases import counted
from alner_tui.evaluation.audit import Stratum, estimate_total, interval_of_total
from alner_tui.store.cases.audits import Audit, Drawn

FEWEST = 20  # Patients. A smaller sample would only say that almost anything is possible.
_ENOUGH_FOUND = 0.9
_WORTHWHILE = 0.05  # The share of the likeliest patients with an event that makes reading pay.


@dataclass(frozen=True)
class Missed:
    """An audit's figures. They speak only for the notes that there were when it was drawn."""

    strata: list[Stratum]
    notes_read: int
    known: int  # Patients with a confirmed case in those notes.
    found_since: int  # Those of them who had none when the sample was drawn.
    later_notes: int

    @property
    def population(self) -> int:
        return sum(stratum.size for stratum in self.strata)

    @property
    def read(self) -> int:
        return sum(stratum.read for stratum in self.strata)

    @property
    def found(self) -> int:
        return sum(stratum.found for stratum in self.strata)

    def still_missed(self) -> tuple[int, int, int] | None:
        """The estimate and its 95% limits. None while the sample is too small."""
        if self.read < min(FEWEST, self.population) or not all(s.read for s in self.strata):
            return None
        low, high = (limit - self.found_since for limit in interval_of_total(self.strata))
        # Patients found since lower the limits, but not below what a clean sample could show.
        high = max(high, interval_of_total([s._replace(found=0) for s in self.strata])[1])
        low = max(low, 0)
        return min(max(round(estimate_total(self.strata)) - self.found_since, low), high), low, high

    def statement(self) -> list[str]:
        """Sentences for someone who knows no statistics."""
        others = counted(self.population, "patient")
        said = [
            f"An audit read the notes of {self.read:,} of the {others} who had no confirmed case, "
            f"drawn at random, and found an event in {self.found or 'none'}."
        ]
        if (figures := self.still_missed()) is None:
            said.append(f"That is too few to say how many were missed: read at least {FEWEST}.")
        elif self.read == self.population:
            said.append("That is all of them, so no patient is left unread.")
        else:
            said += self._limits(*figures)
        if self.later_notes:
            later = counted(self.later_notes, "note")
            said.append(f"It says nothing of the {later} imported since, which a new audit covers.")
        return said

    def _limits(self, estimate: int, low: int, high: int) -> list[str]:
        if estimate:
            said = [
                f"About {counted(estimate, 'patient')} with an event may still be missing from the "
                f"list: between {low:,} and {high:,}, with 95% confidence."
            ]
        else:
            said = [f"Up to {counted(high, 'patient')} may still be missing, with 95% confidence."]
        least = self.known / max(self.known + high, 1)
        if self.known:
            most = self.known / (self.known + low)
            shares = f"{floor(100 * least)}% and {floor(100 * most)}%"
            said.append(f"So the list holds between {shares} of the patients with an event.")
        return [*said, self._advice(least)]

    def _advice(self, least: float) -> str:
        first = self.strata[0]
        # Patients found outside the sample came from the head of the queue, which is this stratum.
        left = first.found / first.read * (first.size - first.read) - self.found_since + self.found
        if least >= _ENOUGH_FOUND:
            return "More review is hardly worth it."
        if left >= max(_WORTHWHILE * first.size, 1):
            return (
                f"More review is worth it: about {left:,.0f} of the {first.size:,} likeliest "
                "patients have an event."
            )
        return (
            "The sample shows few events among the likeliest patients, so more review would find "
            "them slowly. A longer audit would narrow the range."
        )


def is_settled(drawn: Drawn, audit: Audit, book: Casebook) -> bool:
    return all(drawn.notes.values()) or _first_confirmed(drawn.patient, audit, book) is not None


def _first_confirmed(patient: str, audit: Audit, book: Casebook) -> float | None:
    """When an event in the audited notes was first confirmed."""
    verdicts = (verdict for case in book.of_patient(patient) for verdict in case.verdicts)
    times = (v.at for v in verdicts if v.is_confirmed and v.finding.imported <= audit.at)
    return min(times, default=None)


def count_missed(audit: Audit, book: Casebook, later_notes: int = 0) -> Missed:
    """The sample is the part of the list that was read in order, with no patient left out."""
    stop = 0
    for place, drawn in enumerate(audit.sample, 1):
        if not is_settled(drawn, audit, book):
            break
        # Patients whom the review found count only once the audit has come to their turn.
        if any(drawn.notes.values()) or place == len(audit.sample):
            stop = place
    patients = {case.patient for case in book.cases("confirmed")}
    times = {p: at for p in patients if (at := _first_confirmed(p, audit, book)) is not None}
    strata = []
    for number in sorted({drawn.stratum for drawn in audit.sample}):
        size = round(sum(1 / drawn.chance for drawn in audit.sample if drawn.stratum == number))
        read = [drawn.patient for drawn in audit.sample[:stop] if drawn.stratum == number]
        strata.append(Stratum(size, len(read), sum(patient in times for patient in read)))
    since = sum(at > audit.at and patient not in audit.cleared for patient, at in times.items())
    notes = sum(sum(drawn.notes.values()) for drawn in audit.sample[:stop])
    return Missed(strata, notes, len(times), since, later_notes)
