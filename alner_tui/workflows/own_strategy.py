"""Names for users' own strategies. A name only tells runs apart: these runs are never reused."""

import inspect
import re
from collections.abc import Collection
from functools import partial
from itertools import count

from alner_tui.active.strategies import Strategy
from alner_tui.workflows.provenance import short_hash


def strategy_name(strategy: Strategy, taken: Collection[str] = ()) -> str:
    """The function's name and a hash of its source, so that an edit keeps the earlier run."""
    function = strategy.func if isinstance(strategy, partial) else strategy
    name = re.sub(r"\W", "", getattr(function, "__name__", type(function).__name__))
    try:
        source = inspect.getsource(function)
    except OSError, TypeError:  # It was typed at a prompt, or is no function.
        source = ""
    names = (f"{name}@{short_hash(source, number)[:6]}" for number in count())
    return next(name for name in names if name not in taken)
