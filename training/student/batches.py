"""Lessons as padded tensors."""

import random
from collections.abc import Sequence

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from training.student.targets import Lesson


def padded(rows: Sequence[NDArray]) -> Tensor:
    table = np.zeros((len(rows), max(map(len, rows)), *rows[0].shape[1:]), rows[0].dtype)
    for place, row in zip(table, rows, strict=True):
        place[: len(row)] = row
    return torch.from_numpy(table)


class Batch:
    def __init__(self, lessons: Sequence[Lesson]) -> None:
        self.lessons, windows = lessons, [lesson.window for lesson in lessons]
        self.ids, self.cases = (
            padded([w.ids for w in windows]),
            padded([w.letter_cases for w in windows]),
        )
        self.first, self.last = (
            padded([w.first for w in windows]),
            padded([w.last for w in windows]),
        )
        self.is_piece, self.is_word = (self.ids > 0).float(), (self.first > 0).float()

    def members(self) -> Tensor:
        """Words by pieces: 1 where the piece belongs to the word."""
        places = torch.arange(self.ids.shape[1])
        return ((places >= self.first[..., None]) & (places <= self.last[..., None])).float()

    def wanted(self, name: str) -> Tensor:
        return padded([getattr(lesson, name) for lesson in self.lessons]).float()


def plan(lessons: Sequence[Lesson], pieces: int, epoch: int) -> list[list[int]]:
    """One epoch, in batches of so many pieces. Windows of like length need little padding."""
    rng, lengths = random.Random(epoch), [len(lesson.window.ids) for lesson in lessons]
    batches: list[list[int]] = [[]]
    for number in sorted(range(len(lessons)), key=lambda n: lengths[n] + 6 * rng.random()):
        if len(batches[-1]) * lengths[number] > pieces:
            batches.append([])
        batches[-1].append(number)
    return rng.sample(batches, len(batches))
