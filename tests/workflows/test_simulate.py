import json
import random
import subprocess
import time
from dataclasses import replace

import pytest

from alner_tui.active.strategies import STRATEGIES
from alner_tui.errors import AlnerError
from alner_tui.store import Project
from alner_tui.store.importing import import_documents
from alner_tui.store.labels import Label, append_label
from alner_tui.store.runs import RunStore
from alner_tui.store.sentences import read_examples, read_sentences, sentences_by_id
from alner_tui.text import Document, Span
from alner_tui.workflows.simulate import simulate
from tests.helpers import alner, command, marked, shared, toy_documents, toy_project

SMALL = {"learner": "features", "initial": "30", "batch": "60t", "rounds": 2, "strategy": "m-ade"}


def run(project, notify=lambda run: None, **flags):
    return simulate(project, project.settings(SMALL | flags), notify)


def chosen(project, played):
    """The documents of each round."""
    rounds = RunStore(project).selections(played.id).values()
    sentences = sentences_by_id(project, (s.sentence for batch in rounds for s in batch))
    return [[sentences[s.sentence].document for s in batch] for batch in rounds]


def outcome(project, played):
    return chosen(project, played), [r.counts for r in RunStore(project).rounds(played.id)]


def transformer(encoder, recipe="fast"):
    options = {"encoder": str(encoder), "recipe": recipe, "epochs": 4, "learning_rate": 3e-3}
    return {"learner": "transformer"} | {f"transformer.{k}": v for k, v in options.items()}


@pytest.fixture
def project(tmp_path):
    return toy_project(tmp_path / "project")


def test_a_batch_ends_with_the_sentence_that_reaches_its_budget(project):
    runs = run(project, strategy="random,m-ade", batch="60t,7,5%,1m")
    assert chosen(project, runs[0])[0] == chosen(project, runs[1])[0]
    costs = [result.cost for result in RunStore(project).rounds(runs[1].id)]
    assert costs[0].sentences == 30
    assert 60 <= costs[1].tokens - costs[0].tokens < 60 + 11
    assert [costs[n + 1].sentences - costs[n].sentences for n in (1, 2)] == [7, 6]
    assert 60 <= costs[4].seconds - costs[3].seconds < 60 + 13


def test_a_run_ends_when_the_pool_runs_out_or_the_target_is_met(project):
    [emptied] = run(project, batch="80", rounds=5)
    texts = {document.id: document.text for document in toy_documents(120)}
    initial, *batches = ([texts[name] for name in batch] for batch in chosen(project, emptied))
    asked = [text for batch in batches for text in batch]
    assert len(initial) == 30 and sorted(asked) == sorted({*texts.values()} - {*initial})
    [met] = run(project, target=0.05)
    assert (met.status, len(chosen(project, met))) == ("finished", 1)
    [whole] = run(project, target="pool")
    assert whole.target > 0.9


@pytest.mark.parametrize("learner", ["features", "transformer"])
def test_a_run_can_start_from_no_labels(tmp_path, project, tiny_encoder, learner):
    flags = transformer(tiny_encoder) if learner == "transformer" else {}
    runs = run(project, **flags, initial=0, strategy="random,rare-first,idd,m-optimal")
    for played in runs:
        rounds = RunStore(project).rounds(played.id)
        assert [bool(result.cost.tokens) for result in rounds] == [False, True, True]
    first = RunStore(project).selections(runs[1].id)[1][0]
    assert first.reason == "may hold ADE; 0 labelled so far"
    alner("export", "-p", project.root, "-o", tmp_path / "results")


def test_a_shortlist_keeps_rare_cues_and_never_cuts_a_batch_short(tmp_path):
    distinct = [
        replace(marked(note.id, f"{note.text} Bed {n}."), spans=note.spans)
        for n, note in enumerate(toy_documents(1_200))
    ]
    project, seen = toy_project(tmp_path / "large", distinct), []

    def spy(pool):
        seen.append([sentence.text.startswith("Developed") for sentence in pool.sentences])
        return pool.rng.random(len(pool))

    flags = SMALL | {"shortlist": 100, "batch": "5,150", "strategy": "own,random", "rare": "ADE"}
    runs = simulate(project, project.settings(flags), own_strategies={"own": spy, "random": spy})
    assert [len(scored) for scored in seen] == [100, 750, 100, 750]
    assert sum(seen[0]) >= 75 > 25 > sum(seen[2])  # A tenth of the pool has the rare type.
    assert [len(batch) for batch in chosen(project, runs[0])] == [30, 5, 150]


def scrambled(document):
    label = random.Random(document.id).choice(["ADE", "Drug"])
    return replace(document, spans=(Span(0, document.text.index(" "), label),))


@pytest.mark.parametrize("learner", ["features", "transformer"])
def test_hidden_and_test_labels_change_no_selection(tmp_path, project, tiny_encoder, learner):
    if learner == "features":
        flags = {"strategy": ",".join(STRATEGIES.keys() - {"u-mcd"})}
    else:
        flags = transformer(tiny_encoder) | {"strategy": "m-ade,rare-first,u-mcd"}
    test = [replace(d, spans=(Span(0, 3, "New"),)) for d in toy_documents(40, 1, "test")]
    for played in run(project, **flags):
        batches = chosen(project, played)
        revealed = {*batches[0], *batches[1]}  # The last batch is chosen before it is revealed.
        pool = [d if d.id in revealed else scrambled(d) for d in toy_documents(120)]
        other = toy_project(tmp_path / played.strategy, pool, test)
        [again] = run(other, **flags | {"strategy": played.strategy})
        assert again.id != played.id
        assert chosen(other, again) == batches, played.strategy


@pytest.mark.parametrize("recipe", ["fast", "paper"])
def test_an_interrupted_run_resumes_exactly(tmp_path, project, tiny_encoder, recipe):
    def interrupt(played):
        if (played.round, played.phase) == (1, "selecting"):
            raise KeyboardInterrupt

    flags = transformer(tiny_encoder, recipe)
    with pytest.raises(KeyboardInterrupt):
        run(project, interrupt, **flags)
    assert [played.status for played in RunStore(project).runs()] == ["stopped"]
    rounds = set()
    [resumed] = run(project, lambda played: rounds.add(played.round), **flags)
    assert rounds == {1, 2}
    other = toy_project(tmp_path / "other")
    assert outcome(project, resumed) == outcome(other, *run(other, **flags))


def test_a_killed_command_resumes_and_a_finished_one_is_reused(tmp_path, project):
    flags = SMALL | {"batch": "2", "rounds": 25}
    arguments = ["simulate", "-p", project.root, *(f"--{k}={v}" for k, v in flags.items())]
    store = RunStore(project)
    with subprocess.Popen(command(*arguments)) as engine:
        while engine.poll() is None and not any(played.round for played in store.runs()):
            time.sleep(0.005)
        engine.kill()
    assert "m-ade" in alner(*arguments).stdout
    [resumed] = store.runs()
    other = toy_project(tmp_path / "other")
    assert outcome(project, resumed) == outcome(other, *run(other, **flags))
    before = store.rounds(resumed.id)
    assert run(project, **flags) == [resumed]
    assert store.rounds(resumed.id) == before


def test_the_kmeans_split_is_one_for_all_seeds_and_its_validation_is_cost(project):
    first, second = run(project, split="kmeans", seeds="0,1", batch="10%", rounds=1)
    assert chosen(project, first)[0] == chosen(project, second)[0]
    assert [len(batch) for batch in chosen(project, first)] == [52, 6]
    assert RunStore(project).rounds(first.id)[0].cost.sentences == 52 + 16


def test_a_failure_is_recorded_without_the_text(project):
    def broken(pool):
        raise ValueError(pool.sentences[0].text)

    with pytest.raises(ValueError):
        simulate(project, project.settings(SMALL), own_strategies={"m-ade": broken})
    [failed] = RunStore(project).runs()
    assert failed.status == "failed"
    assert not any(example.sentence.text in failed.error for example in read_examples(project))


def test_it_refuses_a_pool_that_a_strategy_chose(project):
    import_documents(project, [Document("new", "Started heparin.")])
    *_, sentence = read_sentences(project)
    append_label(project.db, Label(sentence.id, "accept", "a", origin="m-ade"), project.types())
    with pytest.raises(AlnerError, match="A strategy chose"):
        run(project)


def test_one_engine_at_a_time(project):
    with Project(project.root).lock("engine"), pytest.raises(AlnerError, match="Another engine"):
        run(project)


@pytest.mark.parametrize(
    ("flag", "message"),
    [
        ("--strategy=m-aed", "Did you mean 'm-ade'"),
        ("--rare=ade", "Did you mean 'ADE'"),
        ("--batch=0", "A budget is"),
    ],
)
def test_a_bad_flag_gets_one_message(project, flag, message):
    result = alner("simulate", "-p", project.root, flag, check=False)
    assert (result.returncode, result.stdout) == (1, "")
    assert message in result.stderr
    assert "Traceback" not in result.stderr


def test_a_starter_that_has_seen_the_text_is_turned_off(tmp_path, default_encoder):
    rows = shared("corpora/phee/pool.jsonl").read_bytes().splitlines()[:150]
    seen = [marked(str(n), json.loads(row)["text"].strip("{}")) for n, row in enumerate(rows)]
    flags = ("--initial", "0", "--rounds", "0")
    clean, tainted = toy_project(tmp_path / "clean"), toy_project(tmp_path / "seen", test=seen)
    assert "starter model is off" in alner("simulate", "-p", tainted.root, *flags).stderr
    [first] = simulate(clean, clean.settings({"initial": "0", "rounds": 0}))
    [second] = RunStore(tainted).runs()
    assert "starter" in first.provenance["device"] and "starter" not in second.provenance["device"]
    assert RunStore(clean).rounds(first.id)[0].counts["lenient"]["Drug"].score.f1 > 0.9


def test_workers_play_the_runs_that_one_process_would(project, tmp_path):
    other, seen = toy_project(tmp_path / "other"), []
    settings = other.settings(SMALL | (flags := {"strategy": "random,m-ade", "seeds": "0,1,2"}))
    together, alone = simulate(other, settings, seen.append, workers=2), run(project, **flags)
    assert [played.id for played in together] == [played.id for played in alone]
    assert [outcome(other, r) for r in together] == [outcome(project, r) for r in alone]
    assert {played.id for played in seen if played.status == "finished"} == {r.id for r in alone}
