"""A note's layout: which line breaks only wrap a line, and which runs of spaces were breaks."""

import re
from collections.abc import Iterator
from itertools import accumulate, pairwise

from alner_tui.text.headings import standard_kind
from alner_tui.text.sections import ITEM, field_in, is_heading
from alner_tui.text.tokens import Offsets

LINE = re.compile(r"[^\r\n]*(?:\r\n|\r|\n|$)")

_NARROWEST_WRAP = 50  # No editor wraps narrower; a shorter line was ended on purpose.
_WIDEST_TABLE = 250  # In a shorter line among others, spaces align columns.
_UNFINISHED = re.compile(r" (?:an?|(?i:and|or|the|of|to|with|for|by|from|in|than))$")
_DIGIT = re.compile(r"\d")
_GAP = re.compile(r"(?<=\S)  ++(?=\S)")
_COLON = re.compile(r":(?!\S)")
_NAME = re.compile(r"(?:[^\W\d_]|[ /&-])+")
_ITEM_BEFORE = re.compile(r"(?:^|\s)(?:\d\d?[.)]|[-*•#]+)\s+$")
_FIVE_CAPITALS = re.compile(r"[A-Z][A-Z]{4}")
_CAPITALS = re.compile(r"(?<!\S)[A-Z]{4,}+(?: [A-Z&/]++(?!\S)){0,5}(?= )")
_CAPITAL_WORD = re.compile(r"[^a-z\W\d_](?<=\s.)")


def with_breaks(text: str) -> str:
    """A text of the same length, with the line breaks that a database turned into gaps."""
    if "\t" in text and "\n" not in text.strip() and _count_headings(text.split("\t")) > 1:
        return text.replace("\t", "\n")
    if "  " not in text:
        return text if "\n" in text.strip() else _around_capitals(text)
    lines = LINE.findall(text)
    is_flat = sum(not line.isspace() for line in lines if line) == 1
    return "".join(_unfolded(x) if is_flat or len(x) > _WIDEST_TABLE else x for x in lines)


def _count_headings(parts: list[str]) -> int:
    return sum(len(part) < 50 and bool(standard_kind(part)) for part in parts)


def _unfolded(line: str) -> str:
    """Typists also leave two spaces, after a full stop or by a slip. Those alone prove nothing."""
    gaps = list(_GAP.finditer(line))
    inner = [gap for gap in gaps if line[gap.start() - 1] not in ".!?"]
    signs = _count_headings(_GAP.split(line)) + sum(
        len(gap[0]) > 3
        or line[gap.start() - 1] == ":"
        or bool(ITEM.match(line, gap.end()) or field_in(line[gap.end() : gap.end() + 60]))
        for gap in gaps
    )
    if signs < 2 and not (len(inner) > 1 and _is_list(line.strip().split("  "))):
        return line
    sizes = {len(gap[0]) for gap in inner or gaps}
    one = min(sizes) if 2 * min(sizes) in {len(gap[0]) for gap in gaps} else 2

    def breaks(gap: re.Match[str]) -> str:
        return ("\n" * min(len(gap[0]) // one, 2)).rjust(len(gap[0]))

    return _GAP.sub(breaks, line)


def _is_list(parts: list[str]) -> bool:
    are_short = all(3 < len(part) < 80 for part in parts)
    return are_short and (len(parts) > 3 or all(map(_DIGIT.search, parts)))


def _around_capitals(line: str) -> str:
    """Where each break became one space, usual headings in capitals still stand out."""

    def parted(match: re.Match[str]) -> Iterator[int]:
        words = match[0].split(" ")
        names = (" ".join(words[:count]) for count in range(len(words), 0, -1))
        if name := next(filter(standard_kind, names), None):
            yield from (match.start() - 1, match.start() + len(name))

    if not _FIVE_CAPITALS.search(line) or line.isupper():
        return line
    spaces = sorted({at for match in _CAPITALS.finditer(line) for at in parted(match)} - {-1})
    edges = pairwise([-1, *spaces, len(line)])
    return "\n".join(line[after + 1 : before] for after, before in edges) if spaces[2:] else line


def blocks(text: str) -> Iterator[Offsets]:
    """Runs of lines that only hard wrapping parts."""
    lines = [*text.splitlines(keepends=True), ""]  # Masking left only CR and LF to end one.
    bare = list(map(str.rstrip, lines))
    # Near the longest line, but not at it: one wide table row must not hide the wrap.
    width = max(sorted(map(len, bare))[-1 - len(lines) // 10], _NARROWEST_WRAP)
    start = 0
    for (line, following), end in zip(pairwise(bare), accumulate(map(len, lines)), strict=False):
        if not line:
            start = end
        elif not following or not _wraps(line, following, width):
            yield start, end
            start = end


def _wraps(line: str, following: str, width: int) -> bool:
    if line.endswith(":"):
        return False
    words = following.split(maxsplit=1)
    is_full = width <= 100 and len(line) + len(words[0]) >= 0.85 * width
    is_unfinished = _UNFINISHED.search(line[-8:])
    if is_full and is_unfinished:
        return True  # Even before what looks like an item or a heading: `aged 18 to / 64. Then`.
    if ITEM.match(following) or (is_heading(following) and not _is_in_item(line, following)):
        return False
    if is_full or is_unfinished or line.endswith(","):
        return True
    runs_on = words[0].islower() and words[0][0].isalpha() and width <= 100
    # A list of lower-case drug lines looks the same, but has doses in it, or few words.
    is_listed = _DIGIT.search(line) or (line.count(" ") < 2 and following.strip().count(" ") < 2)
    return runs_on and not (is_listed or line.isupper() or is_heading(line))


def _is_in_item(line: str, following: str) -> bool:
    """A wrapped item can go on with a field of its own, such as `Refills: 0`."""
    field = field_in(following)
    return bool(field and ITEM.match(line) and not standard_kind(field.name))


def at_headings(text: str, start: int, end: int) -> Iterator[Offsets]:
    """Cut before a usual heading in mid-line, as where each line break became one space."""
    after = start
    for colon in _COLON.finditer(text, start, end):
        for word in _CAPITAL_WORD.finditer(text, max(after, colon.start() - 48), colon.start()):
            name = text[word.start() : colon.start()]
            if len(name) > 2 and _NAME.fullmatch(name) and standard_kind(name):
                if _follows_content(text[max(start, word.start() - 48) : word.start()]):
                    yield start, word.start()
                    start = word.start()
                break
        after = colon.end()
    yield start, end


def _follows_content(before: str) -> bool:
    """Not a bullet, nor the first words of a longer heading, as in `Cardiac Medications`."""
    if _ITEM_BEFORE.search(before):
        return False
    words = before[item.end() :].split() if (item := ITEM.match(before)) else before.split()
    return not all(
        w[0].isupper() and _NAME.fullmatch(w) for w in words if w not in ("of", "and", "&")
    )
