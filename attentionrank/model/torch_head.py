"""The word head in torch: for the torch back end, and for training."""

from typing import Any

import torch

from attentionrank.model.letter_case import LETTER_CASES
from attentionrank.model.word_head import WordHead


class WordNetwork(torch.nn.Module):  # type: ignore[misc]
    def __init__(self, inputs: int, units: int, context_layers: int, outputs: int) -> None:
        super().__init__()
        self.hidden = torch.nn.Linear(inputs, units)
        self.letter_case = torch.nn.Parameter(torch.zeros(LETTER_CASES, units))
        self.context = torch.nn.ModuleList(
            torch.nn.Linear(3 * units, units) for _ in range(context_layers)
        )
        self.output = torch.nn.Linear(units, outputs)
        self.dropout = torch.nn.Dropout(0.1)

    @classmethod
    def of(cls, head: WordHead) -> Any:
        units, inputs = head.hidden.weight.shape
        network = cls(inputs, units, len(head.context), len(head.output.bias))
        layers = [network.hidden, *network.context, network.output]
        for layer, stored in zip(layers, [head.hidden, *head.context, head.output], strict=True):
            layer.load_state_dict({k: torch.from_numpy(v) for k, v in stored._asdict().items()})
        if head.letter_case is not None:
            network.letter_case.data = torch.tensor(head.letter_case)
        return network.eval()

    def forward(self, features: Any, letter_cases: Any, is_word: Any) -> Any:
        """Score windows by words by columns. Padding (`is_word` 0) affects no neighbour."""
        cases = torch.nn.functional.embedding(letter_cases, self.letter_case)
        inner = self.dropout(torch.relu(self.hidden(features) + cases))
        for reach, layer in enumerate(self.context, 1):
            inner = inner * is_word[..., None]
            padded = torch.nn.functional.pad(inner, (0, 0, reach, reach))
            around = [padded[:, : -2 * reach], inner, padded[:, 2 * reach :]]
            inner = inner + torch.relu(layer(torch.cat(around, dim=2)))
        return self.output(inner)
