"""What is shown with a sentence: its labels so far, the suggestions, and why it is asked."""

from collections.abc import Iterable
from dataclasses import replace

from alner_tui.active.strategies.cold_start import premark
from alner_tui.config import Settings
from alner_tui.labelling.feed import EngineFeed
from alner_tui.labelling.task import Task
from alner_tui.store import Project
from alner_tui.store.doubts import DOUBT
from alner_tui.store.labels import IMPORT
from alner_tui.store.ledger import Ledger, LedgerEntry
from alner_tui.store.lexicons import project_lexicon
from alner_tui.store.lookup import around
from alner_tui.store.sentences import sentences_by_id, with_passages
from alner_tui.store.suggestions import read_suggestions
from alner_tui.text import Sentence, Span, Suggestion
from alner_tui.text.context import ContextRules, as_attributes
from alner_tui.text.fitting import fit_between

SECOND_OPINION, REVIEW = "second opinion", "review"  # Origins.

_AROUND = 30  # Sentences on each side: enough to fill a tall screen.


class TaskMaker:
    """It makes a task of any sentence, as one annotator may see it."""

    def __init__(self, project: Project, settings: Settings, annotator: str) -> None:
        self.project, self.settings, self.annotator = project, settings, annotator
        self.feed, self.ledger = EngineFeed(project), Ledger(project, settings.labelling.overlap)
        self.lexicon = project_lexicon(project, settings).only(self.ledger.types.names)
        self.context = ContextRules(settings.context)

    def is_blind(self, sentence: int) -> bool:
        """Whether a colleague's answer must stay hidden until this annotator has given one."""
        return self.ledger.awaiting.get(sentence, self.annotator) != self.annotator

    def _blind_task(self, sentence: int) -> Task:
        # The model may have learned the first answer, so its suggestions would give that away.
        return self._task(sentence, SECOND_OPINION, "a second opinion, so nothing is suggested")

    def _task(self, sentence_id: int, origin: str, reason: str) -> Task:
        sentence = sentences_by_id(self.project, [sentence_id], with_replaced=True)[sentence_id]
        [sentence] = with_passages(self.project, [sentence])
        self.ledger.refresh([sentence_id])
        sides = around(self.project.db, sentence_id, _AROUND)
        before, after = (tuple(other.text for other in side) for side in sides)
        return Task(sentence, origin, reason, around=(before, after))

    def _with_suggestions(self, task: Task, proposed: Iterable[Span] | None = None) -> Task:
        """What an import labelled is shown as known. For the other types, a file's suggestions go
        before the `proposed` ones, which by default are the lexicon's."""
        sentence, types = task.sentence, self.ledger.types
        known = self.ledger.entries[sentence.id].consensus
        terms = tuple(self.lexicon.match([sentence])[0])
        given = read_suggestions(self.project.db, types, [sentence.id]).get(sentence.id, ())
        spans = known.spans
        for source in ((s.span for s in given), premark(terms) if proposed is None else proposed):
            spans = fit_between((s for s in source if s.label not in (known.types or ())), spans)
        spans = tuple(s if s in known.spans else self.in_context(sentence, s) for s in spans)
        files = {self.in_context(sentence, s.span): s for s in given}
        sources = {s: _source_of(files[s]) for s in spans if s in files and s not in known.spans}
        reason = self._describe("imported", known.types) if known.types else ""
        if names := sorted({files[span].source for span in sources} - {""}):
            reason = "; ".join(filter(None, (reason, f"with suggestions from {', '.join(names)}")))
        return replace(
            task,
            reason="; ".join(filter(None, (task.reason, reason))),
            spans=spans,
            suggested=frozenset(spans).difference(known.spans),
            sources=sources,
            are_suggestions=True,
            terms=terms,
        )

    def in_context(self, sentence: Sentence, span: Span) -> Span:
        """With the attributes that the cues give it, unless it has some of its own."""
        [cues] = self.context.cues(sentence, [(span.start, span.end)])
        return replace(span, attributes=span.attributes or as_attributes(cues))

    def renamed(self, spans: Iterable[Span]) -> tuple[Span, ...]:
        """Under today's type names."""
        types = self.ledger.types
        return tuple(replace(s, label=types.current(s.label)) for s in spans if s.label in types)

    def reopen(self, sentence: int, as_reviewer: bool) -> Task:
        """Going back shows one's own answer. A reviewer sees everyone's, and overrules them."""
        self.ledger.refresh([sentence])
        entry = self.ledger.entries[sentence]
        left = entry.left_by(self.annotator)
        if self.is_blind(sentence):
            task = self._blind_task(sentence)
        elif left and (left.origin not in (REVIEW, DOUBT) or not entry.is_answered):
            task = self._task(sentence, left.origin, "it was left for later")
        elif entry.is_answered:
            task = self._with_newer_types(self._correction(entry, as_reviewer), entry)
        else:
            task = self._task(sentence, REVIEW, "you looked it up")
            known = replace(task, spans=entry.consensus.spans)
            queued = (self.renamed(q.spans) for q in self.feed.queue if q.sentence == sentence)
            return known if entry.held_out else self._with_suggestions(task, next(queued, None))
        if not left:
            return task
        reason = f"{task.reason}; this is your unsaved edit" if task.is_answered else task.reason
        task = replace(task, spans=left.spans, suggested=left.suggested, inclusion=left.inclusion)
        return replace(task, reason=reason, is_complete=False)

    def _correction(self, entry: LedgerEntry, as_reviewer: bool) -> Task:
        answers, consensus = entry.answers, entry.consensus
        task = replace(self._task(entry.sentence, REVIEW, ""), is_answered=True)
        own = answers.get(self.annotator)
        if (
            own
            and own.origin != IMPORT
            and not entry.is_settled
            and (len(answers) == 1 or not as_reviewer)
        ):
            task = replace(task, spans=own.spans, is_complete=own.types is None)
            return replace(task, reason=self._describe("you labelled it", own.types))
        if consensus.disputed:
            versions = entry.versions
            common = set.intersection(*map(set, versions.values())) | set(consensus.spans)
            reason = f"annotators disagree on {', '.join(sorted(consensus.disputed))}"
            task = replace(task, spans=tuple(sorted(common)), versions=versions)
        else:
            reason = self._describe(f"labelled by {', '.join(entry.versions)}", consensus.types)
            task = replace(task, spans=consensus.spans, is_complete=consensus.types is None)
        return replace(task, reason=reason, action="settle")

    def _with_newer_types(self, task: Task, entry: LedgerEntry) -> Task:
        """Suggestions for the types that were added since it was labelled."""
        if entry.held_out or task.versions or entry.consensus.types is None:
            return task
        item = self.feed.second_look.get(entry.sentence)
        offered = self._with_suggestions(task, self.renamed(item.spans) if item else None)
        spans = fit_between(offered.suggested, task.spans)
        suggested = frozenset(spans).difference(task.spans)
        return replace(task, spans=spans, suggested=suggested, sources=offered.sources)

    def _describe(self, who: str, offered: frozenset[str] | None) -> str:
        unread = [t for t in self.ledger.types.names if offered is not None and t not in offered]
        return f"{who}, but not yet for {', '.join(unread)}" if unread else who


def _source_of(suggestion: Suggestion) -> str:
    sure = "" if suggestion.confidence is None else f", confidence {suggestion.confidence:.2f}"
    return f"{suggestion.source or 'a file'}{sure}"
