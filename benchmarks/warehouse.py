"""Workers, shards and Spark: speed, equal spans, a killed worker, and memory. It needs Linux.

    python -m benchmarks.warehouse NOTES... [--model DIR] [--parts one,two,spark,same,memory]

NOTES are JSONL files with a `text` in each row, and the model is the starter unless one is named.
Every run reads and writes Parquet. Start-up is the same run on two notes, and is taken off.
`same` uses the first `--few` notes.
"""

import argparse
import json
import os
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

import pyarrow
import pyarrow.parquet as parquet

from benchmarks.commands import ALNER, measured
from benchmarks.corpora import WORK


def starter_model():
    project, model = options.work / "project", options.work / "model"
    if not model.exists():
        measured(*ALNER, "init", project, "--labels", "ADE,Drug")
        measured(*ALNER, "export", "model", "-p", project, "-o", model)
    return model


def write_notes(name, texts):
    table = pyarrow.table({"note": list(map(str, range(len(texts)))), "text": texts})
    parquet.write_table(table, path := options.work / f"{name}.parquet")
    return path


def command(notes, name, *flags):
    output = options.work / f"spans-{name}.parquet"
    arguments = (options.model, notes, "-o", output, "--overwrite", "--id-column", "note", *flags)
    return [*ALNER, "predict", *map(str, arguments)]


def report(name, seconds, start_up):
    rate = len(texts) / seconds, sum(map(len, texts)) / seconds
    print(f"{name}: {seconds:.1f} s after {start_up:.1f} s of start-up;", end=" ")
    print(f"{rate[0]:.1f} notes and {rate[1]:,.0f} characters a second")


def workers(count):
    start_up = measured(*command(write_notes("tiny", texts[:2]), "tiny", "--workers", count))
    whole = measured(*command(write_notes("all", texts), f"workers-{count}", "--workers", count))
    report(f"--workers {count}, {whole}", whole.seconds - start_up.seconds, start_up.seconds)


def descendants(pid):
    children = (path.read_text().split() for path in Path(f"/proc/{pid}/task").glob("*/children"))
    return [own for some in children for child in some for own in (int(child), *descendants(child))]


def kill_a_worker(parent, mark):
    """The largest process of that kind holds a model."""
    found = [p for p in descendants(parent) if mark in Path(f"/proc/{p}/cmdline").read_bytes()]
    victim = max(found, key=lambda p: int(Path(f"/proc/{p}/statm").read_text().split()[1]))
    os.kill(victim, signal.SIGKILL)
    print("A worker was killed.")


def spark_session():
    from pyspark.sql import SparkSession

    os.environ |= {"PYSPARK_PYTHON": sys.executable, "SPARK_LOCAL_IP": "127.0.0.1"}
    settings = {"spark.master": "local[2,4]", "spark.ui.enabled": "false"}
    settings |= {"spark.ui.showConsoleProgress": "false"}
    return SparkSession.builder.config(map=settings).getOrCreate()


def on_spark(session, notes, name):
    from alner_tui.api import predict_frame

    began, frame = time.perf_counter(), session.read.parquet(str(notes)).repartition(4)
    spans = predict_frame(options.model, frame, "text")
    spans.write.parquet(str(options.work / f"spans-{name}.parquet"), mode="overwrite")
    return time.perf_counter() - began


def spark():
    began = time.perf_counter()
    with spark_session() as session:
        on_spark(session, write_notes("tiny", ["Rash after warfarin."] * 8), "tiny")
        start_up = time.perf_counter() - began
        report("Spark", on_spark(session, write_notes("all", texts), "spark"), start_up)


def spans_of(pattern):
    tables = map(parquet.read_table, options.work.glob(f"spans-{pattern}.parquet"))
    rows = (row for table in tables for row in table.to_pylist())
    return sorted(
        (r["note"], r["start"], r["end"], r["label"]) for r in rows if int(r["note"]) < options.few
    )


def same():
    notes = write_notes("few", texts[: options.few])
    measured("env", "-u", "OMP_NUM_THREADS", *command(notes, "process"))
    for number in (1, 2, 3):
        measured(*command(notes, f"shard-{number}", "--shard", f"{number}/3"))
    with subprocess.Popen(command(notes, "killed", "--workers", 2)) as job:
        while not (options.work / "spans-killed.parquet.progress").exists():
            time.sleep(0.1)
        kill_a_worker(job.pid, b"spawn_main")
    with spark_session() as session:
        on_spark(session, write_notes("tiny", ["Rash after warfarin."] * 8), "tiny")
        threading.Timer(4, kill_a_worker, (os.getpid(), b"pyspark.daemon")).start()
        on_spark(session, notes, "spark-killed")
    expected = spans_of("process")
    for name in ("workers-1", "workers-2", "killed", "shard-?", "spark", "spark-killed"):
        differ = set(found := spans_of(name)) ^ set(expected)
        print(f"{name}: {len(found):,} spans of {len(expected):,}; {len(differ)} differ")


def memory():
    """Of reading and writing alone: nearly all of each note is blank, and its sentence repeats."""
    for count in (20_000, 200_000):
        notes = write_notes(
            "blank", [f"Rash after warfarin.{' ' * (n % 999)}" for n in range(count)]
        )
        print(f"{count:,} notes: {measured(*command(notes, 'blank'))}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("notes", type=Path, nargs="+")
    parser.add_argument("--work", type=Path, default=WORK / "warehouse")
    parser.add_argument("--model", type=Path)
    parser.add_argument("--parts", default="one,two,spark,same,memory")
    parser.add_argument("--few", type=int, default=400)
    options = parser.parse_args()
    options.work.mkdir(parents=True, exist_ok=True)
    options.model = options.model or starter_model()
    lines = (line for path in options.notes for line in path.read_bytes().splitlines())
    texts = list(dict.fromkeys(json.loads(line)["text"] for line in lines))
    parts = {"one": lambda: workers(1), "two": lambda: workers(2), "spark": spark}
    for part in options.parts.split(","):
        (parts | {"same": same, "memory": memory})[part]()
