"""Timing a whole command. It needs Linux."""

import subprocess
import sys
from tempfile import NamedTemporaryFile
from typing import NamedTuple

ALNER = (sys.executable, "-m", "alner_tui")
# A child's peak memory starts from its parent's, so a small process stands between.
_WATCHER = """
import resource, subprocess, sys, time
began = time.perf_counter()
status = subprocess.call(sys.argv[2:])
used = resource.getrusage(resource.RUSAGE_CHILDREN)
figures = time.perf_counter() - began, used.ru_maxrss / 1024, used.ru_utime + used.ru_stime
print(*figures, file=open(sys.argv[1], "w"))
sys.exit(status)
"""


class Usage(NamedTuple):
    seconds: float
    megabytes: float
    processor_seconds: float

    def __str__(self):
        return f"{self.seconds:.1f} s, {self.megabytes:,.0f} MB"


def measured(*command):
    with NamedTemporaryFile("r") as figures:
        watched = [sys.executable, "-c", _WATCHER, figures.name, *map(str, command)]
        result = subprocess.run(watched, stdin=subprocess.DEVNULL, capture_output=True, text=True)
        if result.returncode:
            sys.exit(f"{' '.join(map(str, command))} failed:\n{result.stderr[-3_000:]}")
        return Usage(*map(float, figures.read().split()))
