"""Small corpora, and the command line as users run it."""

import random
import subprocess
import sys
from pathlib import Path

import pytest

from alner_tui.store import Project
from alner_tui.store.importing import import_documents
from alner_tui.text import Document, Span, Stretch
from alner_tui.text.sentences import SentenceMode

ROOT = Path(__file__).parent.parent

DRUGS = "aspirin warfarin heparin insulin lisinopril metformin digoxin vancomycin".split()
EVENTS = ["rash", "nausea", "acute renal failure", "bleeding", "dry cough"]
FRAMES = [
    *["Started {Drug} on day {n}.", "She takes {Drug} every {n} hours.", "{Drug} was held."] * 2,
    *["Vitals stable for {n} hours.", "Walked {n} metres today.", "Follow up in {n} weeks."],
    "Developed {ADE} after {Drug} on day {n}.",
]


def shared(path):
    """A file of the shared material; the test is skipped without it."""
    found = ROOT.parent / "shared" / path
    if not found.exists():
        pytest.skip(f"needs ../shared/{path}")
    return found


def marked(name, text, group=None):
    """A fully labelled document from text such as `took {Drug|aspirin}`."""
    head, *rest = text.split("{")
    spans = []
    for part in rest:
        label, mention, tail = part.replace("}", "|", 1).split("|", 2)
        spans.append(Span(len(head), len(head) + len(mention), label))
        head += mention + tail
    return Document(name, head, tuple(spans), (Stretch(0, len(head)),), group)


def toy_documents(count, seed=0, prefix="doc"):
    """One-sentence documents in which Drug is common and ADE is rare."""
    rng = random.Random(seed)
    return [
        marked(
            f"{prefix}-{n}",
            rng.choice(FRAMES).format(
                Drug=f"{{Drug|{rng.choice(DRUGS)}}}",
                ADE=f"{{ADE|{rng.choice(EVENTS)}}}",
                n=rng.randrange(1, 99),
            ),
        )
        for n in range(count)
    ]


def toy_project(folder, pool=None, test=None, settings=None):
    project = Project.create(folder, settings=settings)
    import_documents(project, pool or toy_documents(120), "train", SentenceMode.RECORD)
    import_documents(project, test or toy_documents(40, 1, "test"), "test", SentenceMode.RECORD)
    return project


def command(*arguments):
    return [sys.executable, "-m", "alner_tui", *map(str, arguments)]


def alner(*arguments, check=True, **options):
    result = subprocess.run(command(*arguments), capture_output=True, text=True, **options)
    assert not check or result.returncode == 0, result.stderr
    return result
