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


def near_copies(texts: Mapping[int, str], originals: Iterable[str]) -> set[int]:
    """The keys of the texts that an original equals, or holds most of. Numbers may differ."""
    by_whole, by_run = defaultdict(list), defaultdict(list)
    pairs: dict[int, set[tuple[str, str]]] = {}
    for key, text in texts.items():
        by_whole[bare_text(text)].append(key)
        if len(words := _words(text)) >= _SHORTEST:
            by_whole[" ".join(words)].append(key)
            pairs[key] = set(pairwise(words))
            for run in {*zip(words[::3], words[1::3], words[2::3], strict=False), (*words[-3:],)}:
                by_run[run].append(key)
    by_run = defaultdict(list, {run: keys for run, keys in by_run.items() if len(keys) <= _COMMON})
    found: set[int] = set()
    for text in originals if texts else ():
        words = _words(text)
        found.update(by_whole.pop(bare_text(text), ()))
        if len(words) >= _SHORTEST:
            found.update(by_whole.pop(" ".join(words), ()))
        runs = by_run.keys() & zip(words, words[1:], words[2:], strict=False)
        if alike := {key for run in runs for key in by_run[run]} - found:
            own = set(pairwise(words))
            found.update(k for k in alike if len(pairs[k] & own) >= _SHARED * len(pairs[k]))
    return found
