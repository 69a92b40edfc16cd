"""How fast `alner import` and `alner export annotations` are, on generated one-sentence records.

python benchmarks/importing.py [--records 1000000]
"""

import argparse
import json
import os
import random
import sqlite3
import subprocess
import sys
import tempfile
import time
from pathlib import Path

WORDS = """the patient was started on and later developed after daily for with no signs of mild
severe aspirin warfarin heparin insulin rash nausea bleeding cough mg tablets held stable""".split()


def write_records(path, count):
    rng = random.Random(0)
    with path.open("w", encoding="utf-8") as file:
        for number in range(count):
            words = rng.choices(WORDS, k=rng.randint(8, 24))
            text = f"{' '.join(words)} on day {number}."
            spans = [
                {"start": 0, "end": len(words[0]), "label": "Drug"},
                {"start": text.rindex("day"), "end": len(text) - 1, "label": "Duration"},
            ]
            record = {"id": f"s{number}", "doc": f"p{number // 20}", "text": text, "spans": spans}
            file.write(json.dumps(record) + "\n")


def cpu_time():
    return os.times().children_user + os.times().children_system


def timed(title, database, *arguments):
    """Run a command, and meanwhile ask for the write lock as a labeller would."""
    began, cpu, waits = time.monotonic(), cpu_time(), [0.0]
    command = [sys.executable, "-m", "alner_tui", *map(str, arguments)]
    db = sqlite3.connect(database, timeout=600, isolation_level=None)
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        while process.poll() is None:
            asked = time.monotonic()
            db.executescript("BEGIN EXCLUSIVE; COMMIT")
            waits.append(time.monotonic() - asked)
            time.sleep(0.25)
    db.close()
    if process.returncode:
        sys.exit(f"{title} failed")
    print(
        f"{title}: {time.monotonic() - began:.1f} s ({cpu_time() - cpu:.1f} s of CPU);"
        f" a labeller waits {sorted(waits)[len(waits) * 95 // 100] * 1000:.0f} ms at the 95th"
        f" percentile, {max(waits) * 1000:.0f} ms at most",
        flush=True,
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--records", type=int, default=1_000_000)
    count = parser.parse_args().records
    with tempfile.TemporaryDirectory() as folder:
        records, project = Path(folder, "records.jsonl"), Path(folder, "project")
        write_records(records, count)
        init = [sys.executable, "-m", "alner_tui", "init", project]
        subprocess.run(init, check=True, stdout=subprocess.DEVNULL)
        database = project / "project.db"
        timed(f"import {count:,} records", database, "import", "-p", project, records)
        timed(
            "export", database, "export", "annotations", "-p", project, "-o", records, "--overwrite"
        )
    if sys.platform == "linux":
        import resource

        print(f"peak memory: {resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss // 1024} MB")


if __name__ == "__main__":
    main()
