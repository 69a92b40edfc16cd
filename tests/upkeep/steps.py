"""Short ways to import rows, label them and read a project back."""

from collections import Counter

from alner_tui.store import Project
from alner_tui.store.exporting import Selected, whole_documents
from alner_tui.store.labels import Label, append_label
from alner_tui.store.sentences import read_sentences
from alner_tui.text import Span
from tests.formats.tools import lines, mentions, put, run


def new_project(folder, *types, held_out_share=0):
    options = {"learner": "features", "labelling": {"held_out_share": held_out_share}}
    return Project.create(folder / "p", types, options).root


def bring(project, rows, *flags):
    path = put(project.parent / "rows.jsonl", lines(*rows))
    return run("import", "-p", project, path, *flags)


def answer(project, words, label="ADE", by="ana"):
    """A person marks the words in the first sentence that has them."""
    opened = Project(project)
    sentence = next(s for s in read_sentences(opened) if words in s.text)
    span = Span(start := sentence.text.index(words), start + len(words), label)
    append_label(opened.db, Label(sentence.id, "accept", by, (span,)), opened.types())


def documents(project, **selected):
    records = whole_documents(Project(project), Counter(), Selected(**selected))
    return {record.document.id: record.document for record in records}


def marks(project, **selected):
    return {name: mentions(document) for name, document in documents(project, **selected).items()}


def files_holding(folder, text):
    files = (path for path in folder.rglob("*") if path.is_file())
    return [path.name for path in files if text.encode() in path.read_bytes()]
