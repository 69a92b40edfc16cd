"""A whole note as the sentences that models and rules are given."""

from alner_tui.text.documents import Sentence
from alner_tui.text.markup import masked
from alner_tui.text.passages import in_passages
from alner_tui.text.sentences import SentenceMode, split_sentences


def sentences_of(
    text: str, mode: SentenceMode = SentenceMode.AUTO, document: str = ""
) -> list[Sentence]:
    shown, segments = masked(text), split_sentences(text, mode)
    bare = [Sentence(0, shown[a:b], document, a, section) for a, b, section in segments]
    return in_passages(bare, bare)
