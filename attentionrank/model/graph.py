"""A small vocabulary for writing ONNX graphs, with int8 dense layers."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from onnx import NodeProto, TensorProto, helper, numpy_helper

from attentionrank.model.encoder import Floats

_FUSED = {"DynamicQuantizeMatMul", "FusedMatMul", "Gelu"}
# Seven bits, since the int8 instructions of processors without VNNI overflow on eight.
_WEIGHT_RANGE = 63


def quantize(rows: Floats, largest: int) -> tuple[NDArray[np.int8], Floats]:
    """Round rows to int8, and give the scale of each."""
    scale = (np.maximum(np.abs(rows).max(axis=1), 1e-8) / largest).astype(np.float32)
    return np.round(rows / scale[:, None]).astype(np.int8), scale


class Graph:
    def __init__(self) -> None:
        self._nodes: list[NodeProto] = []
        self._constants: list[TensorProto] = []

    def op(self, kind: str, *inputs: str | NDArray[Any] | list[int], **attributes: Any) -> str:
        """Add a node and return the name of its output. Arrays and lists become constants."""
        names = [value if isinstance(value, str) else self._constant(value) for value in inputs]
        output = f"{kind}_{len(self._nodes)}"
        domain = "com.microsoft" if kind in _FUSED else ""
        self._nodes.append(helper.make_node(kind, names, [output], domain=domain, **attributes))
        return output

    def dense(self, values: str, weight: Floats, bias: Floats) -> str:
        """Add `values @ weight.T + bias`, with the weights scaled to int8 per output channel."""
        quantized, scale = quantize(weight, _WEIGHT_RANGE)
        return self.op("DynamicQuantizeMatMul", values, quantized.T, scale, "", bias)

    def serialize(self, inputs: dict[str, int], floats: dict[str, str]) -> bytes:
        """The graph as bytes. `inputs` gives their types, and `floats` each output's node."""
        self._nodes += [helper.make_node("Identity", [n], [name]) for name, n in floats.items()]
        outputs = [helper.make_tensor_value_info(name, TensorProto.FLOAT, None) for name in floats]
        declared = [helper.make_tensor_value_info(*item, None) for item in inputs.items()]
        graph = helper.make_graph(self._nodes, "encoder", declared, outputs, self._constants)
        opsets = [helper.make_opsetid("", 17), helper.make_opsetid("com.microsoft", 1)]
        model = helper.make_model(graph, opset_imports=opsets, ir_version=8)
        return bytes(model.SerializeToString())

    def _constant(self, value: NDArray[Any] | list[int]) -> str:
        name = f"constant_{len(self._constants)}"
        array = np.array(value, np.int64) if isinstance(value, list) else value
        self._constants.append(numpy_helper.from_array(array, name))
        return name
