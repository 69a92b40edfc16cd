"""How training and predicting tell a terminal where they are."""

from collections.abc import Callable

PhaseWatcher = Callable[[str, float], None]  # Told the phase, and the share of it that is done.


def unwatched(phase: str, share: float) -> None:
    """The watcher of work that nobody watches."""
