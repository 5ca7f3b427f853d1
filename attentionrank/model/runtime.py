"""Choose the back end and the device."""

import os
import re
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from attentionrank.errors import ModelError, NotExportable, SettingsError
from attentionrank.model.encoder import Depth, Encoder
from attentionrank.model.source import ModelSource
from attentionrank.model.word_head import WordHead

Backend = Literal["auto", "onnx", "torch"]


@dataclass(frozen=True)
class Runtime:
    backend: Backend = "auto"
    device: str = "auto"
    threads: int = 1

    def __post_init__(self) -> None:
        if self.backend not in ("auto", "onnx", "torch"):
            raise SettingsError(f"Unknown back end {self.backend!r}. Use auto, onnx or torch.")
        if not re.fullmatch(r"auto|cpu|cuda(:\d+)?", self.device):
            raise SettingsError(f"Unknown device {self.device!r}. Use auto, cpu, cuda or cuda:N.")
        if self.backend == "onnx" and self.device.startswith("cuda"):
            raise SettingsError("The onnx back end runs on the CPU only. Use torch for CUDA.")
        if self.threads < 1:
            raise SettingsError("threads must be at least 1.")

    def open(self, source: ModelSource, depth: Depth, word_head: WordHead | None = None) -> Encoder:
        device = self.resolved_device()
        if self.backend != "torch" and device == "cpu":
            from attentionrank.model.onnx_encoder import OnnxEncoder, can_export

            with suppress(NotExportable):
                if can_export(source):
                    return OnnxEncoder(source, depth, word_head, self.threads)
            if self.backend == "onnx":
                raise ModelError(
                    f"Model {source.name} does not export to ONNX. Use the torch back end."
                )
        from attentionrank.model.torch_encoder import TorchEncoder

        return TorchEncoder(source, depth, word_head, self.threads, device)

    def resolved_device(self) -> str:
        if self.device == "auto":
            may_use_gpu = self.backend != "onnx" and _has_nvidia_driver()
            return "cuda" if may_use_gpu and _has_cuda() else "cpu"
        if self.device != "cpu" and not _has_cuda():
            raise ModelError(
                "CUDA is not available. Install a CUDA build of torch, or use the CPU."
            )
        return self.device


def _has_nvidia_driver() -> bool:
    """Whether there may be an NVIDIA driver. It spares other machines the import of torch."""
    return os.name == "nt" or Path("/dev/nvidiactl").exists() or Path("/dev/dxg").exists()


def _has_cuda() -> bool:
    import torch

    return bool(torch.cuda.is_available())
