"""The torch back end: for CUDA, for encoders that do not export, and the reference in tests."""

from collections.abc import Iterator, Sequence
from math import ceil
from typing import Any

import numpy as np
import torch
import transformers
from torch import Tensor

from attentionrank.errors import ModelError
from attentionrank.model.encoder import Depth, Encoding, Ints, Window
from attentionrank.model.source import ModelSource
from attentionrank.model.torch_head import WordNetwork
from attentionrank.model.word_head import WordHead

_GPU_TOKEN_BUDGET = 32_768


class TorchEncoder:
    def __init__(
        self,
        source: ModelSource,
        depth: Depth,
        word_head: WordHead | None,
        threads: int,
        device: str,
    ) -> None:
        torch.set_num_threads(threads)
        self._depth, self._device = depth, torch.device(device)
        on_gpu = self._device.type == "cuda"
        precision = torch.float16 if on_gpu else torch.float32
        self._model = _load(source, depth).to(self._device, precision)
        heads = word_head.networks if word_head else []
        self._heads = [(head, WordNetwork.of(head).to(self._device)) for head in heads]
        # A CPU gains nothing from batches, and without them its results repeat exactly.
        self.token_budget = _GPU_TOKEN_BUDGET if on_gpu else 1

    def encode(self, windows: Sequence[Window]) -> list[Encoding]:
        encodings: dict[int, Encoding] = {}
        waiting = sorted(range(len(windows)), key=lambda n: -len(windows[n].ids))
        while waiting:
            longest = len(windows[waiting[0]].ids)
            batch = waiting[: max(1, self.token_budget // longest)]
            try:
                encodings.update(zip(batch, self._run([windows[n] for n in batch]), strict=True))
            except torch.OutOfMemoryError as error:
                if len(batch) == 1:
                    raise ModelError(
                        "The GPU is out of memory. Free it, or use the CPU."
                    ) from error
                self.token_budget = len(batch) // 2 * longest
            else:
                del waiting[: len(batch)]
        return [encodings[n] for n in range(len(windows))]

    def _run(self, windows: list[Window]) -> Iterator[Encoding]:
        ids, first, last, cases = map(self._padded, zip(*windows, strict=True))
        is_word = self._padded([np.ones_like(window.first) for window in windows])
        mask = self._padded([np.ones_like(window.ids) for window in windows])
        with torch.inference_mode():
            wanted = {"output_attentions": True, "output_hidden_states": True}
            output = self._model(input_ids=ids, attention_mask=mask, **wanted)
            attending = mask[:, None, :, None]
            layers = output.attentions[: self._depth.attention_layers]
            received = [(layer * attending).sum(dim=2, dtype=torch.float32) for layer in layers]
            places = torch.arange(ids.shape[1], device=self._device)
            members = ((places >= first[..., None]) & (places <= last[..., None])).float()
            attention = (members @ torch.cat(received, dim=1).transpose(1, 2)).cpu().numpy()
            hidden = output.hidden_states[ceil(self._depth.layers)].float()
            vectors = (members @ hidden / members.sum(dim=2, keepdim=True)).cpu().numpy()
            scores = (
                self._word_scores(output.hidden_states, first, last, cases, is_word).cpu().numpy()
            )
        for row, window in enumerate(windows):
            words = len(window.first)
            yield Encoding(attention[row, :words], vectors[row, :words], scores[row, :words])

    def _word_scores(
        self, hidden: Sequence[Tensor], first: Tensor, last: Tensor, cases: Tensor, is_word: Tensor
    ) -> Tensor:
        rows = torch.arange(len(first), device=self._device)[:, None]
        scores = [first[:, :, None][:, :, :0].float()]
        for head, network in self._heads:
            features = [hidden[ceil(n)][rows, end] for n in head.layers for end in (first, last)]
            if head.neighbours:
                lowest = hidden[ceil(head.layers[0])]
                features += [lowest[rows, first - 1], lowest[rows, (last + 1) % lowest.shape[1]]]
            scores.append(network(torch.cat(features, dim=2).float(), cases, is_word))
        return torch.cat(scores, dim=2)

    def _padded(self, rows: Sequence[Ints]) -> Tensor:
        tensors = [torch.from_numpy(row) for row in rows]
        return torch.nn.utils.rnn.pad_sequence(tensors, batch_first=True).to(self._device)


def _load(source: ModelSource, depth: Depth) -> Any:
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        config = transformers.AutoConfig.from_pretrained(source.folder)
        config.num_hidden_layers = depth.attention_layers
        model = transformers.AutoModel.from_pretrained(
            source.folder, config=config, attn_implementation="eager"
        )
        if depth.layers % 1:
            model.encoder.layer[-1].feed_forward_chunk = lambda attended: attended
    except Exception as error:  # Each file format has errors of its own.
        raise ModelError(
            f"Cannot load the model {source.name} ({type(error).__name__}). "
            "It must be a BERT-like encoder with undamaged weights."
        ) from error
    return model.eval()
