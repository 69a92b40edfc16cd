"""Scoring batches side by side. That is quicker than sharing out each small step of one batch."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import torch


@contextmanager
def torch_threads_apart() -> Iterator[ThreadPoolExecutor]:
    """As many threads as torch has, each computing alone. An error cancels what is waiting."""
    count = torch.get_num_threads()
    threads = ThreadPoolExecutor(count, initializer=torch.set_num_threads, initargs=(1,))
    try:
        yield threads
    finally:
        threads.shutdown(cancel_futures=True)
        torch.set_num_threads(count)
