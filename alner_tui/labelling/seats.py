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
        yield seat


def has_labellers(project: Project, but: int | None = None) -> bool:
    jobs = {path.stem.lstrip(".") for path in project.root.glob(".seat-*.lock")}
    return any(map(project.is_locked, sorted(jobs - {f"seat-{but}"})))
