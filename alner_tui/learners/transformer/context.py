"""What the encoder reads: sentences among their neighbours, under their heading."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from alner_tui.text import Example, Sentence
from alner_tui.text.tokens import split_words


class Input(NamedTuple):
    """The words of one pass of the encoder, and where each wanted sentence lies among them."""

    words: list[str]
    places: dict[int, slice]  # By the sentence's position among those that were given.


def inputs_of(
    sentences: Sequence[Sentence], words: Sequence[list[str]], reads_passages: bool
) -> list[Input]:
    """`words` stand in for each sentence's own, as training cuts and swaps some."""
    inputs, sharing = [], dict[int, dict[int, int]]()
    for row, sentence in enumerate(sentences):
        if reads_passages and sentence.passage:
            rows = sharing.setdefault(id(sentence.passage), {})
            if rows.setdefault(sentence.start, row) != row:  # It was given twice.
                inputs.append(_in_passage(sentence.passage, {sentence.start: row}, words))
        else:
            inputs.append(Input(words[row], {row: slice(0, len(words[row]))}))
    for rows in sharing.values():
        inputs.append(_in_passage(sentences[next(iter(rows.values()))].passage, rows, words))
    return inputs


def are_scattered(examples: Sequence[Example]) -> bool:
    """Whether they make up less than half of the passages that hold them."""
    sentences = [example.sentence for example in examples]
    words = [sentence.words for sentence in sentences]
    read = sum(len(own.words) for own in inputs_of(sentences, words, reads_passages=True))
    return read > 2 * sum(map(len, words))


def alone(sentence: Sentence) -> Sentence:
    return replace(sentence, passage=())


def _in_passage(
    passage: Sequence[Sentence], rows: dict[int, int], words: Sequence[list[str]]
) -> Input:
    heading = split_words(passage[0].section)
    is_needed = heading and heading != passage[0].words[: len(heading)]
    whole = Input([*heading, ":"] if is_needed else [], {})
    for neighbour in passage:
        first, row = len(whole.words), rows.get(neighbour.start)
        whole.words.extend(neighbour.words if row is None else words[row])
        if row is not None:
            whole.places[row] = slice(first, len(whole.words))
    return whole
