from types import SimpleNamespace

import pytest

from alner_tui.learners import reuse
from alner_tui.learners.reuse import CachedModel
from alner_tui.text import Span
from alner_tui.text.notes import sentences_of

STORY = " ".join(f"Walked {n} metres today." for n in range(120))  # Three passages.


class Reader:
    """Its one span's confidence is the length of all that it read for the sentence."""

    def __init__(self, reads_passages):
        self.reads_passages, self.read = reads_passages, []

    def predict(self, sentences):
        self.read += [sentence.text for sentence in sentences]
        seen = [sentence.passage if self.reads_passages else [sentence] for sentence in sentences]
        sizes = [[sum(len(own.text) for own in each)] for each in seen]
        return SimpleNamespace(spans=[[Span(0, 1, "X")]] * len(sentences), confidences=sizes)


@pytest.mark.parametrize("reads_passages", [True, False])
@pytest.mark.parametrize(
    "copy", [STORY, f"{STORY}\nA rash.", f"A rash.\n{STORY}", STORY.replace("60", "sixty")]
)
def test_a_copy_gets_what_it_would_alone(reads_passages, copy):
    cached = CachedModel(Reader(reads_passages))
    cached.marked(sentences_of(STORY))
    note = sentences_of(copy)
    assert cached.marked(note) == CachedModel(Reader(reads_passages)).marked(note)


@pytest.mark.parametrize(("reads_passages", "most"), [(True, 45), (False, 1)])
def test_only_what_a_new_line_touches_is_read_again(reads_passages, most):
    cached = CachedModel(reader := Reader(reads_passages))
    cached.marked(sentences_of(STORY) + sentences_of(STORY))
    assert len(reader.read) == 120
    cached.marked(sentences_of(f"{STORY}\nA rash."))
    assert reader.read[-1] == "A rash."
    assert len(reader.read) - 120 <= most


def test_the_same_words_under_another_heading_are_read_again():
    cached = CachedModel(reader := Reader(True))
    for heading in ("Allergies", "Diagnoses"):
        cached.marked(sentences_of(f"{heading}:\n{STORY}")[-1:])
    assert len(reader.read) == 2


def test_it_forgets_what_it_has_used_least_lately(monkeypatch):
    monkeypatch.setattr(reuse, "_MOST_KEPT", 4)  # Two sentences, with a span each.
    cached = CachedModel(reader := Reader(False))
    for text in ("One.", "Two.", "One.", "Three.", "One.", "Two."):
        cached.marked(sentences_of(text))
    assert reader.read == ["One.", "Two.", "Three.", "Two."]
    assert len(cached.marked(sentences_of(STORY))) == 120
