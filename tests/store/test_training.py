from dataclasses import replace

from alner_tui.lexicon import Lexicon
from alner_tui.store import Project
from alner_tui.store.importing import import_documents
from alner_tui.store.sample import freeze_sample, read_sample
from alner_tui.store.sentences import read_sentences, sentences_by_id
from alner_tui.store.training import TrainingData
from alner_tui.text import Document
from tests.helpers import toy_documents


def test_nothing_held_out_reaches_a_learner_whenever_its_labels_or_copies_come(tmp_path):
    project = Project.create(tmp_path, settings={"labelling": {"held_out_share": 0.4}})
    gold = toy_documents(200)
    import_documents(project, [Document(document.id, document.text) for document in gold])
    freeze_sample(project, Lexicon())
    import_documents(project, gold)
    import_documents(project, [replace(d, id=f"copy of {d.id}") for d in gold])
    import_documents(project, toy_documents(20, 1, "test"), "test")
    checks = sentences_by_id(project, (member.sentence for member in read_sample(project.db)))
    data = TrainingData(project)
    given = [*data.shuffled(3), *data.text(1_000), *(e.sentence for e in data.examples())]
    assert len(checks) > 20 and len(data.examples()) > 200
    assert {s.id for s in given} <= {s.id for s in read_sentences(project, held_out=False)}
    assert not {s.text for s in given} & {check.text for check in checks.values()}
