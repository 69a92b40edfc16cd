import json
from dataclasses import replace

from alner_tui.analysis.corpus import survey
from alner_tui.store import Project
from alner_tui.store.importing import import_documents
from alner_tui.store.labels import Label, append_label
from alner_tui.text import Document, Span
from tests.helpers import alner, marked


def faulty_project(folder):
    project = Project.create(folder)
    nested = marked("nested", "Has {Reason|lung cancer}.")
    train = [
        marked("a", "A {ADE|Rash} came. Took {Drug|metformin}{Dose|500}mg.", "patient 1"),
        marked("b", "For {Reason|rash} and {ADE|rash}.", "patient 1"),
        marked("cut", "On {Drug|warf}arin and {Drug|heparin }now."),
        marked("crossing", "Had {ADE|pain. Then more}."),
        replace(nested, spans=(*nested.spans, Span(4, 8, "Site"))),
        Document("raw", "Well. Home today."),
        Document("copy", "WELL.  Home today."),
    ]
    import_documents(project, train)
    import_documents(project, [marked("t", "Well. Gave it {Route|po}.", "patient 1")], "test")
    return project


def test_each_check_finds_its_case_and_no_other(tmp_path):
    splits = survey(faulty_project(tmp_path))
    found = {
        (split, name): [case.place for case in finding.cases]
        for split, statistics in splits.items()
        for name, finding in statistics.checks.items()
        if finding.count
    }
    assert found == {
        ("train", "duplicate_documents"): ["copy"],
        ("train", "duplicate_sentences"): ["copy at 0-5", "copy at 7-18"],
        ("train", "cut_words"): ["cut at 3-7"],
        ("train", "padded_spans"): ["cut at 16-24"],
        ("train", "crossing_spans"): ["crossing at 4-19"],
        ("train", "overlapped_spans"): ["nested at 4-15"],
        ("train", "conflicts"): ["ADE 2 (a at 2-6), Reason 1 (b at 4-8)"],
        ("test", "shared_with_train"): ["t at 0-5"],
        ("test", "groups_in_train"): ["patient 1"],
        ("test", "untrained_types"): ["Route"],
    }


def test_json_has_every_split_and_no_text(tmp_path):
    faulty_project(tmp_path)
    printed = alner("status", "-p", tmp_path, "--json").stdout
    keys = ("documents", "sentences", "labelled", "spans")
    counts = {split: [row[key] for key in keys] for split, row in json.loads(printed).items()}
    assert counts == {"train": [7, 11, 7, 10], "validation": [0] * 4, "test": [1, 2, 2, 1]}
    assert "rash" not in printed.lower()
    assert '"rash": ADE 2' in alner("status", "-p", tmp_path).stdout


def test_a_disputed_sentence_is_not_labelled(tmp_path):
    project = Project.create(tmp_path)
    import_documents(project, [marked("a", "Took {Drug|aspirin}.")])
    append_label(project.db, Label(1, "accept", "second"), project.types())
    train = survey(project)["train"]
    assert (train.labelled, train.checks["disputed"].count) == (0, 1)


def test_text_cannot_steer_the_terminal(tmp_path):
    import_documents(Project.create(tmp_path), [marked("a", "On {Drug|\x1bwarf}arin.")])
    printed = alner("status", "-p", tmp_path).stdout
    assert "warf" in printed
    assert "\x1b" not in printed
