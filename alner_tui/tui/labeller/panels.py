"""The lines around the sentence. A key or a type that they show can be clicked."""

from collections.abc import Iterable, Mapping, Sequence

from textual.content import Content
from textual.widgets import Static

from alner_tui.config.budget import Budget, Unit
from alner_tui.evaluation.cost import Cost
from alner_tui.labelling.feed import EngineFeed
from alner_tui.labelling.task import Task
from alner_tui.text import Span
from alner_tui.text.tokens import Offsets
from alner_tui.tui.keymap import Keymap, clickable, key_line
from alner_tui.tui.labeller.drawing import attribute_tags
from alner_tui.tui.labeller.keys import TYPE_ACTIONS
from alner_tui.tui.labeller.session import Session
from alner_tui.tui.marks import Mark, marked, type_style
from alner_tui.tui.safe import plain, visible

_BAR = 12
_PHASES = {"training": "learning", "selecting": "choosing", "testing": "checking"}
_UNITS = {
    Unit.SENTENCES: " sentences",
    Unit.TOKENS: " tokens",
    Unit.MINUTES: " minutes",
    Unit.PERCENT: "% of the pool",
}


class Panel(Static):
    """It is laid out again only if its height may change, and hidden while it has no content."""

    def __init__(self, id: str) -> None:
        super().__init__(Content(), id=id)
        self.auto_links = False
        self._shown = Content()

    def show(self, content: Content) -> None:
        if not content.is_same(self._shown):
            is_elastic = self.styles.height is None or self.styles.height.is_auto
            self.update(content, layout=is_elastic and len(content) != len(self._shown))
            self._shown = content
            self.set_class(bool(content), "filled")


def budget_line(annotator: str, spent: Cost, budget: Budget, pool_size: int) -> Content:
    done = {
        Unit.SENTENCES: spent.sentences,
        Unit.TOKENS: spent.tokens,
        Unit.MINUTES: int(spent.minutes),
        Unit.PERCENT: round(100 * spent.sentences / max(pool_size, 1), 1),
    }[budget.unit]
    filled = min(int(_BAR * done / budget.amount), _BAR)
    return Content.assemble(
        (visible(annotator), "bold"),
        "  ",
        ("━" * filled, "$success"),
        ("┄" * (_BAR - filled), "dim"),
        f" {done:,} of {budget.amount:,.10g}{_UNITS[budget.unit]}",
        (" ✓" if done >= budget.amount else "", "bold $success"),
    )


def engine_line(engine: EngineFeed, has_stopped: bool) -> Content:
    if has_stopped:
        return Content.styled("model stopped", "bold $warning")
    latest, doing = engine.latest, _PHASES.get(engine.phase)
    name = "starter model" if engine.has_starter else "no model yet" if latest else "getting ready"
    name = f"model {latest.number}" if latest and latest.cost.spans else name
    if doing:
        return Content(f"{name} · {doing} {engine.progress:.0%}")
    return Content(f"{name} · starting" if latest and engine.phase == "starting" else name)


def why_line(session: Session, task: Task) -> Content:
    lead = "Why this one"
    if session.detour:
        lead = f"{session.list_name or 'Earlier'} {session.place + 1} of {len(session.detour)}"
    return Content.assemble((f"{visible(lead)}: ", "dim"), plain(task.reason))


def place_line(session: Session, task: Task) -> Content:
    place = " · ".join(filter(None, (task.sentence.section, task.sentence.document)))
    place += f" · ⚑ {flag.note or 'flagged'}" if (flag := session.flag) else ""
    return Content.assemble(("── ", "dim"), (visible(place), "bold"), (" " + "─" * 400, "dim"))


def type_lines(
    types: Sequence[str], counts: Mapping[str, int], keymap: Keymap, width: int
) -> Content:
    """Each type with its key and its count of spans."""
    lines = [Content()]
    for label, action in zip(types, TYPE_ACTIONS, strict=False):
        chip = Content.assemble(
            (f" {keymap[action]} ", f"bold {type_style(label, types)}"),
            f" {visible(label)} ",
            (f"{counts.get(label, 0):,}  ", "dim"),
        )
        if lines[-1] and lines[-1].cell_length + chip.cell_length > width + 2:
            lines.append(Content())
        lines[-1] += clickable(chip, keymap.key(action))
    if (more := len(types) - len(TYPE_ACTIONS)) > 0:
        lines.append(key_line([(keymap["choose_type"], f"for {more} more types")]))
    return Content("\n").join(lines)


def versions(task: Task, types: Sequence[str]) -> list[Content]:
    return [
        Content.assemble((visible(name), "bold"), "\n", tagged(task.sentence.text, spans, types))
        for name, spans in task.versions.items()
    ]


def tagged(
    text: str,
    spans: Iterable[Span],
    types: Sequence[str],
    guesses: Iterable[Span] = (),
    found: Iterable[Offsets] = (),
) -> Content:
    """A sentence in one paragraph, with each span's type after it. `found` is underlined."""
    unsure, marks = set(guesses), []
    for span in spans:
        style = "italic" if span in unsure else type_style(span.label, types)
        tag = f"[{span.label}{'?' * (span in unsure)}{attribute_tags(span)}]"
        marks += [Mark(start, end, style, tag, "dim") for start, end in span.pieces]
    marks += [Mark(start, end, "bold underline") for start, end in found]
    return marked(text, (mark for mark in marks if mark.start < len(text) and mark.end > 0))


def excerpt(
    text: str,
    spans: Iterable[Span],
    types: Sequence[str],
    found: Sequence[Offsets],
    before: int,
    length: int,
) -> Content:
    """As `tagged`, of as much of a long sentence as lies around the first place that was found."""
    first = max(min(min(found, default=(0, 0))[0] - before, len(text) - length), 0)
    first = text.rfind(" ", max(first - 15, 0), first) + 1 or first
    places = [(start - first, end - first) for start, end in found]
    shifted = (span.shifted(-first) for span in spans)
    part = tagged(text[first : first + length], shifted, types, found=places)
    return Content.assemble("…" * bool(first), part, "…" * (first + length < len(text)))
