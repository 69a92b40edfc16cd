"""Which spans to suggest to a labeller: those of the kinds that labellers mostly keep.

A right suggestion saves about as many keys as a wrong one costs. Each kind is judged on every new
label, shown or not, so one that was withheld comes back when it has improved.
"""

from collections.abc import Iterable, Sequence

from pydantic import BaseModel

from alner_tui.active.strategies.cold_start import premark
from alner_tui.evaluation.scores import matches
from alner_tui.learners import TrainedModel
from alner_tui.lexicon import Lexicon
from alner_tui.text import Example, Sentence, Span

Candidate = tuple[str, Span]  # With its kind: a source and a type.

_SURE = 0.5  # The confidence that parts the model's spans into two sources.
_BENEFIT = 2.0  # Each kind starts as if this many more had been kept than deleted.
_MEMORY = 0.7  # What is left of the old counts after a round.


class KeepRates(BaseModel):
    """For each kind of suggestion, how many more have lately been kept than deleted."""

    balances: dict[str, float] = {}

    def learn(self, examples: Sequence[Example], offered: Iterable[list[Candidate]]) -> None:
        self.balances = {kind: _MEMORY * balance for kind, balance in self.balances.items()}
        for example, own in zip(examples, offered, strict=True):
            for kind, span in (pair for pair in own if example.offers(pair[1].label)):
                is_kept = any(
                    label.label == span.label and matches(label, span, "lenient")
                    for label in example.spans
                )
                self.balances[kind] = self.balances.get(kind, 0) + (1 if is_kept else -1)

    def choose(self, offered: Iterable[Candidate]) -> tuple[Span, ...]:
        return tuple(span for kind, span in offered if self.balances.get(kind, 0) > -_BENEFIT)


def candidates(
    sentences: Sequence[Sentence], model: TrainedModel, lexicon: Lexicon
) -> list[list[Candidate]]:
    """For each sentence, the model's spans and the lexicon's terms that fit between them."""
    if not sentences:
        return []
    found, offered = model.predict(sentences), []
    for spans, confidences, terms in zip(
        found.spans, found.confidences, lexicon.match(sentences), strict=True
    ):
        sources = {
            s: "sure" if c >= _SURE else "unsure" for s, c in zip(spans, confidences, strict=True)
        }
        offered.append(
            [(f"{sources.get(s, 'lexicon')} {s.label}", s) for s in premark(terms, spans)]
        )
    return offered
