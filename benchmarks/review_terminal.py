"""`alner cases` in a pseudo-terminal (so not on Windows): its speed, and what a kill costs.

python -m benchmarks.review_terminal speed|kills [--times 50]
"""

import argparse
import random
import signal
import tempfile
import time
from itertools import cycle, islice
from pathlib import Path
from statistics import median, quantiles

from alner_tui.formats.reading import read_documents
from alner_tui.store import Project
from alner_tui.store.cases.findings import FindingsCache
from alner_tui.store.documents import count_documents
from alner_tui.store.importing import import_documents
from alner_tui.text import Document
from alner_tui.workflows.cases.queue import CaseQueue
from benchmarks.corpora import CORPORA
from benchmarks.labelling_terminal import Terminal

CASE, ANYTHING = b"% likely", b"\x1b["


def make_project(folder, size, settings=None):
    notes = cycle(read_documents([CORPORA / "cases" / "pool.jsonl"]))
    project = Project.create(folder, ["ADE"], settings)
    import_documents(project, (Document(str(n), d.text) for n, d in enumerate(islice(notes, size))))
    return project


def speed(folder):
    project = make_project(folder, 16_300)
    (sentences,) = project.db.execute("SELECT count(*) FROM sentences").fetchone()
    terminal, keys, cases = Terminal(project, command="cases"), [], []
    print(f"First case of {sentences:,} sentences: {terminal.wait_for(CASE):.1f} s")
    for _ in range(100):
        for key in ("h", "h", "1", "0", random.choice("yn")):
            time.sleep(random.uniform(0.04, 0.08))
            terminal.press(key)
            (cases if key in "yn" else keys).append(1000 * terminal.wait_for(ANYTHING))
    terminal.kill()
    (queue := CaseQueue(FindingsCache(project, "ADE"))).poll()
    print(f"{queue.status.unscored:,} of {count_documents(project).documents:,} notes were left.")
    for name, times in (("A key", keys), ("The next case", cases)):
        worst = quantiles(times, n=20)[-1]
        print(f"{name}: median {median(times):.0f} ms, 95th percentile {worst:.0f} ms")


def kills(folder, times):
    """Each sitting is killed just after a key. The verdicts that it had shown must be there."""
    project, rng, lost = make_project(folder, 500, {"learner": "features"}), random.Random(0), 0

    def saved():
        return project.db.execute("SELECT count(*) FROM verdicts").fetchall()[0][0]

    for _ in range(times):
        before, terminal, seen = saved(), Terminal(project, command="cases"), rng.randint(1, 6)
        terminal.wait_for(CASE)
        for count in range(before + 1, before + seen + 1):
            terminal.press("y")
            terminal.wait_for(f"  {count} case".encode())  # Any redrawing would show `CASE`.
        terminal.press("y")
        time.sleep(rng.uniform(0, 0.02))
        terminal.kill(rng.choice([signal.SIGKILL, signal.SIGHUP]))
        lost += max(before + seen - saved(), 0)
    (check,) = project.db.execute("PRAGMA integrity_check").fetchone()
    print(f"{times} kills: {saved()} verdicts saved, {lost} lost; the database is {check}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=["speed", "kills"])
    parser.add_argument("--times", type=int, default=50)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        speed(Path(scratch)) if options.what == "speed" else kills(Path(scratch), options.times)
        time.sleep(1)  # The search ends with the screen, and may be writing until then.


if __name__ == "__main__":
    main()
