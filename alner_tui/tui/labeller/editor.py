"""A sentence's spans and the selection, and every edit of them. It knows nothing of screens."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import cached_property

from rich.cells import split_graphemes

from alner_tui.text import Sentence, Span
from alner_tui.text.tokens import Offsets
from alner_tui.text.view import View
from alner_tui.tui.safe import visible

LETTERS = "acdefgimnoprtvwyzACDEFGIMNOPRTVWYZ"  # Those that the default keys leave free.

_State = dict[Span, bool]  # Each span, and whether it is still only a suggestion.


class Editor:
    """The selection runs from `anchor` to `head`, each a word or a character."""

    def __init__(
        self,
        sentence: Sentence,
        spans: Iterable[Span],
        suggested: bool = False,
        alphabet: str = LETTERS,
        in_context: Callable[[Span], Span] = lambda span: span,
    ) -> None:
        """`in_context` gives a new span its attributes, such as negated."""
        self.alphabet, self._in_context = alphabet, in_context
        self.text, self.tokens = sentence.text, sentence.tokens or [(0, len(sentence.text))]
        self.words = [(a, b) for a, b in self.tokens if self.text[a : a + 1].isalnum()]
        self.marks: _State = dict.fromkeys(spans, suggested)
        self.anchor = self.head = self.tokens[0]
        self.page = 0  # Of letters, in a sentence with more words than there are letters.
        self.in_view = 0  # An offset that must be on the screen.
        self.awaits_last_word = self.nests = self.has_moved = False
        self.parts: tuple[Offsets, ...] = ()  # Those so far, of a span with gaps.
        self._focus: Span | None = None
        self._undone: list[_State] = []
        self._done: list[_State] = []

    @property
    def spans(self) -> list[Span]:
        return sorted(self.marks)

    @property
    def state(self) -> object:
        """All that an edit or a move can change."""
        modes = self.awaits_last_word, self.nests, self.has_moved, self.parts
        return self.marks, self.anchor, self.head, self.page, self._focus, modes

    @property
    def selection(self) -> Offsets:
        return min(self.anchor[0], self.head[0]), max(self.anchor[1], self.head[1])

    def _bounds(self, span: Span) -> Offsets:
        """A span may run on into a neighbouring sentence."""
        return max(span.start, 0), min(span.end, len(self.text))

    @property
    def selected_span(self) -> Span | None:
        exact = [span for span in self.spans if self._bounds(span) == self.selection]
        return self._focus if self._focus in exact else next(iter(exact), None)

    def _touched(self) -> list[Span]:
        return [span for span in self.spans if span.clipped(*self.selection)]

    @property
    def span_at_hand(self) -> Span | None:
        """The selected span, or else the shortest that the selection touches."""
        return self.selected_span or min(
            self._touched(), key=lambda span: span.end - span.start, default=None
        )

    @property
    def phrase(self) -> str:
        """The words that the user has pointed at, if any."""
        span = self.span_at_hand if self.anchor == self.head else None
        start, end = self._bounds(span) if span else self.selection
        return " ".join(visible(self.text[start:end]).split()) if self.has_moved else ""

    def select(self, unit: Offsets, extend: bool = False) -> None:
        self.anchor, self.head, self.in_view = self.anchor if extend else unit, unit, unit[0]
        self.awaits_last_word, self.has_moved, self._focus = False, True, None
        word = bisect_right(self.words, unit[0], key=lambda word: word[0]) - 1
        self.page = max(word, 0) // len(self.alphabet)

    def cancel(self) -> bool:
        """Drop a selection that is under way, and say whether there was one."""
        was_busy = self.awaits_last_word or self.nests or bool(self.parts)
        was_busy |= self.anchor != self.head
        self.select(self.token_at(self.selection[0]))
        self.nests, self.parts = False, ()
        return was_busy

    def token_at(self, offset: int) -> Offsets:
        return self.tokens[max(bisect_right(self.tokens, offset, key=lambda t: t[0]) - 1, 0)]

    def move_word(self, step: int, extend: bool = False) -> None:
        start, end = self.head if extend else self.selection
        if step > 0:
            index = bisect_right(self.tokens, end, key=lambda token: token[1])
        else:
            index = bisect_left(self.tokens, start, key=lambda token: token[0]) - 1
        first, last = self.tokens[min(max(index, 0), len(self.tokens) - 1)]
        if extend and first <= start and end <= last:  # From inside the word, to its edge.
            first, last = (start, last) if step > 0 else (first, end)
        self.select((first, last), extend)

    @cached_property
    def _characters(self) -> list[Offsets]:
        """As a reader counts them: a letter with its accents is one."""
        view = View(self.text)
        found = split_graphemes(visible(self.text))[0]
        return [view.back(a, b) for a, b, _ in found if not view.text[a].isspace()] or self.tokens

    def move_character(self, step: int, extend: bool = False) -> None:
        """From a word, moving goes to its first or last character; extending moves its end."""
        characters, (start, end) = self._characters, self.selection
        first = bisect_right(characters, start, key=lambda c: c[1])
        last = bisect_left(characters, end, key=lambda c: c[0]) - 1
        if extend:
            self.select(characters[first])
            index = max(last + step, first)
        else:
            index = first + step if first == last else first if step > 0 else last
        self.select(characters[min(max(index, 0), len(characters) - 1)], extend)

    @property
    def letters(self) -> dict[str, Offsets]:
        first, size = self.page * len(self.alphabet), len(self.alphabet)
        return dict(zip(self.alphabet, self.words[first : first + size], strict=False))

    def jump(self, letter: str) -> None:
        """One letter selects its word, and a second straight after extends to its own."""
        if word := self.letters.get(letter):
            is_last = self.awaits_last_word
            self.select(word, extend=is_last)
            self.awaits_last_word = not is_last

    def turn_page(self) -> None:
        self.page = self.page + 1 if (self.page + 1) * len(self.alphabet) < len(self.words) else 0
        self.in_view = min(self.letters.values())[0] if self.words else 0

    def hop(self, step: int) -> None:
        """Select the next or the previous span, round and round."""
        if spans := self.spans:
            if here := self.selected_span:
                index = spans.index(here) + step
            else:
                index = sum(span.start < self.selection[0] for span in spans) - (step < 0)
            self.select_span(spans[index % len(spans)])

    def select_span(self, span: Span | None) -> None:
        if span is None:
            return
        start, end = self._bounds(span)
        self.select((start, min(max(self.token_at(start)[1], start + 1), end)))
        self.select((max(self.token_at(end - 1)[0], start), end), extend=True)
        self._focus = span

    def _change(self, removed: Iterable[Span], *added: Span) -> None:
        gone = set(removed)
        marks = {span: flag for span, flag in self.marks.items() if span not in gone}
        marks |= dict.fromkeys(added, False)
        if marks != self.marks:
            self._done.append(self.marks)
            self.marks, self._undone = marks, []
        self.awaits_last_word = self.nests = False
        self.parts = ()

    def mark(self, label: str) -> None:
        """Give the selection a type. Unless `nests`, it replaces what it was meant to correct."""
        pieces, replaced = self._joined(), []
        span = self._in_context(Span(pieces[0][0], pieces[-1][1], label, pieces * bool(pieces[1:])))
        if self.parts:
            replaced = [
                other
                for other in (() if self.nests else self.marks)
                if (self.marks[other] or other.label == label)
                and all(any(a <= c and d <= b for a, b in pieces) for c, d in other.pieces)
            ]
        elif not self.nests and (old := self.selected_span):
            span, replaced = replace(old, label=label), [old]
        elif not self.nests:
            replaced = [
                other
                for other in self._touched()
                if self.marks[other] or (other.label == label and not self._is_partial(other))
            ]
        self._change(replaced, span)
        if span.fragments:
            self.select_span(span)
        self._focus, self.has_moved = span, True

    def add_part(self) -> None:
        """Keep the selection as one part of a span, whose type is given after the last part."""
        old = self.selected_span
        self.parts = old.pieces if old and not self.parts else self._joined()
        self.awaits_last_word = False

    def _joined(self) -> tuple[Offsets, ...]:
        """The parts and the selection, in order. Those with no word between them become one."""
        pieces: list[Offsets] = []
        for start, end in sorted({*self.parts, self.selection}):
            if pieces and not visible(self.text[pieces[-1][1] : start]).strip():
                start, before = pieces.pop()
                end = max(end, before)
            pieces.append((start, end))
        return tuple(pieces)

    def toggle_attribute(self, name: str) -> None:
        if old := self.span_at_hand:
            attributes = dict(old.attributes)
            if not attributes.pop(name, None):
                attributes[name] = True
            self._focus = replace(old, attributes=tuple(sorted(attributes.items())))
            self._change([old], self._focus)

    def toggle_nesting(self) -> None:
        self.nests = not self.nests

    def _is_partial(self, span: Span) -> bool:
        """Whether it has gaps or lies partly elsewhere, so that no selection could remake it."""
        return bool(span.fragments) or self._bounds(span) != (span.start, span.end)

    def delete(self) -> None:
        """The span at hand; or, from a selection of several words, all that it touches."""
        is_one = self.selected_span or self.anchor == self.head
        self._change(filter(None, [self.span_at_hand]) if is_one else self._touched())

    def replace_all(self, spans: Iterable[Span] = ()) -> None:
        self._change(self.marks, *spans)

    def nudge(self, side: int, step: int) -> None:
        """Move the start (side 0) or the end (side 1) of the span at hand by a word."""
        if (old := self.span_at_hand) is None:
            return
        pieces = [list(piece) for piece in old.pieces]
        piece = pieces[-side]
        edges = [token[side] for token in self.tokens if (token[side] - piece[side]) * step > 0]
        if not edges:
            return
        piece[side] = edges[0 if step > 0 else -1]
        if piece[0] < piece[1]:
            fragments = tuple((a, b) for a, b in pieces) if old.fragments else ()
            span = replace(old, start=pieces[0][0], end=pieces[-1][1], fragments=fragments)
            self._change([old], span)
            self.select_span(span)

    def undo(self) -> bool:
        if self.parts:
            return self.cancel()
        return self._travel(self._done, self._undone)

    def redo(self) -> bool:
        return self._travel(self._undone, self._done)

    def _travel(self, source: list[_State], target: list[_State]) -> bool:
        self.awaits_last_word, self.parts = False, ()
        if not source:
            return False
        target.append(self.marks)
        self.marks = source.pop()
        return True
