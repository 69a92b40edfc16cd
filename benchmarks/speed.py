"""alner beside its peers, on the same sentences and encoder. Linux only.

    python -m benchmarks.speed [CORPUS] [--parts round,base] [--python39 PATH] [--peer-epochs N]

round    a whole round with the default encoder: a plain loop, SeqAL and alner
base     BERT-base, one epoch on 200 sentences and 200 scored: a plain loop and alner

Each side has its own process. SeqAL is installed under --work on first use.
"""

import json
import random
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from alner_tui.config import Settings, load_settings
from alner_tui.evaluation.scores import score_table, tally_examples
from alner_tui.learners import Predictions, Resources, create_learner
from alner_tui.lexicon import Lexicon
from alner_tui.text import bio
from benchmarks.commands import measured
from benchmarks.corpora import corpus, parser, print_table, read_examples

SIDES = Path(__file__).parent / "sides"
LABELLED = 400
# These hold torch to the instructions of a processor that has neither bfloat16 nor VNNI.
ONLY_AVX2 = ("ONEDNN_MAX_CPU_ISA=AVX2", "ATEN_CPU_CAPABILITY=avx2", "MKL_ENABLE_INSTRUCTIONS=AVX2")
NEEDS = {
    "seqal": ["seqal==0.3.5", "numpy<2", "scipy<1.11", "spacy<3.8", "transformers<4.31"],
    "spacy": ["spacy~=3.8"],
}


def environment(name, python, work):
    """The Python of a peer's own environment."""
    root = work / "peers" / name
    if not (root / ".installed").exists():
        subprocess.run([python, "-m", "venv", root], check=True)
        subprocess.run([root / "bin/python", "-m", "pip", "install", *NEEDS[name]], check=True)
        (root / ".installed").touch()
    return root / "bin/python"


def as_row(example, types=None):
    """With `types`, its labels too."""
    sentence = example.sentence
    if types is None:
        return {"id": str(sentence.id), "text": sentence.text, "words": sentence.words}
    tagged = bio.tag(example, types)
    spans = [{"start": s.start, "end": s.end, "label": s.label} for s in example.spans]
    return as_row(example) | {"words": tagged.words, "tags": tagged.tags, "spans": spans}


def compare_rounds(title, sides, job, labelled, pool, test, scratch):
    types, answers = bio.types_in(labelled), {}
    job |= {"train": [as_row(e, types) for e in labelled], "tags": bio.tag_names(types)}
    job |= {"pool": list(map(as_row, pool)), "test": list(map(as_row, test)), "batch": 60}
    asked, answer = scratch / "job.json", scratch / "answer.json"
    for name, (*python, script) in sides.items():
        epochs = job["epochs"] or (None if name.startswith("alner") else job["peer_epochs"])
        asked.write_text(json.dumps(job | {"epochs": epochs}))
        usage = measured(*python, SIDES / script, asked, answer)
        answers[name] = json.loads(answer.read_bytes()) | {"megabytes": usage.megabytes}
    rows, plain = [], None
    for name, own in answers.items():
        seconds = own["round"]
        rates = (len(labelled) * own["epochs"] / own["training"], len(pool) / own["scoring"])
        plain = plain or (*rates, seconds)
        tags = np.array([tag for tags in own["tags"] for tag in tags], int)
        spans = Predictions([e.sentence for e in test], types, tags, None, None, None).spans
        f1 = score_table(tally_examples(test, spans)["lenient"])["micro"].f1
        rows.append(
            [
                name,
                *(f"{rates[n]:,.0f} ({rates[n] / plain[n]:.1f}×)" for n in (0, 1)),
                f"{seconds:.1f} ({plain[2] / seconds:.1f}×)",
                f"{f1:.3f}" if test else "–",
                f"{own['megabytes']:,.0f}",
            ]
        )
    header = ["", "Trained a second", "Scored a second", "Round, s", "Micro-F1", "Peak MB"]
    print_table(title, header, rows)
    print_share(job["encoder"], labelled, pool, answers["alner"])


def print_share(name, labelled, pool, own):
    """Counting only the encoder's linear layers, on pieces that are not padding."""
    import torch

    from alner_tui.learners.transformer.encoder import layers_of
    from alner_tui.learners.transformer.pieces import count_pieces

    learner = create_learner(
        Resources(load_settings(None, {"transformer.encoder": name}), Lexicon(), [])
    )
    layers = layers_of(learner.encoder)
    weights = sum(weight.numel() for weight in layers.parameters() if weight.ndim == 2)
    trained, scored = (
        count_pieces(learner.window_tokenizer.windows([e.sentence.words for e in side])).sum()
        for side in (labelled, pool)
    )
    dtype, peak = learner.hardware.dtype, 0
    square = torch.randn(2_048, 2_048, dtype=dtype)
    for _ in range(30):
        began = time.perf_counter()
        square @ square
        peak = max(peak, 2 * 2_048**3 / (time.perf_counter() - began))
    passes = 3 - 2 * (len(layers) // 3) / len(layers)  # The lowest third have no backward pass.
    training = 2 * weights * trained * own["epochs"] * passes / own["training"] / peak
    scoring = 2 * weights * scored / own["scoring"] / peak
    shares = f"training reaches {training:.0%} of it and scoring {scoring:.0%}"
    print(f"\nMatrix products in {dtype} run at {peak / 1e9:.0f} GFLOP/s; {shares}.", flush=True)


def main():
    from huggingface_hub import snapshot_download

    arguments = parser(__doc__, ["phee"])
    arguments.add_argument("--parts", default="round,base")
    arguments.add_argument("--python39", help="for SeqAL, which is left out without it")
    arguments.add_argument("--peer-epochs", type=int, help="by default, 8")
    options = arguments.parse_args()
    folder = corpus(options.corpus[0], options.corpora).folder
    pool, test = (read_examples(folder / name) for name in ("pool.jsonl", "test.jsonl"))
    random.Random(0).shuffle(pool)
    labelled, pool = pool[:LABELLED], pool[LABELLED:]
    sides = {
        "Plain loop": (sys.executable, "plain_loop.py"),
        "alner": (sys.executable, "alner_round.py"),
    }
    if "avx512" in Path("/proc/cpuinfo").read_text():
        sides["alner, AVX2"] = ("env", *ONLY_AVX2, sys.executable, "alner_round.py")
    for part in options.parts.split(","):
        with TemporaryDirectory() as scratch:
            is_base = part == "base"
            name = "google-bert/bert-base-cased" if is_base else Settings().transformer.encoder
            # A folder, as SeqAL's old transformers cannot read today's cache.
            files = ["config.json", "model.safetensors", "tokenizer*.json", "vocab.txt"]
            job = {"encoder": snapshot_download(name, allow_patterns=files), "epochs": None}
            if is_base:
                data = (labelled[:200], pool[:200], [])
                compare_rounds(name, sides, job | {"epochs": 1}, *data, Path(scratch))
            else:
                peers, job["peer_epochs"] = dict(sides), options.peer_epochs
                if options.python39:
                    seqal = environment("seqal", options.python39, options.work)
                    peers["SeqAL"] = (seqal, "seqal_round.py")
                compare_rounds(name, peers, job, labelled, pool, test, Path(scratch))


if __name__ == "__main__":
    main()
