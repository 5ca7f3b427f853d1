"""Train the student's vector of a text: a weighted sum over its words, in the teacher's space."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn.functional import cosine_similarity, softplus

from training.student.batches import Batch, padded, plan
from training.student.network import WIDTH, PieceTable, Student
from training.student.targets import Lesson

COLUMNS = 256
"""Of the table of pieces. All 384 would take the package over 15 MB."""
_BATCH_PIECES = 12_000


class MeaningHead(nn.Module):
    """`attentionrank.model.embedder.SummedMeanings` runs it."""

    def __init__(self, features: Tensor, alone: Tensor, texts: Tensor) -> None:
        """`alone` has the teacher's vector of each piece, and `texts` those of some texts."""
        super().__init__()
        spread = alone.T @ alone / len(alone) + texts.T @ texts / len(texts)
        axes = torch.linalg.eigh(spread).eigenvectors[:, -COLUMNS:]
        wanted = (alone - alone.mean(dim=0)) @ axes
        projection = torch.linalg.lstsq(features, wanted / wanted.std()).solution
        self.pieces = PieceTable(features, projection)
        self.weight, self.output = nn.Linear(WIDTH, 1), nn.Linear(COLUMNS + WIDTH, len(axes))
        self.weight.weight.data.zero_()
        self.output.weight.data = torch.cat([axes, torch.zeros(len(axes), WIDTH)], dim=1)

    def forward(self, batch: Batch, vectors: Tensor) -> Tensor:
        weights = (softplus(self.weight(vectors)) * batch.is_word[..., None]).mT
        sums = weights @ batch.members() @ self.pieces(batch.ids), weights @ vectors
        return self.output((torch.cat(sums, dim=2) / weights.sum(dim=2, keepdim=True))[:, 0])

    def as_stored(self) -> dict[str, Tensor]:
        table = self.pieces.whole()
        scales = table.abs().amax(dim=1, keepdim=True) / 127
        floats = {name: p for name, p in self.named_parameters() if not name.startswith("pieces")}
        stored = {name: p.detach().half().contiguous() for name, p in floats.items()}
        stored |= {"pieces": (table / scales).round().to(torch.int8), "scales": scales[:, 0].half()}
        return {f"meaning.{name}": values for name, values in stored.items()}


def word_vectors(student: Student, lessons: Sequence[Lesson]) -> list[Tensor]:
    found = {}
    for numbers in plan(lessons, _BATCH_PIECES // 4, 0):
        with torch.no_grad():
            vectors = student(Batch([lessons[number] for number in numbers]))[1].half().numpy()
        found |= {n: v[: len(lessons[n].scores)] for n, v in zip(numbers, vectors, strict=True)}
    return [found[number] for number in range(len(lessons))]


def train_meaning(
    head: MeaningHead, lessons: Sequence[Lesson], vectors: Sequence[Tensor], epochs: int
) -> None:
    """The encoder stays as it is, and `vectors` has what it gives for each lesson."""
    batches = [batch for epoch in range(epochs) for batch in plan(lessons, _BATCH_PIECES, epoch)]
    dense = [p for p in head.parameters() if p is not head.pieces.rest]
    adam = torch.optim.Adam(dense, fused=True), torch.optim.SparseAdam([head.pieces.rest])
    for step, numbers in enumerate(batches):
        batch = Batch([lessons[number] for number in numbers])
        found = head(batch, padded([vectors[number] for number in numbers]).float())
        cosine = cosine_similarity(found, batch.wanted("meaning")).mean()
        (-cosine).backward()
        for optimizer, rate in zip(adam, (1.5e-3, 2e-2), strict=True):
            optimizer.param_groups[0]["lr"] = rate * min(step / 50, 1 - step / len(batches))
            optimizer.step()
            optimizer.zero_grad()
        if step % 300 == 0:
            print(f"{step} of {len(batches)}: cosine {cosine.item():.3f}", flush=True)
