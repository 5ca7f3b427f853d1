"""An encoder's hidden states, to train a head on."""

from collections.abc import Sequence
from math import ceil

from onnx import TensorProto

from attentionrank.model.encoder import Depth, Floats, Ints
from attentionrank.model.export import BertGraph
from attentionrank.model.onnx_encoder import open_session
from attentionrank.model.source import ModelSource


class HiddenLayers:
    """Each piece's state after each of some layers, from one pass."""

    def __init__(self, source: ModelSource, layers: Sequence[float]) -> None:
        def write(graph: BertGraph) -> bytes:
            hidden, _ = graph.run_layers(Depth(max(layers), ceil(max(layers))))
            states = {f"after{layer}": hidden[layer] for layer in layers}
            return graph.serialize({"ids": TensorProto.INT64}, states)

        name = f"states-{'-'.join(map(str, layers))}"
        self._session = open_session(source, name, write, threads=1)

    def run(self, ids: Ints) -> list[Floats]:
        return list(self._session.run(None, {"ids": ids}))
