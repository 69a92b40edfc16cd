import pytest

from alner_tui.active.round import ActiveLearner
from alner_tui.store import Project
from alner_tui.store.importing import import_documents
from alner_tui.store.labels import CHECK
from alner_tui.store.queue import LABELLING, read_queue
from alner_tui.store.runs import RunStore
from alner_tui.store.sentences import read_sentences, sentences_by_id
from alner_tui.store.types import rename_type
from alner_tui.text import Document
from alner_tui.text.sentences import SentenceMode
from alner_tui.workflows.live import LiveEngine
from alner_tui.workflows.simulate import simulate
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
        assert engine.step() and read_queue(project.runs_db)
        label(session, 18)
        assert not engine.step()
        label(session, 2)
        assert engine.step() and not engine.step()
        tasks = label(session, 60)
        assert engine.step()
    assert {task.origin for task in tasks} == {CHECK, project.settings().strategy[0]}
    _, first, second = store.rounds(LABELLING)
    assert first.estimates["ADE"] is None
    f1, low, high = second.estimates["Drug"]
    assert 0.5 < low <= f1 <= high and set(second.hints) == {"Drug", "ADE"}
    assert store.run(LABELLING).kind == "labelling" and len(store.selections(LABELLING)[3]) == 10
    queue = read_queue(project.runs_db)
    sentences = sentences_by_id(project, (item.sentence for item in queue))
    right = [item.spans == GOLD[sentences[item.sentence].document].spans for item in queue]
    assert sum(right) > len(right) / 2


def test_held_out_and_test_text_never_reach_learner_or_strategy(project, monkeypatch):
    seen, rank = [], ActiveLearner._rank

    def watched(loop, pool):
        assert len(pool) <= 100
        seen.extend([*pool.sentences, *(example.sentence for example in pool.labelled)])
        return rank(loop, pool)

    monkeypatch.setattr(ActiveLearner, "_rank", watched)
    engine = LiveEngine(project, project.settings())
    with sitting(project) as session:
        checks = {task.sentence.text for task in label(session, 30) if task.origin == CHECK}
    assert engine.step() and seen and checks
    pool = {sentence.id for sentence in read_sentences(project, held_out=False)}
    assert {sentence.id for sentence in (*seen, *engine.parts.text)} <= pool
    assert not checks & {sentence.text for sentence in (*seen, *engine.parts.text)}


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
    assert [sorted(r.hints) for r in rounds] == [["ADE", "Drug"], ["ADE", "Medicine"]]


@pytest.mark.parametrize("strategy", ["rare-first", "random", "m-optimal"])
@pytest.mark.parametrize("learner", ["features", "transformer"])
def test_a_person_and_the_gold_oracle_are_asked_the_same(tmp_path, tiny_encoder, learner, strategy):
    """The pool has repeats, is larger than the shortlist, and starts with no labels."""
    settings = {"learner": learner, "strategy": [strategy], "shortlist": 100}
    settings |= {"transformer": {"encoder": str(tiny_encoder), "epochs": 2}}
    settings |= {"meta_model": {"rehearsal_batches": 5}, "initial": "0", "batch": ["10"]}
    settings |= {"labelling": {"held_out_share": 0, "retrain_every": 10}}
    simulated, live = (Project.create(tmp_path / n, ["Drug", "ADE"], settings) for n in "ab")
    bare = [Document(name, document.text) for name, document in GOLD.items()]
    for each, pool in ((simulated, GOLD.values()), (live, bare)):
        import_documents(each, pool, "train", SentenceMode.RECORD)
        import_documents(each, toy_documents(20, 1, "test"), "test", SentenceMode.RECORD)
    [run] = simulate(simulated, simulated.settings())
    engine, asked = LiveEngine(live, live.settings()), {}
    for number in range(1, 5):
        assert engine.step()
        with sitting(live) as session:
            asked[number] = [task.sentence.id for task in label(session, 10)]
    assert asked == RunStore(simulated).selected_sentences(run.id)


def test_each_round_keeps_the_strategy_that_played_it(project):
    assert LiveEngine(project, project.settings({"strategy": "random"})).step()
    with sitting(project) as session:
        label(session, 20)
    assert LiveEngine(project, project.settings({"strategy": "lc"})).step()
    assert [result.strategy for result in RunStore(project).rounds(LABELLING)] == ["random", "lc"]
