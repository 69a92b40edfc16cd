"""The line under the sentence, which says what to press next, and the words said on quitting."""

from collections import Counter
from collections.abc import Mapping

from textual.content import Content

from alner_tui.analysis.phrases import counted, duration
from alner_tui.labelling.tasks import TaskQueue
from alner_tui.text import Span
from alner_tui.text.context import ATTRIBUTES
from alner_tui.tui.keymap import Keymap
from alner_tui.tui.labeller.editor import Editor
from alner_tui.tui.labeller.keys import TYPE_ACTIONS
from alner_tui.tui.labeller.session import Session, Visit
from alner_tui.tui.safe import plain, visible

_QUOTED = 30  # Characters.
_ATTRIBUTES = {
    "negated": "The note says that it is absent.",
    "uncertain": "It is only suspected.",
    "hypothetical": "It is a risk or a warning, and has not happened.",
    "historical": "It was in the past.",
    "family": "It is a relative's.",
    "allergy": "It is listed as an allergy.",
}


def attribute_choices(span: Span) -> dict[str, str]:
    """The built-in attributes, and any other that the span has."""
    own = dict(span.attributes)
    return {
        name: f"{'✓ ' * (name in own)}{_ATTRIBUTES.get(name, '')}" for name in (*ATTRIBUTES, *own)
    }


def guidelines(tasks: TaskQueue) -> dict[str, str]:
    """What each type means, under today's names."""
    types, given = tasks.ledger.types, tasks.settings.labelling.guidelines
    known = {types.current(name): text for name, text in given.items() if name in types}
    return {name: given.get(name) or known.get(name, "") for name in types.names}


def guide(visit: Visit, tasks: TaskQueue, keymap: Keymap) -> Content:
    editor, types = visit.editor, tasks.ledger.types.names
    one_type = f"{keymap[TYPE_ACTIONS[0]]} for {types[0]}" if types else ""
    selected = _quote(editor, *editor.selection)
    if editor.nests:
        return Content("The next span that you mark may lie inside another, and replaces nothing.")
    if editor.parts:
        parts = " … ".join(_quote(editor, *part) for part in editor.parts)
        return plain(
            f"{parts} … Select the next part. Then press the number of its type, "
            f"or {keymap['add_part']} for another gap."
        )
    if editor.awaits_last_word:
        return plain(
            f"Press the number of the type that {selected} is, such as {one_type}. "
            "For more words, first type the letter above the last of them."
        )
    if visit.task.versions:
        text = "{take_version} takes each version in turn. {save} saves the one that is shown."
        return Content(text.format_map(keymap))
    if editor.has_moved and (span := editor.span_at_hand):
        return _about(span, visit, tasks, keymap)
    if editor.anchor != editor.head:
        return plain(f"Press the number of the type that {selected} is, such as {one_type}.")
    return Content.styled(visible(_first_steps(editor, keymap)), "dim")


def _quote(editor: Editor, start: int, end: int) -> str:
    text = visible(editor.text[max(start, 0) : end])
    return f"“{text[:_QUOTED]}{'…' * (len(text) > _QUOTED)}”"


def _first_steps(editor: Editor, keymap: Keymap) -> str:
    """It names a word of this very sentence, as the letters above the words puzzle a newcomer."""
    example = max(editor.letters.items(), key=lambda item: item[1][1] - item[1][0], default=None)
    how = "To mark a word, select it with the arrows"
    if example:
        how = f"To mark a word, type its letter ({example[0]} for {_quote(editor, *example[1])})"
    then = "Then {save} saves." if editor.marks else "With nothing to mark, press {save}."
    if any(editor.marks.values()):
        then = "A tag with ? is a guess: {save} keeps it; its letter, then {delete}, deletes it."
    if len(editor.letters) < len(editor.words):
        then = "Press {more_letters} for letters on the later words. {save} saves."
    return f"{how}, then a type's number. {then.format_map(keymap)}"


def _about(span: Span, visit: Visit, tasks: TaskQueue, keymap: Keymap) -> Content:
    hints = latest.hints if (latest := tasks.feed.latest) else {}
    meaning = guidelines(tasks).get(span.label, "")
    aside = f" ({hints[span.label].advice})" if span.label in hints else ""
    if span.attributes:
        cues = tasks.context.cues(visit.task.sentence, [(span.start, span.end)])[0]
        said = (f"{n}, by “{cues[n]}”" if n in cues else n for n, _ in span.attributes)
        meaning = f"is {'; '.join(said)}. Press {keymap['context']} to change that."
    if visit.editor.marks[span]:
        source = visit.task.sources.get(span, "the model or a word list")
        aside = f" (suggested by {source}; {keymap['delete']} deletes it)"
    elif not meaning:
        meaning = "Mark more, or press {save} to save. {undo} undoes.".format_map(keymap)
    return Content.assemble(
        (visible(span.label), "bold"), "  ", plain(meaning), (visible(aside), "dim")
    )


def farewell(session: Session) -> str:
    """What the sitting did, and the next step."""
    ledger, saved = session.tasks.ledger, session.saved
    answers = {s.visit.task.sentence.id: s.visit for s in saved if s.action != "skip"}
    spans = Counter(span.label for visit in answers.values() for span in visit.editor.spans)
    done = f"You saved {counted(len(answers), 'sentence')}"
    if answers:
        done += f" in {duration(sum(visit.seconds for visit in answers.values()))}"
        done += f", with {_by_type(spans)}" if spans else ""
    if skipped := sum(save.action == "skip" for save in saved):
        done += f", and skipped {skipped:,}"
    total = sum(bool(entry.plain) or entry.is_answered for entry in ledger.entries.values())
    lines = [f"{done}.", f"The project has {counted(total, 'labelled sentence')}."]
    if session.has_draft:
        lines.append("The sentence that you had begun will come first next time.")
    return "\n".join([*lines, f"Next: {_next_step(session, total)}"])


def _by_type(spans: Mapping[str, int]) -> str:
    return ", ".join(f"{count:,} {visible(label)}" for label, count in spans.items())


def _next_step(session: Session, labelled: int) -> str:
    if disputed := len(session.tasks.ledger.disputed):
        return f"settle {counted(disputed, 'disagreement')}, in the review of `alner label`."
    if session.visit is None:
        return "`alner train` makes the model, and `alner import` adds more notes."
    if labelled < 100:
        return "`alner label` goes on from here."
    return "`alner label` goes on from here, or `alner train` makes the model."
