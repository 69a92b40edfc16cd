"""An exported model in a new environment with no network: sameness, speed, memory and resuming.

    python -m benchmarks.predict CORPUS [--learner features] [--sentences N] [--times N]

CORPUS holds `pool.jsonl` and `test.jsonl`. The new environment has a freshly built wheel, borrows
this one's other packages, and has an empty home. It needs Linux, for `unshare`.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import sysconfig
import time
import venv
from pathlib import Path
from tempfile import TemporaryDirectory

ROOT = Path(__file__).resolve().parent.parent


def run(*command):
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)


def alner(*arguments):
    run(sys.executable, "-m", "alner_tui", *arguments)


def new_environment():
    """The start of a command that runs alner there."""
    pip, python = (sys.executable, "-m", "pip", "--quiet"), Path("venv/bin/python").absolute()
    run(*pip, "wheel", "--no-deps", "--wheel-dir", "wheels", ROOT)
    venv.create("venv")
    run(*pip, "--python", python, "install", "--no-deps", "--no-index", *Path("wheels").iterdir())
    packages = next(Path("venv/lib").glob("*/site-packages"))
    (packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    threads = [f"{k}={v}" for k, v in os.environ.items() if k.endswith("_NUM_THREADS")]
    empty = [f"{name}={Path('home').absolute()}" for name in ("HOME", "HF_HOME")]
    return ["unshare", "-rn", "env", "-i", *empty, *threads, python.with_name("alner")]


def measured(command, rows):
    began, child = time.perf_counter(), subprocess.Popen(command, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    assert not status
    seconds = time.perf_counter() - began
    speed = f"{seconds:.1f} s, {rows / seconds:,.0f} a second with start-up"
    print(f"{rows:,} records: {speed}, {usage.ru_maxrss / 1024:.0f} MB")


def same(first, second):
    return "identical" if Path(first).read_bytes() == Path(second).read_bytes() else "DIFFERENT"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=lambda path: Path(path).resolve())
    parser.add_argument("--learner", default="transformer")
    parser.add_argument("--sentences", type=int, default=300, help="to train on")
    parser.add_argument("--times", type=int, default=5, help="to repeat the test set")
    options = parser.parse_args()
    test = options.corpus / "test.jsonl"
    pool, rows = (path.read_bytes().splitlines(True) for path in (test.with_stem("pool"), test))
    with TemporaryDirectory() as folder:
        os.chdir(folder)
        Path("pool.jsonl").write_bytes(b"".join(pool[: options.sentences]))
        Path("many.jsonl").write_bytes(b"".join(rows * options.times))
        alner("init", "project")
        alner("import", "-p", "project", "pool.jsonl", "--sentences", "record")
        alner("import", "-p", "project", test, "--sentences", "record", "--split", "test")
        alner("train", "-p", "project", "--learner", options.learner)
        alner("predict", "project", test, "-o", "inside.jsonl")
        alner("export", "model", "-p", "project", "-o", "model")
        shutil.rmtree("project")

        offline = new_environment()
        predict = [*offline, "predict", "model"]
        measured([*predict, test, "-o", "outside.jsonl"], len(rows))
        print("In the project, and exported:", same("inside.jsonl", "outside.jsonl"))
        scored = subprocess.check_output([*offline, "evaluate", test, "outside.jsonl", "--json"])
        card = json.loads(Path("model/card.json").read_bytes())["scores"]["types"]["micro"]
        found = json.loads(scored)["strict"]["micro"]["f1"]
        print(f"Strict micro-F1: {card['strict_f1']:.6f} at training, {found:.6f} exported")

        measured([*predict, "many.jsonl", "-o", "whole.jsonl"], len(rows) * options.times)
        resumable = [*predict, "many.jsonl", "-o", "resumed.jsonl"]
        with subprocess.Popen(resumable) as child:
            while child.poll() is None and not Path("resumed.jsonl.progress").exists():
                time.sleep(0.01)
            child.kill()
        run(*resumable)
        print("Uninterrupted, and resumed after a kill:", same("whole.jsonl", "resumed.jsonl"))
        os.chdir(ROOT)


if __name__ == "__main__":
    main()
