"""What this core can do at best, and what the encoder asks of it."""

import time
from collections.abc import Sequence

import numpy as np
import onnxruntime
from onnx import TensorProto, helper, numpy_helper

from attentionrank.model.encoder import Encoder, Encoding, Window
from attentionrank.model.source import locate
from attentionrank.model.word_head import load_word_head
from attentionrank.profile import Profile

_ROWS, _WIDTH = 512, 1536


class MatrixRate:
    """Int8 operations a CPU second in one large product, with nothing around it."""

    def __init__(self) -> None:
        graph = helper.make_graph(
            [helper.make_node("MatMulInteger", ["values", "weights"], ["product"])],
            "product",
            [helper.make_tensor_value_info("values", TensorProto.UINT8, None)],
            [helper.make_tensor_value_info("product", TensorProto.INT32, None)],
            [numpy_helper.from_array(np.ones((_WIDTH, _WIDTH), np.int8), "weights")],
        )
        model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8)
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        self._session = onnxruntime.InferenceSession(model.SerializeToString(), options)
        self._operations = self._seconds = 0.0

    def sample(self) -> None:
        values, started = np.ones((_ROWS, _WIDTH), np.uint8), time.process_time()
        for _ in range(10):
            self._session.run(None, {"values": values})
        self._seconds += time.process_time() - started
        self._operations += 10 * 2 * _ROWS * _WIDTH * _WIDTH

    @property
    def value(self) -> float:
        return self._operations / self._seconds


class TimedEncoder:
    def __init__(self, encoder: Encoder) -> None:
        self._encoder, self.seconds = encoder, 0.0
        self.windows: list[tuple[int, int]] = []
        """Pieces and words of each."""

    def encode(self, windows: Sequence[Window]) -> list[Encoding]:
        started = time.process_time()
        encodings = self._encoder.encode(windows)
        self.seconds += time.process_time() - started
        self.windows += [(len(window.ids), len(window.first)) for window in windows]
        return encodings


def operations(profile: Profile, pieces: int, words: int) -> float:
    """Multiplications and additions in the matrix products of one window."""
    config, layers = locate(profile.model).config, profile.layers or 0
    width, inner = config["hidden_size"], config["intermediate_size"]
    half_attention = 2 * width * width + pieces * width  # Queries and keys; or values and output.
    weighed = len(profile.weights["attention"]) // config["num_attention_heads"]
    halves = weighed + int(layers + 0.5)
    a_piece = halves * half_attention + int(layers) * 2 * width * inner
    head = load_word_head(profile.tagger)
    a_word = sum(layer.weight.size for layer in (head.hidden, *head.context, head.output))
    return 2 * (pieces * a_piece + words * a_word)
