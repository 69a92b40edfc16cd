"""A scripted labeller that knows the gold spans and types them as a practised person would.

It plans nothing ahead: it mends the spans from left to right, then deletes what is left over.
"""

from dataclasses import replace
from types import SimpleNamespace

from alner_tui.tui.keymap import Keymap
from alner_tui.tui.labeller.editor import LETTERS, Editor
from alner_tui.tui.labeller.keys import LABELLING, TYPE_KEYS

ACTIONS = Keymap(LABELLING).actions


def keys_for(editor, gold, types):
    """Yield the keys that turn what is shown into the gold. Press each before taking the next."""
    if len(editor.spans) > 1 and not any(a.overlaps(b) for a in editor.spans for b in gold):
        yield "X"
    for span in sorted(gold):
        if span not in map(_bare, editor.spans):
            yield from _select(editor, span.start, span.end)
            yield TYPE_KEYS[types.index(span.label)]
    while wrong := [span for span in editor.spans if _bare(span) not in gold]:
        yield from _reach(editor, wrong[0])
        yield "x"
    yield "enter"


def count_keys(sentence, suggestions, gold, types):
    """How many keys the sentence would take with other suggestions, or none. It needs no screen."""
    editor, count = Editor(sentence, suggestions, suggested=True), 0
    screen = SimpleNamespace(edit=lambda change, *args, **options: change(editor, *args, **options))
    for key in keys_for(editor, gold, types):
        count += 1
        if key in TYPE_KEYS:
            editor.mark(types[TYPE_KEYS.index(key)])
        elif key not in ACTIONS:
            editor.jump(key)
        elif key != "enter":
            ACTIONS[key].call(screen)
    return count


def _bare(span):
    """The gold has no attributes, so those that the cues give are left as they are."""
    return replace(span, attributes=())


def _letter(editor, word):
    while word not in editor.letters.values():
        yield ";"
    yield LETTERS[editor.words.index(word) % len(LETTERS)]


def _select(editor, start, end):
    if editor.selection == (start, end):
        return
    first = next((word for word in editor.words if word[1] > start), editor.words[-1])
    yield from _letter(editor, first)
    while editor.selection[0] > start:
        yield "left"
    while editor.selection[1] <= start:
        yield "right"
    while editor.selection[0] < start:
        yield "."
    last = max((word for word in editor.words if word[0] < end), default=first)
    if editor.awaits_last_word and last != first:
        yield from _letter(editor, last)
    while editor.selection[1] < end:
        yield "L"
    while editor.selection[1] > end:
        yield "<"


def _reach(editor, span):
    word = next((w for w in editor.words if span.start <= w[0] < span.end), None)
    if editor.span_at_hand != span and word:
        yield from _letter(editor, word)
    while editor.span_at_hand != span:
        yield "tab"
