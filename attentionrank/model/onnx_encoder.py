"""The CPU back end: ONNX Runtime with int8 weights."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

import onnxruntime
from safetensors import SafetensorError

from attentionrank.cache import cached_file
from attentionrank.errors import ModelError, NotExportable
from attentionrank.model.encoder import Depth, Encoding, Floats, Window
from attentionrank.model.source import ModelSource
from attentionrank.model.word_head import WordHead

if TYPE_CHECKING:
    from attentionrank.model.export import BertGraph

_GRAPH_REVISION = 6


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
        head = word_head.digest if word_head else "plain"
        name = f"{depth.layers}-{depth.attention_layers}-{head}"
        self._session = open_session(source, name, lambda g: g.encoder(depth, word_head), threads)

    def encode(self, windows: Sequence[Window]) -> list[Encoding]:
        # Activations are scaled to int8 per run, so a batch would change its members' results.
        return [self._encode(window) for window in windows]

    def _encode(self, window: Window) -> Encoding:
        attention, vectors, *scores = self._session.run(None, window._asdict())
        return Encoding(attention, vectors, scores[0] if scores else vectors[:, :0])


class UpperLayers:
    """The layers that a pass has left out, to finish it for a few chosen pieces."""

    def __init__(self, source: ModelSource, done: float, threads: int) -> None:
        name = f"above-{done:g}"
        self._session = open_session(source, name, lambda graph: graph.upper_layers(done), threads)

    def run(self, hidden: Floats) -> Floats:
        last: Floats = self._session.run(None, {"hidden": hidden})[0]
        return last


def open_session(
    source: ModelSource, name: str, write: Callable[["BertGraph"], bytes], threads: int
) -> Any:
    """Open one of a model's graphs. It is written on first use, and kept under its name."""

    def export() -> bytes:
        from attentionrank.model.export import BertGraph  # Importing onnx is slow.

        try:
            return write(BertGraph(source))
        except (KeyError, TypeError, SafetensorError) as error:
            raise NotExportable(
                f"Model {source.name} does not export. Use the torch back end."
            ) from error

    path = cached_file(f"models/{source.fingerprint}-{name}-r{_GRAPH_REVISION}.onnx", export)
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
