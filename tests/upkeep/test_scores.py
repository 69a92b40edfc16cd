import random
from dataclasses import replace

import pytest

from alner_tui.active.sampling import SampleMember, asking_order, focused, stratum_sizes
from alner_tui.export.model import export_model
from alner_tui.export.model_card import score_rows
from alner_tui.store import Project
from alner_tui.store.checks import read_checks
from alner_tui.store.importing import import_documents
from alner_tui.store.labels import CHECK, Label, append_label
from alner_tui.store.models import current_model
from alner_tui.store.queue import LABELLING, read_queue
from alner_tui.store.runs import RunStore
from alner_tui.store.sample import read_sample
from alner_tui.store.sentences import read_sentences, sentences_by_id
from alner_tui.store.training import TrainingData
from alner_tui.store.types import add_type
from alner_tui.text import Document
from alner_tui.workflows.live import LiveEngine
from alner_tui.workflows.provenance import code_fingerprint
from alner_tui.workflows.train import train
from tests.formats.tools import put, run
from tests.helpers import marked, toy_documents
from tests.upkeep.steps import new_project

GOLD = {document.id: document for document in toy_documents(500)}


def bare(documents):
    return [Document(document.id, document.text, group=document.group) for document in documents]


def play(project):
    engine = LiveEngine(project, project.settings())
    engine.step()
    return engine


def label(project, sentences, origin, gold=GOLD):
    types = project.types()
    for sentence in list(sentences):
        spans = tuple(span for span in gold[sentence.document].spans if span.label in types)
        append_label(project.db, Label(sentence.id, "accept", "ana", spans, origin=origin), types)


def next_checks(project, count):
    return sentences_by_id(project, list(asking_order(read_sample(project.db)))[:count]).values()


def labelled_project(folder, *types, checks=60):
    project = Project(new_project(folder, *types, held_out_share=0.4))
    project.db.execute("PRAGMA synchronous = OFF")
    import_documents(project, bare(GOLD.values()))
    play(project)
    label(project, TrainingData(project).shuffled(0), "random")
    label(project, next_checks(project, checks), CHECK)
    return project


@pytest.fixture
def project(tmp_path):
    return labelled_project(tmp_path, "Drug")


def test_a_patients_folder_is_held_out_whole(tmp_path):
    project = new_project(tmp_path, "ADE", held_out_share=0.5)
    for patient in "Abara Bell Chen Diaz Evans Farah Gill Hunt".split():
        for day in range(3):
            put(tmp_path / "notes" / patient / f"day{day}.txt", f"{patient} is well on day {day}.")
    run("import", "-p", project, tmp_path / "notes")
    held_out, pool = (
        {s.text.split()[0] for s in read_sentences(Project(project), held_out=side)}
        for side in (True, False)
    )
    assert held_out and pool and not held_out & pool


def test_a_near_copy_of_training_text_is_no_check(tmp_path):
    project = Project(new_project(tmp_path, "ADE"))
    copied = "She came out in a {ADE|rash} on both arms two days after starting the drug."
    notes = bare([marked("copy", copied.replace("She", "Today she")), marked("own", "Is well.")])
    import_documents(project, notes, "held-out")
    play(project)
    assert len(read_checks(project).members) == 2
    import_documents(project, [marked("original", copied)])
    assert len(read_checks(project).members) == 1


def test_a_score_says_which_text_it_speaks_for(project):
    before = train(project, {}).scores
    amended = [Document(d.id, d.text + " Addendum: none.") for d in toy_documents(30)]
    others = [Document(f"x{n}", f"Knee film {n} was normal.") for n in range(200)]
    import_documents(project, [*amended, *others])
    for _ in "before the engine has seen them", "and after":
        assert "of import 1, not for import 2." in run("train", "-p", project.root).out
        play(project)
    assert train(project, {}).scores.types["Drug"].interval == before.types["Drug"].interval


def test_labelled_copies_of_checks_neither_train_nor_score(project):
    checks = {example.sentence.text for example in read_checks(project).examples}
    import_documents(project, [replace(d, id=f"copy {d.id}", spans=()) for d in GOLD.values()])
    assert not checks & {e.sentence.text for e in TrainingData(project).examples()}
    assert train(project, {}).scores.seen_in_training == 0


def test_imported_labels_of_held_out_notes_are_no_checks(tmp_path):
    project = labelled_project(tmp_path, "Drug", "ADE", checks=0)
    import_documents(project, GOLD.values())
    assert train(project, {}).scores is None


def test_a_correction_to_a_check_changes_no_score(project):
    before = train(project, {}).scores
    for example in read_checks(project).examples:
        for action in ("accept", "settle"):
            row = Label(example.sentence.id, action, "ana", origin="review")
            append_label(project.db, row, project.types())
    assert train(project, {}).scores == before and before.types["Drug"].f1 > 0.9


def test_a_type_added_midway_leaves_no_micro_and_says_what_it_needs(project):
    assert train(project, {}).scores.types["micro"]
    add_type(project.db, "ADE")
    label(project, TrainingData(project).shuffled(0), "random")
    scores = train(project, {}).scores
    assert scores.types["Drug"] and not scores.types["ADE"] and not scores.types["micro"]
    assert "more checks" in run("train", "-p", project.root).out


def test_a_test_split_that_is_older_than_a_type_gives_no_micro(project):
    import_documents(project, [marked("t", "On {Drug|heparin}.")], "test")
    add_type(project.db, "ADE")
    label(project, TrainingData(project).shuffled(0), "random")
    scores = train(project, {}).scores
    assert scores.types["Drug"] and scores.types["ADE"] is scores.types["micro"] is None


def test_a_test_split_that_shares_patients_with_training_is_also_scored_without_them(project):
    test = [marked("t1", "On {Drug|heparin} now."), marked("t2", "{Drug|Walked} far.")]
    trained = [e.sentence.group for e in TrainingData(project).examples()]
    import_documents(project, [replace(test[0], group=trained[0]), test[1]], "test")
    scores = train(project, {}).scores
    assert scores.seen_in_training == 1 and scores.unseen_f1["Drug"] == 0 < scores.types["Drug"].f1


def test_skipped_checks_are_counted_in_the_scope(project):
    *_, sentence = next_checks(project, 999)
    append_label(project.db, Label(sentence.id, "skip", "ana", origin=CHECK), project.types())
    assert train(project, {}).scores.sample.scope.endswith("not for 1 skipped check.")


def test_too_few_checks_say_how_many_more(tmp_path):
    sample = train(labelled_project(tmp_path, "Drug", checks=4), {}).scores.sample
    assert not sample.imports and sample.needed["Drug"] >= 16


def test_sixty_checks_give_a_rare_types_precision(tmp_path):
    texts = [
        f"Seen on day {n}." if n % 40 else f"Had {{Fall|a fall}} on day {n}." for n in range(2_400)
    ]
    gold = {str(n): marked(str(n), text) for n, text in enumerate(texts)}
    project = Project(new_project(tmp_path, "Fall", held_out_share=0.4))
    project.db.execute("PRAGMA synchronous = OFF")
    import_documents(project, bare(gold.values()))
    engine = play(project)
    label(project, next_checks(project, 10), CHECK, gold)
    label(project, TrainingData(project).text(400), "random", gold)
    assert engine.step()
    answered = {example.sentence.id for example in read_checks(project).examples}
    label(project, [s for s in next_checks(project, 60) if s.id not in answered][:50], CHECK, gold)
    scores = train(project, {}).scores
    precision, low, high = scores.sample.precisions["Fall"]
    assert 0.7 < low < precision == high == 1
    assert all("(" in cell for cell in score_rows(scores)[0][2:5])


def test_checks_keep_known_chances_when_a_model_moves_them():
    """The weights add up to the true number of events, though a model aimed the later checks."""
    rng, totals = random.Random(0), []
    events, marks = set(range(0, 60, 2)) | set(range(500, 520)), range(40)
    scores = {"ADE": {n: 1 if n in marks else 0.5 - n / 2_000 for n in range(600)}}
    for revision in range(300):
        members = {n: SampleMember(n, "cue" if n % 3 else "", rng.random()) for n in range(600)}
        asked = list(asking_order([*members.values()]))[:30]
        members |= {m.sentence: m for m in focused([*members.values()], asked, scores, revision)}
        asked += [n for n in asking_order([*members.values()]) if n not in asked][:30]
        sizes, drawn = stratum_sizes(members.values()), stratum_sizes(map(members.get, asked))
        strata = [members[n].stratum for n in events.intersection(asked)]
        totals.append(sum(sizes[stratum] / drawn[stratum] for stratum in strata))
    assert sum(totals) / len(totals) == pytest.approx(len(events), rel=0.05)


def test_a_changed_learner_or_lexicon_is_trained_again(project, tmp_path):
    def exported():
        export_model(project, tmp_path / "out")
        return current_model(project).folder

    first = exported()
    assert exported() == first
    run(
        "lexicon", "add", "-p", project.root, put(tmp_path / "t.txt", "zorbitol"), "--label", "Drug"
    )
    assert (second := exported()) != first
    (project.root / "alner.yaml").write_text("learner: features\nseeds: [7]\n")
    assert exported() != second


def test_a_comment_changes_no_fingerprint():
    plain, commented, other = "x = 1", '"""Why."""\nx = 1  # One.\n', "x = 2"
    assert code_fingerprint([plain]) == code_fingerprint([commented]) != code_fingerprint([other])


def test_a_lexicon_added_while_someone_labels_is_used_in_the_next_round(tmp_path):
    project = Project(new_project(tmp_path, "Food"))
    import_documents(project, [Document("a", "Ate some kohlrabi."), Document("b", "Slept.")])
    engine = play(project)
    run(
        "lexicon", "add", "-p", project.root, put(tmp_path / "t.txt", "kohlrabi"), "--label", "Food"
    )
    assert engine.step() and len(RunStore(project).rounds(LABELLING)) == 2
    assert [s.label for item in read_queue(project.runs_db) for s in item.spans] == ["Food"]
