"""How fast the dashboard opens and shows news, and what it costs while idle.

    python benchmarks/dashboard.py

It runs `alner tui` on a pseudo-terminal (so on Linux or macOS) and reads what that draws. The
project is the demo's, with one real run of the features learner stored 65 times over.
"""

import fcntl
import os
import pty
import select
import struct
import subprocess
import sys
import termios
import time
from dataclasses import replace
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from alner_tui.active.strategies import STRATEGIES
from alner_tui.store import Project
from alner_tui.store.database import transaction
from alner_tui.store.runs import RunStore
from alner_tui.workflows.demo import prepare_demo
from alner_tui.workflows.simulate import simulate

IDLE_SECONDS = 20


def make_project(folder: Path) -> Project:
    project = prepare_demo(folder)
    store = RunStore(project)
    (real,) = simulate(project, project.settings({"learner": "features", "strategy": "m-ade"}))
    rounds, batches = store.rounds(real.id), store.selections(real.id)
    with transaction(store.db):
        for seed in range(5):
            for name in list(STRATEGIES)[:13]:
                run = replace(real, id=f"{name}-{seed}", strategy=name, seed=seed)
                store.enqueue([run])
                store.set_predictions(run.id, store.predictions(real.id))
                for played in rounds:
                    store.add_round(run.id, played)
                    store.add_selections(run.id, played.number, batches[played.number])
        store.delete(real.id)
    return project


class Terminal:
    def __init__(self, project: Project, columns: int, rows: int) -> None:
        self.screen, own = pty.openpty()
        fcntl.ioctl(own, termios.TIOCSWINSZ, struct.pack("HHHH", rows, columns, 0, 0))
        command = [sys.executable, "-m", "alner_tui", "tui", "-p", str(project.root)]
        self.process = subprocess.Popen(command, stdin=own, stdout=own, stderr=own)
        os.close(own)

    def wait_for(self, text: str, seconds: float = 30) -> None:
        seen, deadline = b"", time.perf_counter() + seconds
        while text.encode() not in seen and (left := deadline - time.perf_counter()) > 0:
            if select.select([self.screen], [], [], left)[0]:
                seen += os.read(self.screen, 1 << 16)

    def rest(self, seconds: float) -> None:
        self.wait_for("\0", seconds)

    def cpu_seconds(self) -> float:
        stat = Path(f"/proc/{self.process.pid}/stat")
        if stat.exists():
            return sum(map(int, stat.read_text().split()[13:15])) / os.sysconf("SC_CLK_TCK")
        used = subprocess.check_output(
            ["ps", "-o", "time=", "-p", str(self.process.pid)], text=True
        )
        minutes, seconds = used.split(":")
        return 60 * int(minutes) + float(seconds)

    def close(self) -> None:
        self.process.kill()
        self.process.wait()
        os.close(self.screen)


def measure(project: Project, columns: int, rows: int) -> None:
    openings, used = [], []
    for _ in range(5):
        began, terminal = time.perf_counter(), Terminal(project, columns, rows)
        terminal.wait_for("Strength")  # A row of the types table.
        openings.append(time.perf_counter() - began)
        used.append(terminal.cpu_seconds())
        terminal.close()
    terminal, store = Terminal(project, columns, rows), RunStore(project)
    terminal.wait_for("Strength")
    terminal.rest(2)
    before = terminal.cpu_seconds()
    terminal.rest(IDLE_SECONDS)
    idle = (terminal.cpu_seconds() - before) / IDLE_SECONDS
    delays, last = [], store.rounds("m-ade-0")[-1]
    with project.lock("engine"):
        store.update("m-ade-0", status="running")
        for number in range(10):
            terminal.rest(0.5 + number * 0.023)  # So that news comes at every point of the poll.
            tokens = last.cost.tokens + 1001 + number
            store.add_round("m-ade-0", replace(last, cost=replace(last.cost, spans=tokens)))
            began = time.perf_counter()
            terminal.wait_for(f"{tokens:,} spans")
            delays.append(time.perf_counter() - began)
        store.update("m-ade-0", status="finished")
    terminal.close()
    print(
        f"{columns}x{rows}: opens in {median(openings):.2f} s (median of 5; {median(used):.2f} s of"
        f" CPU); a new round shows in {median(delays):.2f} s (worst of 10: {max(delays):.2f} s);"
        f" idles at {idle:.1%} of a core"
    )


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        project = make_project(Path(folder) / "project")
        print(f"{len(RunStore(project).runs())} runs")
        for size in ((80, 24), (200, 60)):
            measure(project, *size)
