"""Train the starter model, and write its weights.

    python -m starter.build --shared ../shared

It takes a GPU if there is one. alner_tui/learners/starter/README.md describes the result.
"""

import argparse
import sys
import time
from copy import deepcopy
from pathlib import Path

import numpy as np
import torch
from safetensors.numpy import save_file
from torch.nn import functional

from alner_tui.config.settings import TransformerSettings
from alner_tui.learners.starter import TYPES, WEIGHTS, phrase_hashes
from alner_tui.learners.transformer.encoder import keep_layers, load_encoder
from alner_tui.learners.transformer.hardware import Hardware
from alner_tui.learners.transformer.network import Tagger
from alner_tui.learners.transformer.optimiser import adamw, clipped_step
from alner_tui.learners.transformer.pieces import WindowTokenizer, batches_by_length, count_pieces
from alner_tui.learners.transformer.starter import pack_changes
from alner_tui.text import bio
from alner_tui.text.tokens import tokenize
from starter.corpora import Mixture

LAYERS, EPOCHS = 4, 6
RATE, HEAD_RATE, PIECES_A_BATCH = 2e-4, 2e-3, 2_048
EVENT_WEIGHT = 2
MASKED_SHARE = 0.08  # Of the pieces, so that no single word has to carry a decision.
NOT_OFFERED = -100
# Training sees more events than notes hold, and ends too sure of itself. These undo both.
TEMPERATURE, EVENT_BIAS = 1.8, -1.1


def encode(passage, heads):
    """A passage's words, and their tags for each head: O, B, I or not offered."""
    words, tags = [], []
    for text in passage:
        tokens = tokenize(text.text)
        words += [text.text[start:end] for start, end in tokens]
        tags.append(own := np.full((len(tokens), len(heads)), NOT_OFFERED, np.int8))
        own[:, [heads.index(name) for name in text.offered]] = 0
        for name in {span.label for span in text.spans}:
            spans = [span for span in text.spans if span.label == name]
            own[:, heads.index(name)] = bio.encode(tokens, spans, [name])
    return words, np.concatenate(tags)


def train(tagger, tokenizer, mixture, epochs, hardware):
    rng, heads, began = np.random.default_rng(0), mixture.heads, time.perf_counter()
    tagger.to(hardware.device).set_encoder_dropout(0.1)
    tagger.train().encoder.embeddings.requires_grad_(False)
    tagger.head.bias.data.fill_(-4)
    optimizer = adamw(tagger.encoder.parameters(), tagger.head.parameters())
    weights = torch.tensor([EVENT_WEIGHT if name == "ADE" else 1 for name in heads]).to(
        hardware.device
    )
    for epoch in range(epochs):
        words, tags = zip(*(encode(passage, heads) for passage in mixture.epoch()), strict=True)
        sizes = count_pieces(windows := tokenizer.windows(words))
        batches = batches_by_length(
            sizes, sizes * rng.uniform(0.9, 1.1, len(sizes)), PIECES_A_BATCH
        )
        for done, rows in enumerate(batches[n] for n in rng.permutation(len(batches))):
            share = (epoch + (done + 0.5) / len(batches)) / epochs
            for group, peak in zip(optimizer.param_groups, (RATE, HEAD_RATE), strict=True):
                group["lr"] = peak * min(share / 0.06, (1 - share) / 0.94)
            batch = tokenizer.batch([windows[row] for row in rows], hardware.device)
            is_hidden = torch.rand_like(batch.pieces, dtype=torch.float) < MASKED_SHARE
            batch.pieces[is_hidden] = tokenizer.tokenizer.mask_token_id
            with hardware.autocast():
                scores, *_ = tagger(batch)
            odds = functional.pad(scores[:, 1:].unflatten(1, (-1, 2)), (1, 0))
            gold = torch.as_tensor(np.concatenate([tags[row] for row in rows])).to(hardware.device)
            losses = functional.cross_entropy(odds.transpose(1, 2), gold.long(), reduction="none")
            (10 * (losses * weights).sum() / PIECES_A_BATCH).backward()
            clipped_step(optimizer)
            optimizer.zero_grad()
        minutes = (time.perf_counter() - began) / 60
        print(
            f"Epoch {epoch + 1}: {sizes.sum():,} pieces; {minutes:.1f} min so far", file=sys.stderr
        )


def build(mixture, settings, epochs, output):
    torch.manual_seed(0)
    encoder, tokenizer = load_encoder(settings.encoder)
    keep_layers(encoder, LAYERS)
    tagger = Tagger(deepcopy(encoder), mixture.heads)
    window = min(512, encoder.config.max_position_embeddings - 2)
    train(tagger, WindowTokenizer(tokenizer, window), mixture, epochs, Hardware.choose(settings))
    rows = torch.column_stack([tagger.head.weight, tagger.head.bias])[1:].detach().cpu()
    heads = dict(zip(mixture.heads, rows.unflatten(0, (-1, 2)) / TEMPERATURE, strict=True))
    heads["ADE"][:, -1] += EVENT_BIAS
    tensors = {
        "heads": torch.stack([heads[name] for name in TYPES]).numpy(),
        "seen": phrase_hashes(text.text for text in mixture.texts()),
    }
    save_file(tensors | pack_changes(encoder, tagger.encoder), output)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--shared", type=Path, default=Path("../shared"), help="holds corpora/")
    parser.add_argument("--without", nargs="*", default=[], help="corpora to leave unseen")
    parser.add_argument("--epochs", type=int, default=EPOCHS)
    parser.add_argument("--encoder", default=TransformerSettings().encoder)
    parser.add_argument("--output", type=Path, default=WEIGHTS)
    options = parser.parse_args()
    mixture = Mixture(options.shared, options.without, seed=0)
    build(mixture, TransformerSettings(encoder=options.encoder), options.epochs, options.output)


if __name__ == "__main__":
    main()
