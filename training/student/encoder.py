"""Train the student's encoder and its word head on the teacher's word targets."""

import time
from collections import Counter
from pathlib import Path

import torch
from torch import Tensor

from attentionrank.model.word_head import NAME_COLUMNS
from training.student.batches import Batch, plan
from training.student.muon import Muon
from training.student.network import Student
from training.student.targets import Lesson

_BATCH_PIECES = 2000
_REPORT_EVERY = 250
_TEMPERATURE = 1.5
_IMPORTANCE = {"pos": 1, "place": 4, "kind": 4, "attention": 1, "wording": 1, "states": 1.5}


def losses(student: Student, batch: Batch) -> dict[str, Tensor]:
    """Each is a mean over the words."""
    scores, vectors, attention = student(batch)
    read_off, is_word = student.from_vectors(vectors), batch.is_word

    def mean(by_word: Tensor) -> Tensor:
        return (by_word * is_word).sum() / is_word.sum()

    def divergence(ours: Tensor, theirs: Tensor) -> Tensor:
        ours, theirs = ((side / _TEMPERATURE).log_softmax(-1) for side in (ours, theirs))
        return _TEMPERATURE**2 * (theirs.exp() * (theirs - ours)).sum(-1)

    def squared_error(ours: Tensor, name: str) -> Tensor:
        return mean((ours - batch.wanted(name)).square().mean(-1))

    columns = [scores.shape[-1] - NAME_COLUMNS, 3, NAME_COLUMNS - 3]
    ours, theirs = scores.split(columns, -1), batch.wanted("scores").split(columns, -1)
    pos, place, kind = map(divergence, ours, theirs)
    return {
        "pos": mean(pos),
        "place": mean(place),
        "kind": mean(kind * (1 - theirs[1].softmax(-1)[..., 0])),
        "attention": squared_error(student.from_attention((attention + 0.05).log()), "attention"),
        "wording": squared_error(read_off[..., :4], "wording"),
        "states": squared_error(read_off[..., 4:], "states"),
    }


def optimizers(student: Student) -> list[torch.optim.Optimizer]:
    """Muon needs fewer steps than Adam for the inner matrices, and steps are what we lack."""
    inner = (*student.layers.parameters(), *student.head.context.parameters())
    matrices = [p for p in (*inner, student.head.hidden.weight) if p.dim() == 2]
    taken = set(map(id, [*matrices, student.pieces.rest]))
    others = [p for p in student.parameters() if id(p) not in taken]
    return [
        Muon(matrices, 3e-3),
        torch.optim.AdamW(others, 2e-3, (0.9, 0.98), weight_decay=0, fused=True),
        torch.optim.SparseAdam([student.pieces.rest], 4e-3),
    ]


def train_encoder(student: Student, lessons: list[Lesson], epochs: int, checkpoint: Path) -> None:
    """It goes on from the checkpoint, if there is one."""
    batches = [batch for epoch in range(epochs) for batch in plan(lessons, _BATCH_PIECES, epoch)]
    parts, done = [student, *optimizers(student)], 0
    rates = [optimizer.defaults["lr"] for optimizer in parts[1:]]
    if checkpoint.exists():
        done, states = torch.load(checkpoint)
        for part, state in zip(parts, states, strict=True):
            part.load_state_dict(state)
    dense = [p for p in student.parameters() if p is not student.pieces.rest]
    sums, started = Counter[str](), time.monotonic()
    for step, numbers in enumerate(batches[done:], done + 1):
        found = losses(student, Batch([lessons[number] for number in numbers]))
        sum(_IMPORTANCE[name] * loss for name, loss in found.items()).backward()
        torch.nn.utils.clip_grad_norm_(dense, 1.0)
        share = min(step / 100, 1, (1 - step / len(batches)) / 0.6 + 0.01)
        for optimizer, rate in zip(parts[1:], rates, strict=True):
            optimizer.param_groups[0]["lr"] = rate * share
            optimizer.step()
            optimizer.zero_grad()
        sums.update({name: loss.item() / _REPORT_EVERY for name, loss in found.items()})
        if step % _REPORT_EVERY == 0 or step == len(batches):
            figures = ", ".join(f"{name} {mean:.4f}" for name, mean in sums.items())
            print(
                f"{step} of {len(batches)}, {time.monotonic() - started:.0f} s: {figures}",
                flush=True,
            )
            torch.save(
                (step, [part.state_dict() for part in parts]), checkpoint.with_suffix(".new")
            )
            checkpoint.with_suffix(".new").rename(checkpoint)
            sums.clear()
