"""Write a BERT-style checkpoint as an int8 ONNX graph.

The graph is written from the weights, not traced. That takes a second and no torch, and lets it
stop early, sum the attention and run the word head in the same call.
"""

from typing import Any, cast

import numpy as np
from onnx import TensorProto
from safetensors import safe_open

from attentionrank.model.encoder import Depth, Floats, Window
from attentionrank.model.graph import Graph, quantize
from attentionrank.model.source import ModelSource
from attentionrank.model.word_head import WordHead


class BertGraph(Graph):
    def __init__(self, source: ModelSource) -> None:
        super().__init__()
        self._config = source.config
        self._heads = self._config["num_attention_heads"]
        self._width = self._config["hidden_size"]
        self._file = cast(Any, safe_open(source.folder / "model.safetensors", "numpy"))
        self._names = {_plain_name(name): name for name in self._file.keys()}  # noqa: SIM118

    def run_layers(self, depth: Depth) -> tuple[dict[float, str], list[str]]:
        """The hidden states after each half layer, and the attention received in each layer."""
        hidden: dict[float, str] = {0: self._embeddings()}
        # A product with ones sums the attention over the attending pieces faster than ReduceSum.
        ones, received = self.op("Expand", np.ones(1, np.float32), self.op("Shape", "ids")), []
        for layer in range(depth.attention_layers):
            name = f"encoder.layer.{layer}"
            attention = self._attention(hidden[layer], name)
            received.append(self.op("MatMul", ones, attention))
            if layer + 0.5 <= depth.layers:
                hidden[layer + 0.5] = self._attend(hidden[layer], attention, name)
            if layer + 1 <= depth.layers:
                hidden[layer + 1] = self._feed_forward(hidden[layer + 0.5], name)
        return hidden, received

    def encoder(self, depth: Depth, word_head: WordHead | None) -> bytes:
        """The graph from a `Window` to its `Encoding`."""
        hidden, received = self.run_layers(depth)
        members = self._pieces_of_words()
        shares = self.op("Div", members, self.op("ReduceSum", members, [1]))
        floats = {
            "attention": self.op("Gemm", members, self.op("Concat", *received, axis=0), transB=1),
            "vectors": self.op("MatMul", shares, hidden[depth.layers]),
        }
        if word_head:
            scores = [self._word_scores(hidden, head) for head in word_head.networks]
            floats["scores"] = self.op("Concat", *scores, axis=1)
        return self.serialize(dict.fromkeys(Window._fields, TensorProto.INT64), floats)

    def upper_layers(self, done: float) -> bytes:
        """The graph of the layers above the first `done`, from hidden states to hidden states."""
        hidden = "hidden"
        for layer in range(int(done), self._config["num_hidden_layers"]):
            name = f"encoder.layer.{layer}"
            if layer >= done:
                hidden = self._attend(hidden, self._attention(hidden, name), name)
            hidden = self._feed_forward(hidden, name)
        return self.serialize({"hidden": TensorProto.FLOAT}, {"last": hidden})

    def _pieces_of_words(self) -> str:
        """A matrix of words by pieces, with 1 where the piece belongs to the word."""
        all_places = np.arange(self._config["max_position_embeddings"])
        places = self.op("Slice", all_places, [0], self.op("Shape", "ids"))
        from_first = self.op("GreaterOrEqual", places, self.op("Unsqueeze", "first", [1]))
        to_last = self.op("LessOrEqual", places, self.op("Unsqueeze", "last", [1]))
        return self.op("Cast", self.op("And", from_first, to_last), to=TensorProto.FLOAT)

    def _vocabulary(self) -> str:
        """The pieces' embeddings. The table is read in slices, as it can be most of a model."""
        table = self._file.get_slice(self._names["embeddings.word_embeddings.weight"])
        size = table.get_shape()[0]
        slices = (table[row : min(row + 8192, size)] for row in range(0, size, 8192))
        quantized = [quantize(part.astype(np.float32), 127) for part in slices]
        rows, scales = map(np.concatenate, zip(*quantized, strict=True))
        pieces = self.op("Cast", self.op("Gather", rows, "ids"), to=TensorProto.FLOAT)
        return self.op("Mul", pieces, self.op("Gather", scales[:, None], "ids"))

    def _embeddings(self) -> str:
        is_roberta = "roberta" in self._config["model_type"]
        skipped = self._config.get("pad_token_id", 1) + 1 if is_roberta else 0
        table = self._float("embeddings.position_embeddings.weight")[skipped:]
        table = table + self._float("embeddings.token_type_embeddings.weight")[0]
        positions = self.op("Slice", table, [0], self.op("Shape", "ids"), [0])
        return self._add_and_normalize(self._vocabulary(), positions, "embeddings")

    def _attention(self, hidden: str, layer: str) -> str:
        queries = self._by_head(hidden, f"{layer}.attention.self.query")
        keys = self._by_head(hidden, f"{layer}.attention.self.key")
        scale = (self._width // self._heads) ** -0.5
        by_head = {"transBatchA": 1, "transBatchB": 1}  # Reads in place, without a transposed copy.
        scores = self.op("FusedMatMul", queries, keys, transB=1, alpha=scale, **by_head)
        return self.op("Softmax", scores, axis=-1)

    def _attend(self, hidden: str, attention: str, layer: str) -> str:
        values = self._by_head(hidden, f"{layer}.attention.self.value")
        mixed = self.op("FusedMatMul", attention, values, transBatchB=1)
        mixed = self.op("Reshape", self.op("Transpose", mixed, perm=[1, 0, 2]), [-1, self._width])
        mixed = self._linear(mixed, f"{layer}.attention.output.dense")
        return self._add_and_normalize(mixed, hidden, f"{layer}.attention.output")

    def _feed_forward(self, hidden: str, layer: str) -> str:
        wide = self.op("Gelu", self._linear(hidden, f"{layer}.intermediate.dense"))
        narrow = self._linear(wide, f"{layer}.output.dense")
        return self._add_and_normalize(narrow, hidden, f"{layer}.output")

    def _word_scores(self, hidden: dict[float, str], word_head: WordHead) -> str:
        ends = [
            self.op("Gather", hidden[n], end) for n in word_head.layers for end in ("first", "last")
        ]
        if word_head.neighbours:
            after = self.op("Mod", self.op("Add", "last", [1]), self.op("Shape", "ids"))
            around = self.op("Sub", "first", [1]), after  # Past a window's ends, they wrap round.
            ends += [self.op("Gather", hidden[word_head.layers[0]], place) for place in around]
        features = self.op("Concat", *ends, axis=1)
        inner = self.dense(features, *word_head.hidden)
        if word_head.letter_case is not None:
            inner = self.op("Add", inner, self.op("Gather", word_head.letter_case, "letter_cases"))
        inner = self.op("Relu", inner)
        for reach, layer in enumerate(word_head.context, 1):
            mixed = self.dense(self._with_neighbours(inner, reach), *layer)
            inner = self.op("Add", inner, self.op("Relu", mixed))
        return self.op("Gemm", inner, *word_head.output, transB=1)

    def _with_neighbours(self, rows: str, reach: int) -> str:
        """Each row between those `reach` places before and after it. Zeros stand past the ends."""
        padded = self.op("Pad", rows, [reach, 0, reach, 0])
        before = self.op("Slice", padded, [0], [-2 * reach], [0])
        after = self.op("Slice", padded, [2 * reach], [2**31], [0])
        return self.op("Concat", before, rows, after, axis=1)

    def _by_head(self, hidden: str, name: str) -> str:
        shape = [-1, self._heads, self._width // self._heads]
        return self.op("Reshape", self._linear(hidden, name), shape)

    def _linear(self, values: str, name: str) -> str:
        return self.dense(values, self._float(f"{name}.weight"), self._float(f"{name}.bias"))

    def _add_and_normalize(self, values: str, residual: str, name: str) -> str:
        gain, bias = self._float(f"{name}.LayerNorm.weight"), self._float(f"{name}.LayerNorm.bias")
        epsilon = float(self._config.get("layer_norm_eps", 1e-12))
        total = self.op("Add", values, residual)
        return self.op("LayerNormalization", total, gain, bias, epsilon=epsilon)

    def _float(self, name: str) -> Floats:
        return np.asarray(self._file.get_tensor(self._names[name]), np.float32)


def _plain_name(name: str) -> str:
    name = name.removeprefix("bert.").removeprefix("roberta.")
    return name.replace("Norm.gamma", "Norm.weight").replace("Norm.beta", "Norm.bias")
