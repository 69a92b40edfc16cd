"""Writes files.zip: projects and models as release 0.1.0 stored them, and what it read from them.

Run it from the root of a checkout of commit 752a74b: PYTHONPATH=. python THIS_FILE
"""

import json
import shutil
import tempfile
from dataclasses import replace
from pathlib import Path

from alner_tui.runner.live import LiveEngine
from tests.tui.labeller.desks import add_notes, project_of, sitting

from alner_tui.store import Project
from alner_tui.store.types import add_type, merge_types, rename_type
from alner_tui.text import Document, Span, Stretch
from tests.conftest import tiny_encoder
from tests.helpers import alner, toy_documents, toy_project

root = Path(tempfile.mkdtemp())
gold = {document.id: document for document in toy_documents(160)}
notes = [Document(name, document.text) for name, document in gold.items()]
options = {"held_out_share": 0.3, "check_share": 0.4, "retrain_every": 10, "shortlist": 100}
project = project_of(root / "labelled", notes, **options)
split = Span(0, 18, "ADE", ((0, 4), (15, 18)))
add_notes(project, [Document("arm", "left and right arm pain", (split,), (Stretch(0, 23),))])
(root / "terms.txt").write_text("heparin\nvancomycin\n")
alner("lexicon", "add", "-p", project.root, root / "terms.txt", "--label", "Drug")
add_type(project.db, "Harm")
engine = LiveEngine(project, project.settings({"strategy": "m-optimal"}))
for name in ("ana", "ben", "ana"):
    with sitting(project, name) as session:
        for _ in range(25):
            spans = gold[session.visit.task.sentence.document].spans
            harms = [replace(s, label="Harm") if s.label == "ADE" else s for s in spans]
            session.visit.editor.replace_all(harms if name == "ben" else spans)
            session.accept()
        session.undo()
        session.set_flag("ask the pharmacist")
        session.skip()
    engine.step()
merge_types(project.db, "Harm", "ADE")
rename_type(project.db, "Drug", "Medicine")
alner("export", "model", "-p", project.root, "-o", root / "features")


class Folders:
    def mktemp(self, name):
        return Path(tempfile.mkdtemp())


encoder = tiny_encoder.__wrapped__(Folders())
settings = {"transformer": {"encoder": str(encoder), "learning_rate": 3e-3, "precision": "float32"}}
toy_project(root / "simulated", settings=settings)
flags = "--learner features --initial 30 --batch 10 --rounds 2 --strategy random,m-optimal"
alner("simulate", "-p", root / "simulated", *flags.split())
alner("export", "model", "-p", root / "simulated", "-o", root / "transformer")
shutil.rmtree(root / "simulated" / "models")
(root / "simulated" / "alner.yaml").write_text("learner: features\n")

(root / "new.jsonl").write_text(
    "".join(json.dumps({"id": d.id, "text": d.text}) + "\n" for d in toy_documents(20, 5))
)
for name in ("labelled", "simulated"):
    alner("export", "annotations", "-p", root / name, "-o", root / f"{name}.jsonl")
    alner("export", "-p", root / name, "-o", root / f"{name}-results")
    (root / f"{name}-results" / "report.html").unlink()
    (root / f"{name}-status.json").write_text(alner("status", "-p", root / name, "--json").stdout)
    shutil.rmtree(Project(root / name).folder("cache"))
for name in ("features", "transformer"):
    alner("predict", root / name, root / "new.jsonl", "-o", root / f"{name}.jsonl")
shutil.make_archive(str(Path(__file__).with_name("files")), "zip", root)
