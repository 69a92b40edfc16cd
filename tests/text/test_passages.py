import pytest

from alner_tui.text.notes import sentences_of

LINES = [f"On day {day} she took her tablets and felt well." for day in range(100)]


@pytest.mark.parametrize("markup", [0, 100, 400])
def test_markup_takes_no_context_from_a_sentence(markup):
    note = "".join(f'<p style="{"x" * markup}">{line}</p>' for line in LINES)
    sentences = sentences_of(note)
    assert all(sentence in sentence.passage for sentence in sentences)
    assert 15 <= len(sentences[40].passage) <= 32
    assert len({id(sentence.passage) for sentence in sentences}) <= 10
