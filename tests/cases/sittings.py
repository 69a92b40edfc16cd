"""A project of a few notes, reviewed with the lexicon alone, so that no model is loaded."""

from alner_tui.store import Project
from alner_tui.store.importing import import_documents
from alner_tui.text import Document
from alner_tui.workflows.cases.review import Review
from alner_tui.workflows.cases.search import CaseSearch
from alner_tui.workflows.cases.subject import open_subject

RASH = "He developed a rash after amoxicillin."
BLEED = "She had epistaxis due to warfarin."
SETTINGS = {"learner": "features", "labelling": {"held_out_share": 0}}


def add_notes(project, *notes, split="train"):
    """Each is a patient and a text, and perhaps the note's columns."""
    (first,) = project.db.execute("SELECT count(*) FROM documents").fetchone()
    documents = [
        Document(f"note-{n}", text, group=patient, meta=meta[0] if meta else {})
        for n, (patient, text, *meta) in enumerate(notes, first + 1)
    ]
    import_documents(project, documents, split)


def project_of(folder, *notes, types=(), **settings):
    project = Project.create(folder, types, SETTINGS | settings)
    add_notes(project, *notes)
    return project


def subject_of(project, label=None):
    return open_subject(Project(project.root), project.settings(), label)


def searched(project, label=None):
    search = CaseSearch(subject_of(project, label))
    while search.step():
        pass
    return search


def open_cases(project, label=None):
    return [(case.patient, case.evidence.words) for case in searched(project, label).cases()]


def sitting(project, seat=0, label=None):
    searched(project, label)
    review = Review(subject_of(project, label), f"reviewer-{seat}", seat)
    review.poll()
    return review


def answer_all(review, is_true=lambda visit: True):
    while review.visit:
        review.decide(is_true(review.visit))


def decided(project, label=None):
    cases = subject_of(project, label).book.cases()
    return sorted((case.patient, case.evidence.words, case.state) for case in cases)
