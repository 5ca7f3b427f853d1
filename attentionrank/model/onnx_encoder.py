"""The CPU back end: ONNX Runtime with int8 weights."""

from collections.abc import Callable, Sequence
from typing import Any

import onnxruntime

from attentionrank.cache import cached_file
from attentionrank.errors import ModelError
from attentionrank.model.encoder import Depth, Encoding, Floats, Ints, Window
from attentionrank.model.source import ModelSource
from attentionrank.model.word_head import WordHead

_GRAPH_REVISION = 5


def can_export(source: ModelSource) -> bool:
    config = source.config
    return (
        config.get("model_type") in ("bert", "roberta", "xlm-roberta")
        and config.get("hidden_act", "gelu") == "gelu"
        and config.get("position_embedding_type", "absolute") == "absolute"
        and (source.folder / "model.safetensors").exists()
    )


class OnnxEncoder:
    def __init__(
        self, source: ModelSource, depth: Depth, word_head: WordHead | None, threads: int
    ) -> None:
        def build() -> bytes:
            from attentionrank.model.export import export

            return export(source, depth, word_head)

        head = word_head.digest if word_head else "plain"
        name = f"{source.fingerprint}-{depth.layers}-{depth.attention_layers}-{head}"
        self._session = _open_session(name, build, threads)
        self._takes_letter_cases = word_head is not None and word_head.takes_letter_cases

    def encode(self, windows: Sequence[Window]) -> list[Encoding]:
        # Activations are scaled to int8 per run, so a batch would change its members' results.
        return [self._encode(window) for window in windows]

    def _encode(self, window: Window) -> Encoding:
        inputs = {"ids": window.ids, "first": window.first, "last": window.last}
        if self._takes_letter_cases:
            inputs["letter_cases"] = window.cases()
        attention, vectors, *scores = self._session.run(None, inputs)
        return Encoding(attention, vectors, scores[0] if scores else vectors[:, :0])


class UpperLayers:
    """The layers that a pass has left out, to finish it for a few chosen pieces."""

    def __init__(self, source: ModelSource, done: float, threads: int) -> None:
        def build() -> bytes:
            from attentionrank.model.export import export_upper_layers

            return export_upper_layers(source, done)

        self._session = _open_session(f"{source.fingerprint}-above-{done:g}", build, threads)

    def run(self, hidden: Floats) -> Floats:
        last: Floats = self._session.run(None, {"hidden": hidden})[0]
        return last


class HiddenLayers:
    """Each piece's state after each of some layers, from one pass, to train a head on."""

    def __init__(self, source: ModelSource, layers: Sequence[float]) -> None:
        def build() -> bytes:
            from attentionrank.model.export import export_hidden_layers

            return export_hidden_layers(source, layers)

        name = f"{source.fingerprint}-states-{'-'.join(map(str, layers))}"
        self._session = _open_session(name, build, threads=1)

    def run(self, ids: Ints) -> list[Floats]:
        return list(self._session.run(None, {"ids": ids}))


def _open_session(name: str, build: Callable[[], bytes], threads: int) -> Any:
    path = cached_file(f"models/{name}-r{_GRAPH_REVISION}.onnx", build)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    # The graph is fused already, and the runtime's own fusion of Add and LayerNormalization
    # is six times slower than the pair.
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.log_severity_level = 4
    # Every window has another length, so a plan of its memory is never used twice.
    options.enable_mem_pattern = False
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    try:
        return onnxruntime.InferenceSession(path, options, ["CPUExecutionProvider"])
    except Exception as error:  # ONNX Runtime's errors share no base.
        raise ModelError(f"Cannot load the exported model. Delete {path} and try again.") from error
