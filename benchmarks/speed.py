"""Training and scoring beside a plain transformers and pytorch-crf loop, in one run.

    python benchmarks/speed.py [CORPUS] [--encoder NAME] [--precision float32]

The plain loop is float32, 16 sentences a batch, padded to the batch, with every weight trained.
Each side has its own process, so that peak memory is its own.
"""

import json
import resource
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

from corpora import corpus, parser, print_table

from alner_tui.config import Settings, load_settings
from alner_tui.learners import Resources, Training, create_learner
from alner_tui.lexicon import Lexicon
from alner_tui.text import Example, Sentence, Span, bio


def read(path):
    rows = map(json.loads, path.read_text("utf-8").splitlines())
    return [
        Example(Sentence(n, row["text"]), tuple(Span(**span) for span in row["spans"]))
        for n, row in enumerate(rows)
    ]


def ours(options, examples):
    flags = {f"transformer.{key}": getattr(options, key) for key in ("encoder", "precision")}
    settings = load_settings(None, flags | {"transformer.epochs": options.epochs})
    learner, models = create_learner(Resources(settings, Lexicon(), [])), []
    return (
        lambda: models.append(learner.fit(Training(examples, 0))),
        lambda sentences: models[0].predict(sentences).spans,
    )


def plain(options, examples):
    import torch
    from torch.nn.utils.rnn import pad_sequence
    from torchcrf import CRF
    from transformers import AutoModel, AutoTokenizer

    types = bio.types_in(examples)
    tokenizer = AutoTokenizer.from_pretrained(options.encoder)
    encoder = AutoModel.from_pretrained(options.encoder)
    head = torch.nn.Linear(encoder.config.hidden_size, 1 + 2 * len(types))
    crf = CRF(head.out_features, batch_first=True)
    network = torch.nn.ModuleList([encoder, head, crf])

    def emit(batch):
        inputs = tokenizer(batch, is_split_into_words=True, padding=True, return_tensors="pt")
        states = encoder(**inputs)[0]
        firsts = [
            states[row, [inputs.word_ids(row).index(word) for word in range(len(words))]]
            for row, words in enumerate(batch)
        ]
        mask = pad_sequence([torch.ones(len(words), dtype=bool) for words in batch], True)
        return head(pad_sequence(firsts, True)), mask

    def train():
        tagged = [bio.tag(example, types) for example in examples]
        optimizer = torch.optim.AdamW(network.train().parameters(), 3e-4)
        for _ in range(options.epochs):
            for rows in torch.randperm(len(tagged)).split(16):
                emissions, mask = emit([tagged[row].words for row in rows])
                tags = pad_sequence([torch.tensor(tagged[row].tags) for row in rows], True)
                (-crf(emissions, tags, mask, "mean")).backward()
                torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0)
                optimizer.step()
                optimizer.zero_grad()

    @torch.no_grad()
    def score(sentences):
        network.eval()
        for first in range(0, len(sentences), 16):
            crf.decode(*emit([sentence.words for sentence in sentences[first : first + 16]]))

    return train, score


def measure(side, options):
    pool = read(corpus(options.corpus[0], options.corpora).folder / "pool.jsonl")
    examples, rest = pool[: options.train], [e.sentence for e in pool[-options.score :]]
    train, score = side(options, examples)
    began = time.perf_counter()
    train()
    trained = time.perf_counter()
    score(rest)
    return (
        len(examples) * options.epochs / (trained - began),
        len(rest) / (time.perf_counter() - trained),
        resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024,  # Kilobytes, on Linux.
    )


def main():
    arguments = parser(__doc__, ["phee"])
    arguments.add_argument("--encoder", default=Settings().transformer.encoder)
    arguments.add_argument("--precision", default="auto")
    arguments.add_argument("--train", type=int, default=400, help="sentences")
    arguments.add_argument("--epochs", type=int, default=2)
    arguments.add_argument("--score", type=int, default=1_200, help="sentences")
    options, found = arguments.parse_args(), []
    for side in (plain, ours):
        with ProcessPoolExecutor(1, get_context("spawn")) as process:
            found.append(process.submit(measure, side, options).result())
    names = ("Training, sentences a second", "Scoring, sentences a second", "Peak memory, MB")
    rows = [
        [name, f"{theirs:,.0f}", f"{own:,.0f}", f"{own / theirs:.1f}"]
        for name, theirs, own in zip(names, *found, strict=True)
    ]
    print_table(options.encoder, ["", "Plain loop", "alner", "Ratio"], rows)


if __name__ == "__main__":
    main()
