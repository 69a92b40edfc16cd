"""`alner label` in a pseudo-terminal (so not on Windows): its speed, and what a kill costs.

python -m benchmarks.labelling_terminal speed CORPUS.jsonl [--learner features]
python -m benchmarks.labelling_terminal kills CORPUS.jsonl [--times 50]

Give --notes if a row is a whole note.
"""

import argparse
import json
import os
import pty
import random
import select
import signal
import subprocess
import sys
import tempfile
import termios
import time
from itertools import cycle, islice
from pathlib import Path
from statistics import median, quantiles

from alner_tui.store import Project
from alner_tui.store.importing import import_documents
from alner_tui.text import Document, Span, Stretch
from alner_tui.text.sentences import SentenceMode
from alner_tui.workflows.processes import live

LETTERS_ROW = b"38;2;201;146;62"  # The colour of the letters, which only a drawn sentence has.
NOTE = 6  # Sentences, on average.


class Terminal:
    def __init__(self, project, *flags, command="label"):
        self.screen, other_end = pty.openpty()
        termios.tcsetwinsize(other_end, (24, 80))
        environment = os.environ | {"TERM": "xterm-256color", "COLORTERM": "truecolor"}
        self.began, self.output = time.perf_counter(), b""
        self.process = subprocess.Popen(
            [sys.executable, "-m", "alner_tui", command, "-p", str(project.root), *flags],
            stdin=other_end,
            stdout=other_end,
            stderr=other_end,
            env={name: value for name, value in environment.items() if name != "NO_COLOR"},
            start_new_session=True,
        )
        os.close(other_end)

    def read(self, seconds):
        if is_ready := bool(select.select([self.screen], [], [], seconds)[0]):
            self.output += os.read(self.screen, 1 << 16)
        return is_ready

    def wait_for(self, marker):
        """Seconds from the last key to the end of the frame that shows the marker."""
        while marker not in self.output:
            assert self.read(120), "the screen did not answer"
        ended = time.perf_counter()
        while self.read(0.003):
            ended = time.perf_counter()
        return ended - self.began

    def press(self, key):
        while self.read(0):
            pass
        self.began, self.output = time.perf_counter(), b""
        os.write(self.screen, key.encode())

    def kill(self, how=signal.SIGKILL):
        self.process.send_signal(how)
        self.process.wait()
        os.close(self.screen)


def engine_ends(project, patience=20):
    """Whether no engine process of this project is left, or soon none."""
    for _ in range(patience * 10):
        listing = subprocess.run(["ps", "-Aww", "-o", "args"], capture_output=True, text=True)
        if f"{live.__name__} {project.root} " not in listing.stdout:
            return True
        time.sleep(0.1)
    return False


def count_accepted(project):
    return project.db.execute("SELECT count(*) FROM labels WHERE import IS NULL").fetchone()[0]


def count_rounds(project):
    return project.runs_db.execute("SELECT count(*) FROM rounds").fetchone()[0]


def kill_once(project, rng, *flags, during=None):
    """Label a few sentences, and kill the screen just after an Enter. Return how many were lost."""
    project.runs_db.execute("UPDATE runs SET phase = ''")
    rounds = count_rounds(project)
    before, terminal = count_accepted(project), Terminal(project, *flags)
    terminal.wait_for(LETTERS_ROW)
    seen = rng.randint(1, 6)
    for _ in range(seen):
        terminal.press("\r")
        terminal.wait_for(LETTERS_ROW)
    while during and phase(project) != during and count_rounds(project) == rounds:
        terminal.read(0.02)
    time.sleep(rng.uniform(0, 1) ** 2)
    terminal.press("\r")
    time.sleep(rng.uniform(0, 0.02))
    terminal.kill(rng.choice([signal.SIGKILL, signal.SIGHUP]))
    return max(before + seen - count_accepted(project), 0)


def make_project(folder, rows, labelled, unlabelled, mode):
    """The corpus's first rows with their spans, then numbered copies of its text without.

    The sizes are in sentences, which for whole notes is approximate.
    """
    if mode != SentenceMode.RECORD:
        labelled, unlabelled = labelled // NOTE, unlabelled // NOTE
    types = sorted({span["label"] for row in rows for span in row["spans"]})
    project = Project.create(folder, types)
    documents = [
        Document(
            row["id"],
            row["text"],
            tuple(Span(s["start"], s["end"], s["label"]) for s in row["spans"]),
            (Stretch(0, len(row["text"])),),
        )
        for row in rows[:labelled]
    ]
    copies = enumerate(islice(cycle(rows[labelled:]), unlabelled))
    documents += [Document(f"copy-{n}", f"{row['text']} ({n})") for n, row in copies]
    import_documents(project, documents, "train", mode)
    return project


def phase(project):
    return project.runs_db.execute("SELECT max(phase) FROM runs").fetchone()[0]


def speed(folder, rows, flags, mode):
    for size in (2_000, 100_000):
        project, starts = make_project(folder / str(size), rows, 0, size, mode), []
        for _ in range(5):
            terminal = Terminal(project, *flags)
            starts.append(terminal.wait_for(LETTERS_ROW))
            terminal.kill()
            engine_ends(project)
        print(f"First sentence of {size:,}: median {median(starts):.2f} s, worst {max(starts):.2f}")
    project = make_project(folder / "busy", rows, 1_500, 20_000, mode)
    terminal, keys, sentences = Terminal(project, *flags), [], []
    while phase(project) != "training":
        terminal.read(0.1)
    busy = 0
    for _ in range(60):
        for key in "cd1l\txu\r":
            time.sleep(random.uniform(0.04, 0.08))
            terminal.press(key)
            (sentences if key == "\r" else keys).append(1000 * terminal.wait_for(LETTERS_ROW))
        busy += phase(project) != "waiting for labels"
    terminal.kill()
    engine_ends(project)
    print(f"The engine was at work during {busy} of 60 sentences.")
    for name, times in (("A key", keys), ("The next sentence", sentences)):
        worst = quantiles(times, n=20)[-1]
        print(f"{name}: median {median(times):.0f} ms, 95th percentile {worst:.0f} ms")


def kills(folder, rows, flags, mode, times):
    project = make_project(folder, rows, 50, 1_000, mode)
    rng, lost, stray = random.Random(0), 0, 0
    (folder / "alner.yaml").write_text("labelling: {retrain_every: 1, shortlist: 300}")
    for _ in range(times):
        during = rng.choice([None, "starting", "training", "selecting", "testing"])
        lost += kill_once(project, rng, *flags, during=during)
        stray += not engine_ends(project)
    checks = [
        db.execute("PRAGMA integrity_check").fetchone()[0] for db in (project.db, project.runs_db)
    ]
    rounds = count_rounds(project)
    print(f"{times} kills: {count_accepted(project)} sentences saved, {lost} lost;")
    print(f"{stray} stray engines; {rounds} models trained; databases {' and '.join(checks)}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=["speed", "kills"])
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--learner")
    parser.add_argument("--notes", action="store_true")
    parser.add_argument("--times", type=int, default=50)
    options = parser.parse_args()
    rows = list(map(json.loads, options.corpus.read_text("utf-8").splitlines()))
    flags = ["--learner", options.learner] if options.learner else []
    mode = SentenceMode.AUTO if options.notes else SentenceMode.RECORD
    with tempfile.TemporaryDirectory() as scratch:
        if options.what == "speed":
            speed(Path(scratch), rows, flags, mode)
        else:
            kills(Path(scratch), rows, flags, mode, options.times)


if __name__ == "__main__":
    main()
