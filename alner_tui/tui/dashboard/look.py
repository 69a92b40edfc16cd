"""The two themes, and the small drawings that the pages share. None speaks by colour alone."""

from collections.abc import Sequence

from textual.content import Content
from textual.theme import Theme

from alner_tui.analysis import phrases
from alner_tui.analysis.answers import NOISE
from alner_tui.analysis.results import BASELINE
from alner_tui.store.runs import Run
from alner_tui.tui.safe import plain


def _theme(name: str, colours: str, own: str, series: str) -> Theme:
    roles = "primary accent success warning error foreground background surface panel".split()
    values = dict(zip(roles, colours.split(), strict=True))
    variables = dict(zip(("muted", "faint", "cursor"), own.split(), strict=True))
    variables |= {f"series-{n}": colour for n, colour in enumerate(series.split())}
    variables |= {
        "footer-background": values["surface"],
        "footer-key-foreground": values["primary"],
        "scrollbar": variables["faint"],
        "scrollbar-background": values["background"],
        "block-cursor-background": variables["cursor"],
        "block-cursor-foreground": values["foreground"],
    }
    return Theme(name, **values, dark=name.endswith("dark"), variables=variables)  # type: ignore[arg-type]


DARK = _theme(
    "alner-dark",
    "#5cc2f2 #f5b759 #6fd79a #f5b759 #f4788a #dde3ec #11151c #1a202b #232b39",
    "#8d99ad #38435a #27405a",
    "#5cc2f2 #f5b759 #6fd79a #f48fc0 #b69cf7 #dcd56a",
)
LIGHT = _theme(
    "alner-light",
    "#0a6fb8 #a85b00 #157a48 #a85b00 #c5303e #1c2330 #fcfcfd #edf0f5 #e1e6ee",
    "#5d6879 #c3cbd9 #cfe4f7",
    "#0a6fb8 #bd6700 #157a48 #bf2f76 #6c47cf #7c7208",
)

TONES = {"good": "$success", "warn": "$warning", "plain": "$foreground"}
RARE = "◆"
_MARKERS = "●■▲▼★✚✖"
_LEVELS = "▁▂▃▄▅▆"  # Short of a full cell, so that the rows of a table stay apart.
_STATES = {
    "running": ("▶", "$primary"),
    "queued": ("○", "$muted"),
    "finished": ("✓", "$success"),
    "stopped": ("■", "$warning"),
    "failed": ("✗", "$error"),
}


def styled(text: str, style: str) -> Content:
    return plain(text).stylize(style)


def muted(text: str) -> Content:
    return styled(text, "$muted")


def dotted(*parts: str | Content) -> Content:
    """Those that are not empty, with dots between."""
    return muted(" · ").join(plain(p) if isinstance(p, str) else p for p in parts if p)


def state(run: Run) -> Content:
    sign, colour = _STATES[run.status]
    is_stopping = run.stop_asked and run.status in ("running", "queued")
    return styled(f"{sign} {'stopping' if is_stopping else run.status}", colour)


def series_look(strategy: str, strategies: Sequence[str]) -> tuple[str, str]:
    """Its marker and its colour."""
    if strategy == BASELINE:
        return "○", "$muted"
    place = [name for name in dict.fromkeys(strategies) if name != BASELINE].index(strategy)
    return _MARKERS[place % len(_MARKERS)], f"$series-{place % 6}"


def type_name(label: str, rare: Sequence[str]) -> Content:
    """The sign comes first, where a long name cannot push it out of its column."""
    return (styled(f"{RARE} ", "$accent") if label in rare else plain("  ")) + plain(label)


def bar(share: float, width: int, colour: str = "$primary") -> Content:
    halves = round(min(max(share, 0), 1) * 2 * width)
    filled = "━" * (halves // 2) + "╸" * (halves % 2)
    return styled(filled, colour) + styled("─" * (width - len(filled)), "$faint")


def sparkline(scores: Sequence[float], width: int, colour: str = "$primary") -> Content:
    """A range of less than 0.2 is not stretched, so that noise looks level."""
    if len(scores) > width:
        scores = [scores[round(n * (len(scores) - 1) / (width - 1))] for n in range(width)]
    low = min(scores, default=0)
    height = max(max(scores, default=0) - low, 0.2)
    return styled("".join(_LEVELS[round((score - low) / height * 5)] for score in scores), colour)


def movement(change: float | None) -> Content:
    if change is None:
        return muted(phrases.NOTHING)
    if abs(change) < NOISE / 2:
        return muted("=")
    sign, colour = ("▲", "$success") if change > 0 else ("▼", "$error")
    return styled(f"{sign}{abs(change):.2f}", colour)
