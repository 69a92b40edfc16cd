from tests.tui.labeller.sittings import project_of, saved, sitting


def test_an_edit_after_going_back_is_kept_as_a_draft_on_quitting(tmp_path):
    project = project_of(tmp_path, ["Gave aspirin."])
    with sitting(project) as session:
        session.accept()
        session.step(-1)
        session.visit.editor.replace_all()
        session.keep_draft()
    assert saved(project) == {"Gave aspirin.": [("aspirin", "Drug")]}
    with sitting(project) as session:
        assert session.visit.editor.spans == []
        session.accept()
    assert saved(project) == {"Gave aspirin.": []}


def test_a_skipped_sentences_suggestions_are_still_suggestions(tmp_path):
    with sitting(project_of(tmp_path, ["Gave aspirin."])) as session:
        marks = dict(session.visit.editor.marks)
        session.skip()
        session.step(-1)
        assert session.visit.editor.marks == marks and list(marks.values()) == [True]
