"""The two lines above every page: where you are, and what the engine is doing."""

from collections.abc import Sequence

from textual.content import Content

from alner_tui.analysis import phrases
from alner_tui.analysis.results import Result
from alner_tui.analysis.time_left import seconds_left
from alner_tui.tui.dashboard.board import Board
from alner_tui.tui.dashboard.look import bar, dotted, muted, state, styled


def tabs(names: Sequence[str], open_now: int, note: Content, width: int) -> Content:
    parts = [styled(" alner ", "bold $primary")]
    for place, name in enumerate(names):
        if place == open_now:
            tab = styled(f" {place + 1} {name} ", "bold $background on $primary")
        else:
            tab = muted(f" {place + 1} ") + f"{name} "
        parts.append(tab.stylize(f"@click=app.page({place})"))
    return _spread(Content.assemble(*parts), note + " ", width)


def status(board: Board, width: int) -> Content:
    result = board.current
    if board.is_starting:
        return styled(" ▶ starting the engine", "$primary") + muted(": loading notes and model")
    if board.engine_error and not board.active():
        return styled(" ✗ the engine failed", "$error") + muted(
            "  press 5 for the cause" * bool(result)
        )
    if result is None:
        return muted(" no runs yet")
    run = result.run
    name = "labelling" if result.is_labelling else f"seed {run.seed}"
    left = Content.assemble(" ", state(run), "  ", dotted(styled(run.strategy, "bold"), name), "  ")
    right = muted(_time_left(board, result) + " ")
    if run.status == "failed":
        return left + styled(run.error, "$error")
    planned = "" if result.is_labelling else f"/{run.planned_rounds}"
    if run.status == "running":
        left += dotted(f"round {run.round}{planned}", run.phase) + " "
        room = min(width - left.cell_length - right.cell_length - 7, 40)
        if room >= 4 and (run.progress or not result.is_labelling):
            left += bar(run.progress, room) + muted(f" {run.progress:.0%}")
    elif result.rounds:
        left += f"round {result.rounds[-1].number}{planned}"
    return _spread(left, right, width)


def _time_left(board: Board, shown: Result) -> str:
    if not (active := board.active()):
        return f"run {list(board.results).index(shown.run.id) + 1} of {len(board.results)}"
    seconds = seconds_left(board.experiment(board.results[active[0].id]))
    runs = phrases.counted(len(active), "run") if active[1:] or active[0] != shown.run else ""
    time = (
        "" if seconds is None else f"{'≤' if active[0].target else '~'}{phrases.duration(seconds)}"
    )
    return f"{', '.join(filter(None, (runs, time)))} left" if runs or time else ""


def _spread(left: Content, right: Content, width: int) -> Content:
    gap = width - left.cell_length - right.cell_length
    return left + " " * gap + right if gap > 0 else left
