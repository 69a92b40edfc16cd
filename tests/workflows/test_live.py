import pytest

from alner_tui.active.loop import Loop
from alner_tui.labelling.tasks import CHECK
from alner_tui.store.importing import import_documents
from alner_tui.store.queue import LABELLING, read_queue
from alner_tui.store.runs import RunStore
from alner_tui.store.sentences import read_sentences, sentences_by_id
from alner_tui.store.types import rename_type
from alner_tui.text import Document
from alner_tui.text.sentences import SentenceMode
from alner_tui.workflows.live import LiveEngine
from tests.helpers import toy_documents
from tests.tui.labeller.sittings import project_of, sitting

GOLD = {document.id: document for document in toy_documents(400)}


@pytest.fixture
def project(tmp_path):
    notes = [Document(name, document.text) for name, document in GOLD.items()]
    options = {"held_out_share": 0.3, "check_share": 0.5, "retrain_every": 10, "shortlist": 100}
    project = project_of(tmp_path, notes, **options)
    import_documents(project, toy_documents(20, 1, "test"), "test", SentenceMode.RECORD)
    return project


def label(session, count):
    tasks = []
    for _ in range(count):
        session.tasks.poll()
        tasks.append(session.visit.task)
        session.visit.editor.replace_all(GOLD[tasks[-1].sentence.document].spans)
        session.accept()
    return tasks


def test_it_retrains_after_each_batch_and_queues_suggestions(project):
    engine, store = LiveEngine(project, project.settings()), RunStore(project)
    with sitting(project) as session:
        label(session, 18)
        assert not engine.step()
        label(session, 2)
        assert engine.step() and not engine.step()
        tasks = label(session, 60)
        assert engine.step()
    assert {task.origin for task in tasks} == {CHECK, project.settings().strategy[0]}
    first, second = store.rounds(LABELLING)
    assert first.notes["estimates"]["ADE"] is None
    f1, low, high = second.notes["estimates"]["Drug"]
    assert 0.5 < low <= f1 <= high and set(second.notes["hints"]) == {"Drug", "ADE"}
    assert store.run(LABELLING).kind == "labelling" and len(store.selections(LABELLING)[2]) == 10
    queue = read_queue(project.runs_db)
    sentences = sentences_by_id(project, (item.sentence for item in queue))
    right = [item.spans == GOLD[sentences[item.sentence].document].spans for item in queue]
    assert sum(right) > len(right) / 2


def test_held_out_and_test_text_never_reach_learner_or_strategy(project, monkeypatch):
    seen, rank = [], Loop.rank

    def watched(loop, pool):
        assert len(pool) <= 100
        seen.extend([*pool.sentences, *(example.sentence for example in pool.labelled)])
        return rank(loop, pool)

    monkeypatch.setattr(Loop, "rank", watched)
    engine = LiveEngine(project, project.settings())
    with sitting(project) as session:
        checks = {task.sentence.text for task in label(session, 30) if task.origin == CHECK}
    assert engine.step() and seen and checks
    pool = {sentence.id for sentence in read_sentences(project, held_out=False)}
    assert {sentence.id for sentence in (*seen, *engine.text)} <= pool
    assert not checks & {sentence.text for sentence in (*seen, *engine.text)}


def test_a_new_engine_goes_on_from_the_last_round_and_follows_a_rename(project):
    engine = LiveEngine(project, project.settings())
    with sitting(project) as session:
        label(session, 20)
    assert engine.step()
    engine = LiveEngine(project, project.settings())
    assert not engine.step()
    rename_type(project.db, "Drug", "Medicine")
    assert engine.step()
    rounds = RunStore(project).rounds(LABELLING)
    assert [sorted(r.notes["hints"]) for r in rounds] == [["ADE", "Drug"], ["ADE", "Medicine"]]
