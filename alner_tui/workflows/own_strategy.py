"""A name for a user's own strategy that changes when the strategy does.

Runs are reused by name, and in a notebook a function is edited under the same name all the time.
"""

import re
import secrets
import sys
from contextlib import suppress
from functools import partial
from pathlib import Path
from types import CodeType, FunctionType, ModuleType

import numpy as np

from alner_tui.active.strategies import Strategy
from alner_tui.workflows.provenance import short_hash

_PLAIN = (bool, int, float, complex, str, bytes, Path, np.generic, type(None), type(...))


def strategy_name(strategy: Strategy) -> str:
    function = strategy.func if isinstance(strategy, partial) else strategy
    name = re.sub(r"\W", "", getattr(function, "__name__", type(function).__name__))
    return f"{name}@{short_hash(_Essence(function.__module__).of(strategy))[:6]}"


class _Essence:
    """A function's code and the values that it uses, followed through its own module.

    A value that cannot be looked into gives a new name each time, so no old run stands in for it.
    """

    def __init__(self, home: str) -> None:
        self.home, self.seen = home, dict[int, object]()

    def of(self, value: object) -> object:
        if isinstance(value, _PLAIN):
            return repr(value)
        if id(value) in self.seen:
            return list(self.seen).index(id(value))
        if isinstance(value, FunctionType | list | dict):  # Those that can hold themselves.
            self.seen[id(value)] = value
        match value:
            case list() | tuple():
                return [self.of(item) for item in value]
            case set() | frozenset():
                return sorted(repr(self.of(item)) for item in value)
            case dict():
                return self.of(tuple(value.items()))
            case np.ndarray() if not value.dtype.hasobject:
                return self.of((value.shape, value.dtype.str, value.tobytes()))
            case re.Pattern():
                return self.of((value.pattern, value.flags))
            case partial():
                return self.of((value.func, value.args, value.keywords))
            case CodeType():
                return self.of((value.co_code, value.co_names, value.co_consts))
            case FunctionType() if value.__module__ == self.home or value.__closure__:
                used = {n: value.__globals__.get(n) for n in _names_in(value.__code__)}
                cells = [cell.cell_contents for cell in value.__closure__ or ()]
                defaults = value.__defaults__, value.__kwdefaults__
                return self.of((value.__code__, defaults, cells, used))
        return self._imported(value) or secrets.token_hex()

    def _imported(self, value: object) -> object:
        """A module, or what one defines, goes by its name and its file's date."""
        with suppress(AttributeError, KeyError, OSError):
            name = value.__name__  # type: ignore[attr-defined]
            module = value if isinstance(value, ModuleType) else sys.modules[value.__module__]
            if module.__name__ != self.home and value in (module, vars(module).get(name)):
                file = getattr(module, "__file__", None)
                return module.__name__, name, file and Path(file).stat().st_mtime_ns
        return None


def _names_in(code: CodeType) -> list[str]:
    inner = (constant for constant in code.co_consts if isinstance(constant, CodeType))
    return [*code.co_names, *(name for each in inner for name in _names_in(each))]
