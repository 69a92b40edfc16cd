"""What files from outside, and a type that is added later, do to the queue."""

import json

from alner_tui.labelling.review import review_lists
from alner_tui.store.queue import QueuedSentence, write_queue
from alner_tui.store.sentences import sentences_by_id
from alner_tui.store.types import add_type
from alner_tui.text import Document, Span
from alner_tui.workflows.live import LiveEngine
from alner_tui.workflows.steering import DISAGREEMENT
from tests.formats.tools import put, run
from tests.helpers import marked, toy_documents
from tests.tui.labeller.sittings import add_notes, project_of, sitting

ODD = "Walked 7 metres today, with zorbitis."


def suggest(project, rows):
    lines = (json.dumps({"id": name, "spans": {"ADE": quotes}}) for name, quotes in rows.items())
    run("import", "-p", project.root, put(project.root.parent / "llm.jsonl", "\n".join(lines)))


def test_the_models_adverse_event_is_suggested_and_a_lexicons_symptom_is_not(tmp_path):
    project = project_of(tmp_path, ["Nausea, then a rash."])
    write_queue(project.runs_db, [QueuedSentence(1, "lc", "", (Span(15, 19, "ADE"),))])
    with sitting(project) as session:
        assert session.visit.editor.marks == {Span(15, 19, "ADE"): True}


def test_a_file_steers_the_queue_where_the_model_disagrees_and_is_scored(tmp_path):
    notes = [Document(f"bare-{n}", f"Started aspirin at {n} o'clock.") for n in range(150)]
    project = project_of(tmp_path / "p", [*toy_documents(40), *notes, Document("odd", ODD)])
    suggest(project, {"odd": ["zorbitis", "metres"]})
    LiveEngine(project, project.settings()).step()
    with sitting(project) as session:
        task, editor = session.visit.task, session.visit.editor
        assert (task.sentence.text, task.origin) == (ODD, DISAGREEMENT)
        assert "llm.jsonl sees ADE here, and the model does not" in task.reason
        assert list(task.sources.values()) == ["llm.jsonl"] * 2
        editor.hop(1)
        editor.delete()
        session.accept()
    assert "ADE 1 of 2 1 of 1" in " ".join(run("suggestions", "-p", project.root).out.split())


def test_the_second_look_begins_where_the_new_type_is_likely(tmp_path):
    older = [marked("likely", "Has some zorbitis today."), *toy_documents(30)]
    project = project_of(tmp_path, [Document(d.id, d.text) for d in older])
    with sitting(project) as session:
        while session.visit:
            session.accept()
    add_type(project.db, "Finding")
    add_notes(project, [marked("new", "Known {Finding|zorbitis}.")])
    LiveEngine(project, project.settings()).step()
    with sitting(project) as session:
        ids = review_lists(session.tasks)["Second look"]
        assert len(ids) > 20 and sentences_by_id(project, ids)[ids[0]].document == "likely"
        session.start_detour(ids, 0, "Second look")
        assert session.visit.editor.marks == {Span(9, 17, "Finding"): True}
