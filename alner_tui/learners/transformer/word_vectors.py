"""Each word's vector in its sentence, from an encoder that no label and no starter has changed."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
import torch

from alner_tui.config.settings import TransformerSettings
from alner_tui.learners.base import Progress
from alner_tui.learners.chain import Floats
from alner_tui.learners.transformer.encoder import load_encoder
from alner_tui.learners.transformer.hardware import Hardware
from alner_tui.learners.transformer.pieces import WindowTokenizer, batches_by_length, count_pieces
from alner_tui.text import Sentence

_WINDOW, _PIECES_A_BATCH = 128, 1_024


@torch.inference_mode()
def word_vectors(
    settings: TransformerSettings, sentences: Sequence[Sentence], progress: Progress
) -> list[Floats]:
    """For each sentence, words by dimensions: the mean over the layers and a word's pieces."""
    encoder, tokenizer = load_encoder(settings.encoder, settings.lowercase)
    positions = getattr(encoder.config, "max_position_embeddings", _WINDOW) - 2
    cutter = WindowTokenizer(tokenizer, min(_WINDOW, positions))
    device = Hardware.choose(settings).device
    windows, vectors = cutter.windows([s.words for s in sentences]), dict[int, Floats]()
    sizes, model = count_pieces(windows), torch.nn.Module.to(encoder, device).eval()
    for rows in batches_by_length(sizes, sizes, _PIECES_A_BATCH):
        batch = cutter.batch([windows[row] for row in rows], device)
        output = model(batch.pieces, attention_mask=batch.attention, output_hidden_states=True)
        states = iter(torch.stack(output.hidden_states[1:]).mean(dim=0).cpu().numpy())
        for row in rows:
            words = [
                pieces[first:stop].mean(axis=0)
                for window, pieces in zip(windows[row], states, strict=False)
                for first, stop in pairwise([*window.heads, len(window.pieces) - 1])
            ]
            vectors[row] = np.array(words, np.float16)
        progress(len(vectors) / len(sentences))
    return [vectors[row] for row in range(len(sentences))]
