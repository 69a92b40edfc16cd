import time

from alner_tui.labelling.review import annotator_agreement, review_lists
from alner_tui.labelling.task_maker import SECOND_OPINION
from alner_tui.store.labels import CHECK
from alner_tui.store.ledger import Ledger
from alner_tui.store.pool import LEASE_SECONDS
from alner_tui.store.sample import freeze_sample, read_sample
from alner_tui.store.sentences import read_examples
from alner_tui.store.types import add_type, merge_types, rename_type
from alner_tui.text import Document, Span
from alner_tui.text.sentences import SentenceMode
from alner_tui.tui.labeller.session import Session
from tests.helpers import marked
from tests.tui.labeller.sittings import add_notes, project_of, saved, search, sitting


def text_of(session):
    return session.visit.task.sentence.text


def accept_all(session):
    tasks = []
    while session.visit:
        tasks.append(session.visit.task)
        session.accept()
    return tasks


def listed(session, name, words=""):
    ids = None if name == "Everything" else review_lists(session.tasks)[name]
    return search(session, words, ids).sentences


def open_list(session, name):
    session.start_detour(listed(session, name), 0, name)


def test_a_repeat_is_asked_once_but_not_under_another_heading(tmp_path):
    notes = ["No acute distress."] * 50 + ["Allergies:\nRash.", "Hospital Course:\nRash."]
    with sitting(project_of(tmp_path, notes, mode=SentenceMode.AUTO)) as session:
        asked = [task.sentence.text for task in accept_all(session)]
    assert (asked.count("No acute distress."), asked.count("Rash.")) == (1, 2)


def test_empty_is_a_negative_and_a_skip_is_unknown_until_revisited(tmp_path):
    project = project_of(tmp_path, ["Vitals stable.", "has sepsis"])
    with sitting(project) as session:
        while session.visit:
            session.skip() if "sepsis" in text_of(session) else session.accept()
    assert saved(project) == {"Vitals stable.": []}
    with sitting(project) as session:
        assert session.visit is None
        open_list(session, "Skipped")
        session.accept()
        assert not listed(session, "Skipped")
    assert "has sepsis" in saved(project)


def test_with_no_labels_the_lexicon_chooses_and_marks(tmp_path):
    notes = [f"Walked {n} metres." for n in range(60)] + ["Nausea after warfarin."]
    with sitting(project_of(tmp_path, notes)) as session:
        assert session.visit.editor.spans == [Span(13, 21, "Drug")]
        assert "on the list for" in session.visit.task.reason
        assert session.visit.task.origin == session.tasks.settings.strategy[0]


def test_undo_reopens_the_last_sentence_and_redo_saves_it_again(tmp_path):
    project = project_of(tmp_path, ["Gave aspirin.", "Gave heparin."])
    with sitting(project) as session:
        first = text_of(session)
        session.accept()
        second, before = text_of(session), saved(project)
        session.undo()
        assert (text_of(session), saved(project)) == (first, {})
        session.redo()
        assert (text_of(session), saved(project)) == (second, before)
        session.undo()
    with sitting(project) as session:
        assert len(accept_all(session)) == 2


def test_going_back_corrects_a_sentence_of_an_earlier_sitting(tmp_path):
    project = project_of(tmp_path, ["Gave aspirin."])
    with sitting(project) as session:
        session.accept()
    with sitting(project) as session:
        session.step(-1)
        session.visit.editor.replace_all()
        session.accept()
        assert session.tasks.ledger.spent.sentences == 1
    assert saved(project) == {"Gave aspirin.": []}


def test_a_flag_keeps_its_note_until_it_is_taken_off(tmp_path):
    with sitting(project_of(tmp_path, ["Gave aspirin."])) as session:
        session.set_flag("dose?")
        session.accept()
        open_list(session, "Flagged")
        assert session.flag.note == "dose?"
        session.set_flag("")
        assert not listed(session, "Flagged")


def test_idle_time_is_left_out(tmp_path):
    project = project_of(tmp_path, ["Gave aspirin."])
    with sitting(project) as first:
        session = Session(first.tasks, iter([0, 4, 904, 907]).__next__)
        for _ in range(3):
            session.count_time()
        session.accept()
    assert Ledger(project).read_all().spent.seconds == 7


def test_a_new_type_is_unknown_in_earlier_sentences_until_a_second_look(tmp_path):
    project = project_of(tmp_path, ["Gave aspirin daily."])
    with sitting(project) as session:
        session.accept()
    add_type(project.db, "Frequency")
    assert not read_examples(project)[0].offers("Frequency")
    with sitting(project) as session:
        open_list(session, "Second look")
        session.accept()
        assert not listed(session, "Second look")
    assert read_examples(project)[0].offers("Frequency")


def test_a_rename_or_merge_under_an_open_sentence_loses_nothing(tmp_path):
    project = project_of(tmp_path, ["Nausea after warfarin.", "Nausea after heparin."])
    with sitting(project) as session:
        session.visit.editor.mark("ADE")
        session.accept()
        session.visit.editor.mark("ADE")
        rename_type(project.db, "Drug", "Thing")
        merge_types(project.db, "ADE", "Thing")
        session.accept()
    assert [[label for _, label in own] for own in saved(project).values()] == [["Thing"] * 2] * 2


def test_two_people_are_never_served_one_sentence_by_accident(tmp_path):
    project = project_of(tmp_path, [f"Walked {n} metres." for n in range(15)] * 2, overlap=0)
    with sitting(project, "ana") as ana, sitting(project, "ben") as ben:
        asked = []
        while sessions := [session for session in (ana, ben) if session.visit]:
            for session in sessions:
                asked.append(text_of(session))
                session.accept()
    assert len(asked) == len(set(asked)) == 15


def test_a_lease_expires(tmp_path, monkeypatch):
    project = project_of(tmp_path, ["Gave aspirin."])
    with sitting(project, "ana"), sitting(project, "ben") as ben:
        assert ben.visit is None
        later = time.time() + LEASE_SECONDS + 1
        monkeypatch.setattr(time, "time", lambda: later)
        ben.fill()
        assert text_of(ben) == "Gave aspirin."


def test_a_shared_sentence_is_blind_and_trains_only_once_settled(tmp_path):
    project = project_of(tmp_path, ["Nausea after warfarin."], overlap=1)
    with sitting(project, "ana") as ana:
        ana.visit.editor.mark("ADE")
        ana.accept()
        assert ana.visit is None
    with sitting(project, "ben") as ben:
        task = ben.visit.task
        assert (task.origin, task.spans, task.terms) == (SECOND_OPINION, (), ())
        assert not listed(ben, "Type Drug")
        assert ben.tasks.reopen(task.sentence.id, as_reviewer=True).spans == ()
        ben.visit.editor.replace_all([Span(13, 21, "Drug")])
        ben.accept()
        assert saved(project) == {}
        open_list(ben, "Disagreements")
        assert set(ben.visit.task.versions) == {"ana", "ben"}
        ben.accept()
        shared, counts = annotator_agreement(ben.tasks.ledger)
    assert saved(project) == {"Nausea after warfarin.": [("warfarin", "Drug")]}
    assert (shared, *(counts["strict"][t].score.f1 for t in ("Drug", "ADE"))) == (1, 1, 0)


def test_imported_labels_are_not_asked_again_and_can_be_corrected(tmp_path):
    project = project_of(tmp_path, [marked("old", "Gave {ADE|aspirin}.")])
    with sitting(project) as session:
        assert session.visit is None
        open_list(session, "By import")
        session.visit.editor.hop(1)
        session.visit.editor.mark("Drug")
        session.accept()
    assert saved(project) == {"Gave aspirin.": [("aspirin", "Drug")]}


def test_spans_of_a_partly_read_sentence_are_shown_and_kept(tmp_path):
    gapped = Span(0, 18, "ADE", ((0, 4), (15, 18)))
    project = project_of(tmp_path, [Document("old", "left and right arm", (gapped,))])
    with sitting(project) as session:
        session.accept()
    assert read_examples(project)[0].spans == (gapped,)


def test_undoing_a_correction_and_its_edit_lets_the_labelling_go_on(tmp_path):
    with sitting(project_of(tmp_path, ["Gave aspirin.", "Gave heparin."])) as session:
        session.accept()
        second = text_of(session)
        session.step(-1)
        session.visit.editor.replace_all()
        session.accept()
        session.undo()
        session.undo()
        session.accept()
        assert text_of(session) == second


def test_checks_are_mixed_in_bare_and_keep_their_members_after_an_import(tmp_path):
    project = project_of(tmp_path, [f"Gave aspirin {n}." for n in range(60)], held_out_share=0.3)
    with sitting(project) as session:
        freeze_sample(project, session.tasks.lexicon)
        members, tasks = read_sample(project.db), accept_all(session)
        add_notes(project, [f"Gave heparin {n}." for n in range(10)], "more")
        freeze_sample(project, session.tasks.lexicon)
        later = {member.sentence for member in set(read_sample(project.db)) - set(members)}
        assert later and not later & set(listed(session, "Everything", "HEPARIN"))
    checks = [task for task in tasks if task.origin == CHECK]
    assert [task.origin == CHECK for task in tasks[:10]].count(True) == 2
    assert {task.sentence.id for task in checks} == {member.sentence for member in members}
    assert all(task.inclusion and not task.spans and not task.terms for task in checks)
    assert set(members) < set(read_sample(project.db))
