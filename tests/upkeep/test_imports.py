import json

import pytest

from alner_tui.errors import AlnerError
from alner_tui.store import Project, importing
from alner_tui.store.ledger import Ledger
from alner_tui.store.pool import unanswered
from alner_tui.store.sentences import read_examples
from alner_tui.store.training import TrainingData
from alner_tui.workflows.live import LiveEngine
from tests.formats.tools import put, read, row, rows_of, run
from tests.helpers import toy_documents
from tests.tui.labeller.sittings import sitting
from tests.upkeep.steps import answer, bring, documents, marks, new_project

TEXT = "Had a rash after aspirin."
RASH, ASPIRIN = (6, 10, "ADE"), (17, 24, "Drug")
NOTE = "Came in on Monday. Had a rash on both arms. Started on senna. Will be seen in a week."


@pytest.fixture
def project(tmp_path):
    return new_project(tmp_path, "Drug", "ADE")


def listed(project):
    return json.loads(run("imports", "list", "-p", project, "--json").out)


def test_the_good_file_again_puts_right_a_wrong_one(project):
    for spans in ([RASH], [], [RASH]):
        said = bring(project, [row("a", TEXT, *spans)])
    assert "1 spans" in said.out
    assert marks(project) == {"a": [("ADE", "rash")]}


def test_any_import_can_be_undone_but_only_once(project):
    bring(project, [row("a", TEXT, RASH)])
    bring(project, [row("a", TEXT, ASPIRIN), row("b", "Fine.")])
    bring(project, [row("c", "Well.")])
    assert "1 documents, 1 spans" in run("imports", "undo", "-p", project, 2).out
    assert marks(project) == {"a": [("ADE", "rash")], "c": []}
    assert [(i["documents"], i["is_undone"]) for i in listed(project)] == [
        (1, False),
        (0, True),
        (1, False),
    ]
    for number, message in ((2, "undone already"), (9, "no import 9")):
        with pytest.raises(AlnerError, match=message):
            run("imports", "undo", "-p", project, number)


def test_an_undo_leaves_what_people_did_and_what_a_later_import_held(project):
    bring(project, [{"id": "a", "text": TEXT}, row("b", "A rash.", (2, 6, "ADE")), row("c", "No.")])
    bring(project, [row("b", "A rash.", (2, 6, "ADE"))])
    answer(project, "rash")
    run("imports", "undo", "-p", project, 1)
    assert marks(project) == {"a": [("ADE", "rash")], "b": [("ADE", "rash")]}


def test_an_undo_takes_the_types_that_came_with_it(tmp_path):
    project = new_project(tmp_path)
    bring(project, [row("a", TEXT, RASH)])
    bring(project, [row("b", TEXT, (0, 3, "Gene"))])
    assert "Gene" in run("imports", "undo", "-p", project, 2).out
    assert Project(project).types().names == ("ADE",)


def test_nothing_is_deleted_from_under_a_labeller(project):
    bring(project, [{"id": "a", "text": TEXT}])
    with sitting(Project(project)), pytest.raises(AlnerError, match="Someone is labelling"):
        run("imports", "undo", "-p", project, 1)


def test_predictions_come_back_as_suggestions(project, tmp_path):
    bring(project, [row(str(n), TEXT, RASH, ASPIRIN) for n in range(9)])
    run("train", "-p", project)
    notes = put(tmp_path / "new.txt", TEXT + " Walked far.")
    run("predict", project, notes, "-o", out := tmp_path / "out.jsonl", "--types", "ADE")
    assert "1 spans are suggestions" in run("import", "-p", project, out).out
    new = documents(project)["new"]
    assert (new.spans, new.labelled, len(new.suggestions)) == ((), (), 1)
    assert len(read_examples(Project(project))) == 9


def test_prodigy_rows_without_an_answer_are_suggestions(project):
    bring(project, [row("a", TEXT, RASH, _input_hash=1, _task_hash=2)])
    assert read_examples(Project(project)) == []
    assert len(documents(project)["a"].suggestions) == 1


def test_a_labeller_sees_all_of_an_import_that_ended_while_they_worked(project):

    bring(project, [{"id": "a", "text": TEXT}])
    ledger = Ledger(Project(project)).read_all()

    def slowly():
        yield from toy_documents(importing.BATCH)
        answer(project, "rash")
        ledger.catch_up()
        assert len(ledger.entries) == 1

    importing.import_documents(Project(project), slowly())
    assert ledger.catch_up() and len(ledger.entries) == importing.BATCH + 1


def test_sentences_that_were_read_for_one_type_are_still_asked(project):
    bring(project, [row("a", TEXT, ASPIRIN)], "--covers", "Drug")
    opened = Project(project)
    assert [s.text for s in unanswered(opened.db, TrainingData(opened).shuffled(0))] == [TEXT]


@pytest.mark.parametrize("format_", ["jsonl", "conll", "brat"])
def test_what_was_held_out_stays_so_in_a_new_project(tmp_path, format_):
    first, second = (new_project(tmp_path / name, "ADE", held_out_share=0.5) for name in "ab")
    rows = [row(f"n{n}", f"Rash {n}.", (0, 4, "ADE")) for n in range(12)]
    bring(first, rows, "--text-only")
    bring(first, rows)
    bring(first, [row("t", "Rash again.", (0, 4, "ADE"))], "--split", "test")
    out = tmp_path / "out" / ("labels" if format_ == "brat" else f"labels.{format_}")
    run("export", "annotations", "-p", first, "--format", format_, "-o", out)
    run("import", "-p", second, out)
    before, after = (
        sorted(e.sentence.text for e in TrainingData(Project(p)).examples())
        for p in (first, second)
    )
    assert before == after and 0 < len(after) < 12
    assert sum(len(read(path)) for path in out.parent.iterdir()) == 13
    if format_ == "jsonl":
        assert documents(first) == documents(second)


def test_an_amended_note_keeps_its_labels(project):
    bring(project, [{"id": "a", "text": NOTE}, {"id": "b", "text": TEXT}])
    answer(project, "rash")
    answer(project, "senna", "Drug")
    amended = "Seen today. " + NOTE.replace("on senna", "on senna twice daily")
    said = bring(project, [{"id": "a", "text": amended}, {"id": "b", "text": TEXT}])
    assert "1 notes were amended; 1 were there already" in said.out
    assert marks(project)["a"] == [("ADE", "rash")]
    (carried,) = documents(project)["a"].suggestions
    assert amended[carried.span.start : carried.span.end] == "senna"
    assert marks(project, replaced=True) == {"a@v1": [("Drug", "senna")]}
    run("imports", "undo", "-p", project, 2)
    assert documents(project)["a"].text == NOTE
    assert marks(project)["a"] == [("ADE", "rash"), ("Drug", "senna")]


def test_amendments_can_be_skipped(project):
    bring(project, [{"id": "a", "text": NOTE}])
    bring(project, [{"id": "a", "text": NOTE + " Addendum: well."}], "--amended", "skip")
    assert documents(project)["a"].text == NOTE


def test_a_patients_note_may_be_rewritten_whole(project):
    bring(project, [{"id": "a", "doc": "p1", "text": NOTE}])
    assert "share little" in bring(project, [{"id": "a", "doc": "p1", "text": "Void."}]).err
    assert documents(project)["a"].text == "Void."


def test_every_id_that_unrelated_notes_share_is_named(project):
    bring(project, [{"id": name, "text": NOTE} for name in "abc"])
    others = [{"id": name, "text": "Knee pain since a fall."} for name in "abcd"]
    with pytest.raises(AlnerError, match=r"(?s)'a'.*'b'.*'c'"):
        bring(project, others)
    assert len(listed(project)) == 1
    bring(project, others, "--skip-bad")
    assert [d.text == NOTE for d in documents(project).values()] == [True, True, True, False]


def test_unknown_keys_of_a_span_are_kept_or_counted(project):
    span = {"start": 6, "end": 10, "label": "ADE", "severity": "mild"}
    said = bring(project, [{"id": "a", "text": TEXT, "spans": [span]}])
    assert "severity" in said.err or "severity" in repr(documents(project)["a"].spans)


def test_chosen_columns_come_out_with_spans_and_never_with_results(project, tmp_path):

    table = "note_id,patient_id,ward,surname,text\n" + f"n1,p1,Larch,Quimby,{TEXT}\n"
    run("import", "-p", project, path := put(tmp_path / "t.csv", table), "--columns", "ward")
    bring(project, [row(str(n), f"{TEXT} {n}", RASH) for n in range(9)])
    run("export", "annotations", "-p", project, "-o", tmp_path / "all.jsonl")
    assert rows_of(tmp_path / "all.jsonl")[0]["meta"] == {"ward": "Larch"}
    run("train", "-p", project)
    run("predict", project, path, "--columns", "ward", "-o", tmp_path / "cases.csv")
    header, case = (tmp_path / "cases.csv").read_text("utf-8").splitlines()
    assert header.endswith(",ward") and case.endswith(",Larch")
    LiveEngine(opened := Project(project), opened.settings()).step()
    run("export", "results", "-p", project, "--with-text")
    assert not any(b"Larch" in own.read_bytes() for own in (project / "results").iterdir())


def test_a_large_projects_counts_are_right_from_the_start(tmp_path):
    project, lines = new_project(tmp_path, "ADE"), 5_100  # More than one page of the label log.
    spans = ((6 * n, 6 * n + 4, "ADE") for n in range(lines))
    bring(project, [row("a", "Rash.\n" * lines, *spans)], "--sentences", "line")
    (ledger := Ledger(Project(project))).catch_up()
    assert ledger.spans["ADE"] == lines
