"""Finding the sentences that were copied, perhaps with small changes, from others."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from itertools import pairwise

from alner_tui.text.view import readable

_WORD = re.compile(r"[^\W\d_]+")
_SHORTEST = 8  # Words. Shorter sentences are alike by chance, so only exact copies count.
_SHARED = 0.7  # Of a sentence's pairs of neighbouring words.
_COMMON = 50  # A run of three words that more sentences share tells nothing.


def bare_text(text: str) -> str:
    """What exact copies share."""
    return "".join(readable(text).casefold().split())


def _words(text: str) -> list[str]:
    return _WORD.findall(readable(text).casefold())


class _CopyIndex:
    """Texts, indexed so that those which another text equals or holds most of are quickly found."""

    def __init__(self, texts: Mapping[int, str]) -> None:
        self._by_whole, by_run = defaultdict[str, list[int]](list), defaultdict(list)
        self._pairs: dict[int, set[tuple[str, str]]] = {}
        for key, text in texts.items():
            self._by_whole[bare_text(text)].append(key)
            if len(words := _words(text)) >= _SHORTEST:
                self._by_whole[" ".join(words)].append(key)
                self._pairs[key] = set(pairwise(words))
                runs = zip(words[::3], words[1::3], words[2::3], strict=False)
                for run in {*runs, (*words[-3:],)}:
                    by_run[run].append(key)
        self._by_run = {run: keys for run, keys in by_run.items() if len(keys) <= _COMMON}

    def take_copies_of(self, text: str) -> set[int]:
        """Numbers may differ. A key that one call gives may be left out by later calls."""
        words, pairs = _words(text), self._pairs
        found = set(self._by_whole.pop(bare_text(text), ()))
        if len(words) >= _SHORTEST:
            found.update(self._by_whole.pop(" ".join(words), ()))
        runs = self._by_run.keys() & zip(words, words[1:], words[2:], strict=False)
        if alike := {key for run in runs for key in self._by_run[run] if key in pairs}:
            own = set(pairwise(words))
            found.update(k for k in alike if len(pairs[k] & own) >= _SHARED * len(pairs[k]))
        for key in found:
            pairs.pop(key, None)
        return found


def near_copies(texts: Mapping[int, str], originals: Iterable[str]) -> set[int]:
    """The keys of the texts that an original equals, or holds most of."""
    index = _CopyIndex(texts)
    return {key for text in originals for key in index.take_copies_of(text)} if texts else set()


def families(texts: Mapping[int, str]) -> dict[int, int]:
    """For each key, that of the first text of which it is a near-copy; that may be its own."""
    index, first = _CopyIndex(texts), dict[int, int]()
    for key, text in texts.items():
        for copy in (key, *index.take_copies_of(text)):
            first.setdefault(copy, first.get(key, key))
    return first
