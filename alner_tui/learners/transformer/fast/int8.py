"""Scoring in 8 bits with ONNX Runtime, on any processor."""

from collections.abc import Mapping

import numpy as np
import onnxruntime
import torch
from onnx import ModelProto
from torch import Tensor, nn

from alner_tui.learners.transformer.encoder import layers_of
from alner_tui.learners.transformer.fast.graph import layers_graph
from alner_tui.learners.transformer.network import Tagger
from alner_tui.learners.transformer.pieces import Batch

_BUILT_LIKE_BERT = ("bert", "electra", "roberta", "xlm-roberta")


def int8_tagger(
    tagger: Tagger, input_ranges: Mapping[str, Tensor], seed: int | None = None
) -> Int8Tagger | None:
    """Of a tagger in float32. None if its encoder is of another family. A seed turns dropout on."""
    config = tagger.encoder.config
    if config.model_type not in _BUILT_LIKE_BERT or config.hidden_act != "gelu":
        return None
    try:
        return Int8Tagger(tagger.eval(), input_ranges, seed)
    except AttributeError, KeyError:  # A range is missing, or transformers has renamed a part.
        return None


def session_of(graph: ModelProto) -> onnxruntime.InferenceSession:
    """It runs on the caller's thread: batches side by side are quicker than its own threads."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    onnxruntime.disable_telemetry_events()  # For a program that imported it before alner.
    providers = ["CPUExecutionProvider"]
    return onnxruntime.InferenceSession(graph.SerializeToString(), options, providers=providers)


class Int8Tagger:
    """It gives what its `Tagger` gives."""

    def __init__(
        self, tagger: Tagger, input_ranges: Mapping[str, Tensor], seed: int | None
    ) -> None:
        encoder, self._head = tagger.encoder, tagger.head
        self._embed = encoder.get_submodule("embeddings")
        self._widen = getattr(encoder, "embeddings_project", nn.Identity())  # ELECTRA has one.
        ranges = {encoder.get_submodule(name): own for name, own in input_ranges.items()}
        self._session = session_of(layers_graph(layers_of(encoder), ranges, seed))

    def __call__(self, batch: Batch) -> tuple[Tensor, Tensor, Tensor]:
        """Windows of one length run together, as attention is quicker with no padding to mask."""
        lengths, width = batch.attention.sum(dim=1).numpy(), batch.pieces.shape[1]
        windows, places = np.divmod(torch.cat([batch.heads, batch.openers * width]).numpy(), width)
        found = np.empty((len(windows), self._head.in_features), np.float32)
        for length in np.unique(lengths):
            is_own = lengths == length
            wanted = np.flatnonzero(is_own[windows])
            rows = (np.cumsum(is_own) - 1)[windows[wanted]] * length + places[wanted]
            states = self._widen(self._embed(batch.pieces[is_own, :length])).numpy()
            found[wanted] = self._session.run(None, {"states": states, "rows": rows})[0]
        words, openers = torch.from_numpy(found).tensor_split([len(batch.heads)])
        return self._head(words), words, openers
