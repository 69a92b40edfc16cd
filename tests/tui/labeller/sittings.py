"""Small labelling projects, and a labeller open on one."""

import asyncio
from contextlib import asynccontextmanager, closing, contextmanager

from alner_tui.labelling.search import Search
from alner_tui.store import Project
from alner_tui.store.importing import import_documents
from alner_tui.store.search_index import SearchIndex, update_index
from alner_tui.store.sentences import read_examples
from alner_tui.text import Document
from alner_tui.text.sentences import SentenceMode
from alner_tui.tui.labeller import open_labeller


def project_of(folder, texts, types=("Drug", "ADE"), mode=SentenceMode.RECORD, **labelling):
    settings = {"learner": "features", "labelling": {"held_out_share": 0, **labelling}}
    project = Project.create(folder, types, settings)
    add_notes(project, texts, mode=mode)
    return project


def add_notes(project, texts, prefix="note", mode=SentenceMode.RECORD):
    documents = [
        Document(f"{prefix}-{n}", text) if isinstance(text, str) else text
        for n, text in enumerate(texts)
    ]
    import_documents(project, documents, "train", mode)


@contextmanager
def sitting(project, annotator="ana"):
    """A session with no screen and no engine."""
    with open_labeller(Project(project.root), annotator, runs_engine=False) as app:
        app.session.tasks.ledger.read_all()
        yield app.session


@asynccontextmanager
async def labelling(project, annotator="ana", runs_engine=False, **flags):
    with open_labeller(Project(project.root), annotator, flags, runs_engine) as app:
        async with app.run_test(size=(80, 24)) as pilot:
            yield pilot


async def until(condition):
    async with asyncio.timeout(120):
        while not condition():
            await asyncio.sleep(0.05)


def search(session, words, within=None):
    update_index(session.tasks.project)
    with closing(SearchIndex(session.tasks.project)) as index:
        return Search(session.tasks, index).find(words, within)


def shown(app):
    return "\n".join(strip.text for strip in app.screen._compositor.render_strips())


def saved(project):
    """The mentions of each labelled sentence, by its text."""
    return {
        example.sentence.text: [
            (example.sentence.text[span.start : span.end], span.label) for span in example.spans
        ]
        for example in read_examples(project)
    }
