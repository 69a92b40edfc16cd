import pytest

from alner_tui.store import Project
from alner_tui.store.importing import import_documents
from alner_tui.store.sentences import read_sentences, with_passages
from alner_tui.text import Document
from alner_tui.text.notes import sentences_of

LINES = [f"On day {day} she took her tablets and felt well." for day in range(100)]


@pytest.mark.parametrize("markup", [0, 100, 400, 800])
def test_markup_takes_no_context_from_a_sentence(tmp_path, markup):
    note = "".join(f'<p style="{"x" * markup}">{line}</p>' for line in LINES)
    project = Project.create(tmp_path / "p")
    import_documents(project, [Document("note", note)])
    stored, predicted = with_passages(project, read_sentences(project)), sentences_of(note)
    for one, other in zip(stored, predicted, strict=True):
        assert [s.start for s in one.passage] == [s.start for s in other.passage]
    assert 15 <= len(stored[40].passage) <= 32
    assert len({id(sentence.passage) for sentence in stored}) <= 10
