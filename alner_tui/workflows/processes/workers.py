"""Tasks done side by side, in processes that use one core each."""

import gc
import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import BrokenExecutor, Future, ProcessPoolExecutor, wait
from contextlib import contextmanager
from itertools import islice
from typing import Any

from alner_tui.errors import AlnerError, describe
from alner_tui.formats.plumbing.drafts import unwinding_on_signals

_THREAD_COUNTS = "OMP OPENBLAS MKL RAYON".split()
_MOST_DEATHS = 3  # With no task finished in between.
_TICK = 0.2  # Seconds.


def in_workers[Task, Result](
    count: int,
    work: Callable[[Task], Result],
    tasks: Iterable[Task],
    ahead: int,
    tick: Callable[[], object] = lambda: None,
) -> Generator[tuple[Task, Result]]:
    """Each task with its result, in order. At most `ahead` tasks are held at once.

    Each worker gets one copy of `work`, which may keep what it loads. If a worker is killed, new
    ones do the unfinished tasks again. `tick` is called now and then while this waits.
    """
    waiting, unfinished, deaths = iter(tasks), deque[Task](), 0
    while deaths < _MOST_DEATHS:
        try:
            with _pool(count, work) as pool:
                futures = deque[Future[Result | _Failure]]()
                while True:
                    unfinished += islice(waiting, ahead - len(unfinished))
                    futures += [pool.submit(_do, t) for t in islice(unfinished, len(futures), None)]
                    if not futures:
                        return
                    while not wait([futures[0]], _TICK).done:
                        tick()
                    if isinstance(result := futures.popleft().result(), _Failure):
                        raise AlnerError(*result.parts)
                    deaths = 0
                    yield unfinished.popleft(), result
        except BrokenExecutor:
            deaths += 1
    raise AlnerError(
        f"A worker was killed {_MOST_DEATHS} times running, perhaps for lack of memory.",
        "Run the same command with fewer --workers; it goes on from here.",
    )


@contextmanager
def _pool(count: int, work: Callable[[Any], Any]) -> Iterator[ProcessPoolExecutor]:
    """Libraries read their thread counts as they load, so a worker must inherit them."""
    usual = dict(os.environ)
    os.environ.update({f"{name}_NUM_THREADS": "1" for name in _THREAD_COUNTS})
    pool = ProcessPoolExecutor(count, multiprocessing.get_context("spawn"), _begin, (work,))
    try:
        with unwinding_on_signals():  # A batch queue ends a job with SIGTERM.
            yield pool
    finally:
        pool.kill_workers()  # They hold nothing that is not saved, and are slow to unload.
        for name in os.environ.keys() - usual.keys():
            del os.environ[name]
        os.environ.update(usual)


class _Failure:
    """An error on its way to the parent. Its own message and traceback may quote a note."""

    def __init__(self, error: Exception) -> None:
        if not isinstance(error, AlnerError):
            problem, _, remedy = describe(error).partition(". ")
            error = AlnerError(f"{problem}.", remedy)
        self.parts = error.problem, error.remedy, error.where


_work: Callable[[Any], Any]  # In a worker.


def _begin(work: Callable[[Any], Any]) -> None:
    global _work
    _work = work
    gc.set_threshold(50_000)  # As the command does.
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent answers Ctrl+C.
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _do(task: object) -> Any:
    try:
        return _work(task)
    except Exception as error:
        return _Failure(error)
