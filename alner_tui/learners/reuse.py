"""Not reading twice what notes copy from each other."""

from collections import OrderedDict
from collections.abc import Iterator, Sequence

from alner_tui.learners.base import Progress, TrainedModel, silent
from alner_tui.text import Sentence, Span

Marked = Sequence[tuple[Span, float]]  # A sentence's spans, each with its confidence.

_MOST_KEPT = 100_000  # Sentences and spans together, which take about 25 MB.
_SENTENCES_AT_ONCE = 4_096


class CachedModel:
    """A model that remembers its latest spans.

    They are reused only where the model would read exactly the same text, so no result changes.
    """

    def __init__(self, model: TrainedModel) -> None:
        self._model, self._known, self._size = model, OrderedDict[int, Marked](), 0

    def marked(self, sentences: Sequence[Sentence], progress: Progress = silent) -> list[Marked]:
        keys = list(self._keys(sentences))
        found = {key: self._known[key] for key in keys if key in self._known}
        new = list({k: s for k, s in zip(keys, sentences, strict=True) if k not in found}.items())
        for first in range(0, len(new), _SENTENCES_AT_ONCE):
            progress(first / len(new))
            some = dict(new[first : first + _SENTENCES_AT_ONCE])
            said = self._model.predict(list(some.values()))
            for key, spans, confidences in zip(some, said.spans, said.confidences, strict=True):
                found[key] = tuple(zip(spans, confidences, strict=True))
        self._remember(found)
        return [found[key] for key in keys]

    def _keys(self, sentences: Sequence[Sentence]) -> Iterator[int]:
        """A hash of all that the model reads for each sentence. The cache holds no text."""
        # A model that does not say is taken to read passages, which is safe.
        reads_passages = getattr(self._model, "reads_passages", True)
        passage: Sequence[Sentence] = ()
        for sentence in sentences:
            if not (reads_passages and sentence.passage):
                yield hash(sentence.text)
                continue
            if sentence.passage is not passage:
                passage = sentence.passage
                whole = hash((passage[0].section, *(own.text for own in passage)))
                places = {own.start: place for place, own in enumerate(passage)}
            yield hash((whole, places[sentence.start]))

    def _remember(self, found: dict[int, Marked]) -> None:
        for key, marked in found.items():
            if self._known.pop(key, None) is None:
                self._size += 1 + len(marked)
            self._known[key] = marked
        while self._size > _MOST_KEPT:
            self._size -= 1 + len(self._known.popitem(last=False)[1])
