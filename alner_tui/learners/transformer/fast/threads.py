"""Scoring batches side by side. That is quicker than sharing out each small step of one batch."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any

import torch

Map = Callable[..., Iterator[Any]]

_FEWEST_SENTENCES = 128  # Fewer make too few batches to share out.


@contextmanager
def batch_map(device: torch.device, sentence_count: int) -> Iterator[Map]:
    """A `map` over as many threads as torch has, or the plain one where threads gain nothing."""
    if device.type != "cpu" or sentence_count < _FEWEST_SENTENCES:
        yield map
        return
    count = torch.get_num_threads()
    threads = ThreadPoolExecutor(count, initializer=torch.set_num_threads, initargs=(1,))
    try:
        yield threads.map
    finally:
        threads.shutdown(cancel_futures=True)
        torch.set_num_threads(count)
