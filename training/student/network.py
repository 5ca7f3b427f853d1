"""The student in torch. It is a small BERT, so that both back ends run it as they run any other."""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.functional import embedding, gelu

from attentionrank.model.torch_head import WordNetwork
from training.student.targets import MOST_PIECES, STATE_COLUMNS

WIDTH, LAYERS, HEADS, INNER = 128, 2, 4, 256
POSITIONS = MOST_PIECES + 2
HEAD_LAYERS, HEAD_UNITS = (0, LAYERS), 96


class PieceTable(nn.Module):
    """A row for each word piece: a projection of the teacher's vectors, plus a learnt rest.

    The projection also serves the pieces that the training text lacks.
    """

    def __init__(self, features: Tensor, projection: Tensor) -> None:
        super().__init__()
        self.features, self.projection = features, nn.Parameter(projection)
        self.rest = nn.Parameter(torch.zeros(len(features), projection.shape[1]))

    def forward(self, ids: Tensor) -> Tensor:
        distinct, places = ids.unique(return_inverse=True)
        rest = embedding(distinct, self.rest, sparse=True)
        return embedding(places, self.features[distinct] @ self.projection + rest)

    def whole(self) -> Tensor:
        return (self.features @ self.projection + self.rest).detach()


class Layer(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.query, self.key, self.value, self.mixed = (nn.Linear(WIDTH, WIDTH) for _ in range(4))
        self.wide, self.narrow = nn.Linear(WIDTH, INNER), nn.Linear(INNER, WIDTH)
        self.first_norm, self.second_norm = nn.LayerNorm(WIDTH), nn.LayerNorm(WIDTH)

    def forward(self, hidden: Tensor, is_piece: Tensor) -> tuple[Tensor, Tensor]:
        """The next states, and the attention that each piece receives from each head."""
        query, key, value = (
            part(hidden).unflatten(-1, (HEADS, -1)).transpose(1, 2)
            for part in (self.query, self.key, self.value)
        )
        padding = (is_piece[:, None, None] - 1) * 1e4
        attention = ((query * (WIDTH // HEADS) ** -0.5) @ key.mT + padding).softmax(-1)
        mixed = self.mixed((attention @ value).transpose(1, 2).flatten(2))
        hidden = self.first_norm(hidden + mixed)
        hidden = self.second_norm(hidden + self.narrow(gelu(self.wide(hidden))))
        return hidden, (is_piece[:, None, None] @ attention)[:, :, 0]

    def as_bert(self) -> dict[str, nn.Module]:
        return {
            "attention.self.query": self.query,
            "attention.self.key": self.key,
            "attention.self.value": self.value,
            "attention.output.dense": self.mixed,
            "attention.output.LayerNorm": self.first_norm,
            "intermediate.dense": self.wide,
            "output.dense": self.narrow,
            "output.LayerNorm": self.second_norm,
        }


class Student(nn.Module):
    def __init__(self, features: Tensor, outputs: int) -> None:
        super().__init__()
        axes = torch.linalg.eigh(features.T @ features).eigenvectors[:, -WIDTH:]
        self.pieces = PieceTable(features, axes / (features @ axes).std())
        angles = torch.arange(POSITIONS)[:, None] * 1.5 * 0.92 ** torch.arange(WIDTH // 2)
        self.positions = nn.Parameter(0.4 * torch.cat([angles.sin(), angles.cos()], dim=1))
        self.norm, self.layers = nn.LayerNorm(WIDTH), nn.ModuleList(Layer() for _ in range(LAYERS))
        self.head = WordNetwork(2 * len(HEAD_LAYERS) * WIDTH, HEAD_UNITS, 2, outputs)
        self.head.letter_case.data.normal_(0, 0.3)
        self.head.dropout.p = 0  # There is more text than so small a network can memorise.
        # These two serve only the training. A profile's weights take their place.
        self.from_vectors = nn.Linear(WIDTH, 4 + STATE_COLUMNS)
        self.from_attention = nn.Linear(LAYERS * HEADS, 2)

    def forward(self, batch: Any) -> tuple[Tensor, Tensor, Tensor]:
        """Of each word: the head's scores, its vector, and the attention that it receives."""
        states = [self.norm(self.pieces(batch.ids) + self.positions[: batch.ids.shape[1]])]
        received = []
        for layer in self.layers:
            hidden, attention = layer(states[-1], batch.is_piece)
            states.append(hidden)
            received.append(attention)
        rows = torch.arange(len(batch.ids))[:, None] * batch.ids.shape[1]
        ends = [
            embedding(rows + end, states[layer].flatten(0, 1))
            for layer in HEAD_LAYERS
            for end in (batch.first, batch.last)
        ]
        members = batch.members()
        return (
            self.head(torch.cat(ends, dim=2), batch.cases, batch.is_word),
            members / members.sum(dim=2, keepdim=True) @ states[-1],
            members @ torch.cat(received, dim=1).mT,
        )

    def as_bert(self) -> dict[str, Tensor]:
        """The table of pieces is int8. The layer norm that follows makes its scale irrelevant."""
        table = self.pieces.whole()
        scale = 127 / (4.5 * table.std())
        modules = {"embeddings.LayerNorm": self.norm} | {
            f"encoder.layer.{number}.{name}": module
            for number, layer in enumerate(self.layers)
            for name, module in layer.as_bert().items()
        }
        floats = {
            f"{name}.{part}": values
            for name, module in modules.items()
            for part, values in module.named_parameters()
        }
        floats["embeddings.position_embeddings.weight"] = self.positions * scale
        floats["embeddings.token_type_embeddings.weight"] = torch.zeros(1, WIDTH)
        whole = (table * scale).round().clamp(-127, 127).to(torch.int8)
        halves = {name: values.detach().half() for name, values in floats.items()}
        return halves | {"embeddings.word_embeddings.weight": whole}
