"""The lines around the note, and the marks on it."""

from textual.content import Content

from alner_tui.analysis.cases.summary import headline
from alner_tui.analysis.phrases import counted
from alner_tui.store.cases.findings import Finding
from alner_tui.text.context import describe_cues
from alner_tui.tui.cases.keys import DRUG_ACTIONS
from alner_tui.tui.keymap import Keymap, clickable
from alner_tui.tui.marks import Mark
from alner_tui.tui.safe import visible
from alner_tui.workflows.cases.auditing import missed_patients
from alner_tui.workflows.cases.queue import Status
from alner_tui.workflows.cases.review import Review
from alner_tui.workflows.cases.visit import Visit, occurrences

# Each differs by more than colour.
_EVENT, _BLAMED = "bold reverse #ffb703 on black", "bold underline #8ecae6"
_SENTENCE, _SUSPECT = "bold #ffffff", "underline"
_DECIDED = {"confirmed": "italic underline #a7e08b", "rejected": "strike #8793a3"}
_LAST = 20  # Verdicts, by which a reviewer can judge whether the queue still pays.


def tally_line(review: Review) -> Content:
    book = review.subject.book
    latest = book.verdicts[-_LAST:]
    confirmed = sum(verdict.is_confirmed for verdict in latest)
    recent = f" · {confirmed} yes in the last {len(latest)}" if latest else ""
    label = visible(review.subject.label)
    return Content.assemble((label, "bold"), f"  {headline(book)}", (recent, "dim"))


def engine_line(status: Status, has_stopped: bool) -> Content:
    if has_stopped:
        return Content.styled("search stopped", "bold $warning")
    if status.phase == "starting":
        return Content("starting")
    work = f"{status.phase} {status.share:.0%}"
    return Content(work if status.phase else f"{status.likely_cases:,} more worth a look")


def event_line(review: Review, visit: Visit) -> Content:
    if not (case := visit.case) or not (finding := visit.finding):
        missed = missed_patients(review.subject, review.audit)
        done = (
            f"{counted(missed.read, 'patient')} read, {missed.found} with an event"
            if missed
            else ""
        )
        return Content.assemble((" Audit ", "bold reverse"), f"  {done}")
    if visit.interrupted:
        standing = "new event"
    elif case.verdicts:
        standing = f"{case.state} by {case.verdicts[0].reviewer}"
    else:
        standing = (
            f"{min(case.chance, 0.99):.0%} likely" if case.chance >= 0.01 else "under 1% likely"
        )
    cues = {name: cue for name, cue in finding.cues.items() if name != "historical"}
    past = describe_cues({"past": finding.cues.get("historical", "")}) if visit.is_past else ""
    mentions = f"mention {visit.mention + 1} of {len(case.findings)}" * (len(case.findings) > 1)
    context = " · ".join(filter(None, (past, describe_cues(cues))))
    return Content.assemble(
        (
            f" {visible(review.subject.names.event(finding.words).shown)} ",
            "bold reverse #ffb703 on black",
        ),
        f"  {visible(standing)}",
        (f" · {visible(context)}" * bool(context), "bold $warning"),
        (f" · {mentions}" * bool(mentions), "dim"),
    )


def drugs_line(review: Review, visit: Visit, keymap: Keymap) -> Content:
    if not visit.case:
        said = "Read the whole note. If it holds an event, press {add} and type its words, or drag "
        return Content((said + "over them. If not, or no more, press {reject}.").format_map(keymap))
    chips = []
    for name, drug in zip(DRUG_ACTIONS, visit.offered, strict=False):
        concept = review.subject.names.drug(drug).shown
        shown = drug if concept.casefold() == drug.casefold() else f"{drug} ({concept})"
        style, tick = (_BLAMED.replace("underline ", ""), "✓") if drug in visit.blamed else ("", "")
        chip = Content.assemble(
            (keymap[name], "bold $accent"), "\xa0", (visible(shown) + tick, style)
        )
        chips.append(clickable(chip, keymap.key(name)))
    lead = "Drug  " if visit.blamed else "No drug is blamed  "
    return Content.styled(lead, "dim") + Content("   ").join(chips)


def known_events(review: Review, visit: Visit) -> Content:
    """The same harm under another name would be counted twice."""
    book = review.subject.book
    others = (case for case in book.of_patient(visit.note.patient) if case != visit.case)
    names = [book.names.event(c.evidence.words).shown for c in others if c.state == "confirmed"]
    said = f"Already confirmed for this patient: {', '.join(names)}"
    return Content.styled(visible(said), "#a7e08b") if names else Content()


def place_line(visit: Visit) -> Content:
    note, finding = visit.note, visit.finding
    sentence = visit.sentence(finding.sentence) if finding else None
    parts = [f"patient {note.patient}" * (note.patient != note.name), f"note {note.name}"]
    parts += [sentence.section if sentence else ""]
    parts += (str(value)[:24] for value in note.meta.values() if value not in (None, ""))
    place = visible(" · ".join(filter(None, parts)))
    return Content.assemble(("── ", "dim"), place, (" " + "─" * 400, "dim"))


def marks_on(review: Review, visit: Visit) -> tuple[list[Mark], int | None]:
    """The marks, and where the event is. An audit's notes have none from the model."""

    def placed(finding: Finding, style: str) -> list[Mark]:
        sentence = visit.sentence(finding.sentence)
        at = sentence.start if sentence else 0
        return [Mark(at + finding.start, at + finding.end, style)] * bool(sentence)

    marks, event = [], placed(visit.finding, _EVENT) if visit.finding else []
    if visit.finding and (sentence := visit.sentence(visit.finding.sentence)):
        marks.append(Mark(sentence.start, sentence.end, _SENTENCE))
    for drug in visit.offered:
        style = _BLAMED if drug in visit.blamed else _SUSPECT
        marks += (Mark(*place, style) for place in occurrences(visit.note, drug))
    for case in review.subject.book.of_patient(visit.note.patient):
        marks += (mark for f in case.findings for mark in placed(f, _DECIDED[case.state]))
    return [*marks, *event], event[0].start if event else None
