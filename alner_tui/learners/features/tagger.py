"""Parts of speech from TextBlob's pattern tagger, which bundles its lexicon."""

from collections.abc import Callable
from functools import cache
from importlib.metadata import distribution
from runpy import run_path


@cache
def _find_tags() -> Callable[[list[str]], list[list[str]]]:
    """Importing the package would bring NLTK, which takes seconds; this file needs none of it."""
    package = distribution("textblob").locate_file
    pattern = run_path(str(package("textblob/_text.py")))
    lexicon = pattern["Lexicon"](path=str(package("textblob/en/en-lexicon.txt")))
    return pattern["Parser"](lexicon=lexicon, language="en").find_tags  # type: ignore[no-any-return]


def part_of_speech(word: str) -> str:
    """The tagger goes by its lexicon and by suffixes, so a word has one tag."""
    return _find_tags()([word])[0][1]
