"""A BERT-like encoder's layers as an ONNX graph whose matrix products are in 8 bits.

The graph is written out here because tracing one takes longer than scoring a round's shortlist.
Ranges are measured once, after training, so a sentence's result does not depend on its batch.
"""

from collections.abc import Mapping
from math import ceil
from typing import Any

import numpy as np
import torch
from onnx import ModelProto, NodeProto, TensorProto, helper, numpy_helper
from torch import Tensor, nn

DROPOUT = 0.1

_RUNTIME = "com.microsoft"  # The domain of ONNX Runtime's own operators.
_LARGEST_WEIGHT = 63  # Seven bits: on x86 without VNNI, a sum of two larger products can overflow.
_GELU_DIP = 0.17  # How far below zero it goes.
_ONE_SPIKY_IN = 48

Ranges = Mapping[nn.Module, Tensor]  # The largest magnitude of each input of each linear layer.


@torch.no_grad()
def layers_graph(layers: nn.ModuleList, ranges: Ranges, seed: int | None = None) -> ModelProto:
    """From `states`, unpadded windows by pieces by width, to the last states at flat `rows`.

    With a seed, dropout is on.
    """
    graph = Graph(ranges, seed)
    states = graph.dropped("states")
    layer: Any
    for layer in layers:
        mixed, output = graph.attention(states, layer.attention.self), layer.attention.output
        if layer is layers[-1]:  # From here on, no piece reads another.
            shape = np.array([-1, output.dense.in_features])
            mixed, states = (
                graph.add("Gather", graph.add("Reshape", own, shape), "rows")
                for own in (mixed, states)
            )
        mixed = graph.linear(mixed, output.dense.weight, output.dense.bias, ranges[output.dense])
        states = graph.normalised(states, mixed, output.LayerNorm)
        change = graph.feed_forward(states, layer.intermediate.dense, layer.output.dense)
        states = graph.normalised(states, change, layer.output.LayerNorm)
    return graph.model(graph.dropped(states))


class Graph:
    """Each method adds nodes, and gives the name of their result."""

    def __init__(self, ranges: Ranges, seed: int | None = None) -> None:
        self._seeds = None if seed is None else np.random.default_rng(seed)
        self._ranges, self._nodes, self._constants = ranges, list[NodeProto](), list[TensorProto]()

    def add(self, operator: str, *inputs: object, **attributes: Any) -> str:
        """An input is a name or a constant."""
        names = [own if isinstance(own, str) else self._constant(own) for own in inputs]
        result = f"result {len(self._nodes)}"
        self._nodes.append(helper.make_node(operator, names, [result], **attributes))
        return result

    def _constant(self, value: object) -> str:
        array = value.detach().numpy() if isinstance(value, Tensor) else np.asarray(value)
        self._constants.append(numpy_helper.from_array(array, f"constant {len(self._constants)}"))
        return self._constants[-1].name

    def model(self, result: str) -> ModelProto:
        inputs = [
            helper.make_tensor_value_info("states", TensorProto.FLOAT, [None] * 3),
            helper.make_tensor_value_info("rows", TensorProto.INT64, [None]),
        ]
        output = helper.make_tensor_value_info(result, TensorProto.FLOAT, None)
        graph = helper.make_graph(self._nodes, "layers", inputs, [output], self._constants)
        versions = [helper.make_opsetid("", 21), helper.make_opsetid(_RUNTIME, 1)]
        return helper.make_model(graph, opset_imports=versions, ir_version=10)

    def attention(self, states: str, own: Any) -> str:
        input_range, parts = self._ranges[own.query], (own.query, own.key, own.value)
        per_step = _steps_per_unit(torch.cat([part.weight for part in parts]), input_range)
        steps = self._quantised(self.add("Mul", states, per_step), 1, 128)
        inputs = [self._product(steps, 1, 128, p.weight / per_step, p.bias) for p in parts]
        heads = own.num_attention_heads
        if not self._seeds:
            return self.add("MultiHeadAttention", *inputs, domain=_RUNTIME, num_heads=heads)
        # That operator has no dropout, so these are its steps.
        query, key, value = (
            self.add("Transpose", self.add("Reshape", part, [0, 0, heads, -1]), perm=order)
            for part, order in zip(inputs, ([0, 2, 1, 3], [0, 2, 3, 1], [0, 2, 1, 3]), strict=True)
        )
        query = self.add("Mul", query, np.float32((own.query.out_features / heads) ** -0.5))
        weights = self.dropped(self.add("Softmax", self.add("MatMul", query, key)))
        mixed = self.add("Transpose", self.add("MatMul", weights, value), perm=[0, 2, 1, 3])
        return self.add("Reshape", mixed, [0, 0, -1])

    def dropped(self, states: str) -> str:
        if not self._seeds:
            return states
        seed = int(self._seeds.integers(2**31))
        return self.add("Dropout", states, np.float32(DROPOUT), True, seed=seed)

    def feed_forward(self, states: str, widen: nn.Linear, narrow: nn.Linear) -> str:
        """A few neurons spike to many times the rest, which a grid that held them would drown.

        The block is a sum over its neurons, so those few go by themselves, in floats.
        """
        input_range, order = self._ranges[narrow].sort(descending=True)
        spiky, tame = order.tensor_split([ceil(len(order) / _ONE_SPIKY_IN)])
        step = (float(input_range[len(spiky)]) + _GELU_DIP) / 254
        zero = ceil(_GELU_DIP / step)
        wide = self.linear(states, widen.weight[tame], widen.bias[tame], self._ranges[widen])
        steps = self._quantised(self.add("Gelu", wide), step, zero)
        most = self._product(steps, step, zero, narrow.weight[:, tame], narrow.bias)
        few = self.add("Add", self.add("MatMul", states, widen.weight[spiky].T), widen.bias[spiky])
        few = self.add("MatMul", self.add("Gelu", few), narrow.weight.T[spiky])
        return self.add("Add", most, few)

    def normalised(self, states: str, change: str, norm: nn.LayerNorm) -> str:
        both = self.add("Add", states, self.dropped(change))
        return self.add("LayerNormalization", both, norm.weight, norm.bias, epsilon=norm.eps)

    def linear(self, states: str, weight: Tensor, bias: Tensor, input_range: Tensor) -> str:
        per_step = _steps_per_unit(weight, input_range)
        steps = self._quantised(self.add("Mul", states, per_step), 1, 128)
        return self._product(steps, 1, 128, weight / per_step, bias)

    def _quantised(self, states: str, step: float, zero: int) -> str:
        return self.add("QuantizeLinear", states, np.float32(step), np.uint8(zero))

    def _product(self, steps: str, step: float, zero: int, weight: Tensor, bias: Tensor) -> str:
        scales = weight.abs().amax(dim=1).clamp(min=1e-12) / _LARGEST_WEIGHT
        rounded = (weight.T / scales).round().to(torch.int8)
        inputs = steps, rounded, np.float32(step), scales, np.uint8(zero), "", bias
        return self.add("MatMulIntegerToFloat", *inputs, domain=_RUNTIME)


def _steps_per_unit(weight: Tensor, input_range: Tensor) -> Tensor:
    """For each input channel. A few are far larger than the rest.

    Half of that spread moves into the weights (Xiao et al. 2023), so neither side loses many bits.
    """
    input_range = input_range.clamp(min=1e-3)
    shift = (input_range / weight.abs().amax(dim=0).clamp(min=1e-5)).sqrt()
    steps: Tensor = 127 / (shift * (input_range / shift).max())
    return steps
