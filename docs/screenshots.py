"""Remake the pictures in docs/images from real runs on the sample notes.

    python -m docs.screenshots [--learner transformer] [--keep DIR] [--only cases]

The review shows the tutorial's notes, with the default model. The dashboard shows the demo's runs,
over three seeds. The labeller shows the sentence that comes up once a script has entered the
sample's own labels for the first hundred or so.
"""

import argparse
import asyncio
import os
import re
from pathlib import Path
from tempfile import TemporaryDirectory

from alner_tui.config.loading import load_preset
from alner_tui.formats.reading import read_documents
from alner_tui.store import Project
from alner_tui.store.importing import import_documents
from alner_tui.text import Document
from alner_tui.tui.cases import open_review
from alner_tui.tui.dashboard import Dashboard
from alner_tui.tui.labeller import open_labeller
from alner_tui.workflows.demo import prepare_demo
from alner_tui.workflows.simulate import simulate
from benchmarks.labelling_keys import let_the_model_catch_up

IMAGES = Path(__file__).parent / "images"
NOTES = Path(__file__).parent.parent / "sample_data" / "train"
PAGES = {
    "dashboard": ("1", (124, 36)),
    "selections": ("2", (120, 30)),
    "compare": ("3", (120, 30)),
    "errors": ("4", (120, 30)),
}
LABELLED = 100


async def save(pilot, name: str, command: str) -> None:
    """Without the web font that Textual links to, so that a picture loads nothing."""
    await pilot.pause(0.5)
    picture = re.sub(
        r"@font-face \{.*?\}", "", pilot.app.export_screenshot(title=command), flags=re.S
    )
    picture = picture.replace("Fira Code", "Menlo, Consolas, DejaVu Sans Mono")
    (IMAGES / f"{name}.svg").write_text(picture, "utf-8", newline="\n")
    print(IMAGES / f"{name}.svg")


def is_telling(suggested: set[str]) -> bool:
    return "Drug" in suggested and len(suggested) >= 3


async def dashboard(project: Project) -> None:
    for name, (key, size) in PAGES.items():
        async with Dashboard(project).run_test(size=size) as pilot:
            await pilot.press(key)
            await save(pilot, name, "alner tui")


async def cases(folder: Path) -> None:
    project = Project.create(folder)
    import_documents(project, read_documents([NOTES.parent / "warehouse" / "january.csv"]))
    with open_review(project, "script") as app:
        async with app.run_test(size=(106, 14)) as pilot:
            while not (queue := app.review.queue).status.imports or queue.status.phase:
                await pilot.pause(0.5)
            await pilot.press("y", "y")
            await save(pilot, "cases", "alner cases")


async def labeller(folder: Path, learner: str) -> None:
    notes = {note.id: note for note in read_documents([NOTES])}
    types, preset = load_preset("n2c2")
    settings = {"learner": learner, "rare": preset["rare"], "labelling": preset["labelling"]}
    project = Project.create(folder, types, settings)
    import_documents(project, (Document(note.id, note.text) for note in notes.values()))
    with open_labeller(project, "script") as app:
        async with app.run_test(size=(96, 20)) as pilot:
            session = app.session
            while visit := session.visit:
                sentence = visit.task.sentence
                if session.saves >= LABELLED and is_telling({s.label for s in visit.task.spans}):
                    break
                inside = (
                    s.clipped(sentence.start, sentence.end) for s in notes[sentence.document].spans
                )
                visit.editor.replace_all([s.shifted(-sentence.start) for s in inside if s])
                await pilot.press("enter")
                if session.saves % 20 == 0:
                    await let_the_model_catch_up(app)
            await save(pilot, "labeller", "alner label")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--learner", default="features")
    parser.add_argument("--keep", type=Path, help="Make the projects in this folder.")
    parser.add_argument("--only", choices=["cases", "dashboard", "labeller"])
    options = parser.parse_args()
    os.environ.pop("NO_COLOR", None)
    IMAGES.mkdir(exist_ok=True)
    with TemporaryDirectory() as scratch:
        folder = options.keep or Path(scratch)
        if options.only in (None, "cases"):
            asyncio.run(cases(folder / "cases"))
        if options.only in (None, "dashboard"):
            demo = prepare_demo(folder / "demo")
            simulate(demo, demo.settings({"learner": options.learner, "seeds": "0,1,2"}))
            asyncio.run(dashboard(demo))
        if options.only in (None, "labeller"):
            asyncio.run(labeller(folder / "labelling", options.learner))
