"""Who is labelling. Each labeller holds a seat: a file lock, which ends however its owner does."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress

from alner_tui.errors import AlnerError
from alner_tui.store import Project

_SEATS = 64


@contextmanager
def take_seat(project: Project) -> Iterator[int]:
    with ExitStack() as stack:
        for seat in range(_SEATS):
            with suppress(AlnerError):
                stack.enter_context(project.lock(f"seat-{seat}", wait=0))
                break
        else:
            raise AlnerError(f"{_SEATS} people are labelling here.", "Wait for one to finish.")
        if project.is_locked("deletion"):
            raise AlnerError("Notes are being taken out of the project.", "Try again in a moment.")
        yield seat


def has_labellers(project: Project, but: int | None = None) -> bool:
    return project.has_labellers(but)
