"""Train the acceptance network. `attentionrank.ranking.acceptance` runs it.

A verdict teaches the probability. People's keyphrases teach the order within a document as well.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits, dropout

from attentionrank.model.encoder import Floats

WITH_KEYS = {"inspec-train": 1.0, "kdd": 0.3, "semeval2010": 1.0, "se-mixed": 0.1}
"""The sets whose people's keyphrases count too. Each key weighs as much as so many verdicts."""
KEEPING_ORDER = {"semeval2010": 1.0, "inspec-train": 0.06}
"""For papers, of which only abstracts were judged, the network is also held to the order of the key odds."""
DOUBT = 0.9
"""What a doubtful verdict counts as."""
MISSED_CLICK = 4.0
"""A click on a common tag should find the documents with it in their title, so such a miss counts more."""
UNITS, GIST_AXES = 48, 12
EPOCHS, BATCH, RATE, DECAY, DROPOUT = 6, 32, 4e-3, 1.5, 0.2

Verdicts = Mapping[tuple[str, str], Mapping[str, float]]


@dataclass(frozen=True)
class Example:
    """One document's candidates, as the network reads them."""

    set: str
    id: str
    tags: list[str]
    wording: Floats
    gist: Floats
    text: Floats
    corpus: Floats
    offset: Floats
    """The log of each candidate's passage weight."""
    key_odds: Floats
    """The log odds by the profile's fitted weights."""
    is_key: Floats
    is_clicked: Floats
    """1 for a phrase of the title that many documents have."""


class Inputs:
    """Standardises the columns, and folds that into the weights afterwards."""

    def __init__(self, examples: Sequence[Example], any_word_order: bool) -> None:
        gists = np.stack([example.gist for example in examples])
        # All of a text's vector would let the network learn the tuning sets by heart.
        self._axes = np.linalg.eigh(np.cov(gists.T))[1][:, -GIST_AXES:].astype(np.float32)
        self._any_word_order, self._width = any_word_order, gists.shape[1]
        rows = np.concatenate([self._raw(example) for example in examples[::5]])
        self._ends = np.cumsum([2 * self._width, GIST_AXES, examples[0].text.shape[1]])
        self._mean, self._scale = rows.mean(axis=0), rows.std(axis=0) + 0.05
        self._scale[: self._ends[0]] = 2 * self._scale[: self._ends[0]].mean()

    def _raw(self, example: Example) -> Floats:
        wording = example.wording.astype(np.float32)
        if (
            self._any_word_order
        ):  # A French phrase begins with its head, and an English one ends so.
            wording = (wording + np.roll(wording, self._width, axis=1)) / 2
        gist = np.tile(example.gist @ self._axes, (len(wording), 1))
        return np.concatenate([wording, gist, example.text, example.corpus], axis=1)

    def of(self, example: Example) -> Tensor:
        return torch.from_numpy((self._raw(example) - self._mean) / self._scale)

    def as_stored(self, hidden: nn.Linear, output: Tensor) -> dict[str, Floats]:
        weights = hidden.weight.detach().numpy().T / self._scale[:, None]
        bias = hidden.bias.detach().numpy() - self._mean @ weights
        wording, gist, text, corpus = np.split(weights, self._ends)
        if self._any_word_order:
            wording = (wording + np.roll(wording, self._width, axis=0)) / 2
        return {
            "wording": wording.astype(np.float16),
            "gist": (self._axes @ gist).astype(np.float16),
            "text": text,
            "corpus": corpus,
            "bias": bias,
            "output": np.array([1, *output.tolist()], np.float32),
        }


@dataclass(frozen=True)
class Lesson:
    rows: Tensor
    offset: Tensor
    verdicts: Tensor
    """-1 for a candidate that was not judged."""
    miss_cost: Tensor
    keys: Tensor
    """The weight of each candidate that is one of the people's keys."""
    key_odds: Tensor
    order_weight: float


def _lesson(example: Example, inputs: Inputs, judged: Mapping[str, float]) -> Lesson:
    verdicts = torch.tensor([judged.get(tag, -1.0) for tag in example.tags], dtype=torch.float32)
    verdicts[verdicts == 0.5] = DOUBT
    keys = torch.from_numpy(example.is_key) * WITH_KEYS.get(example.set, 0)
    needed = (verdicts >= 0) | keys.any()
    is_clicked = torch.from_numpy(example.is_clicked) * (example.set not in KEEPING_ORDER)
    miss_cost = 1 + (MISSED_CLICK - 1) * is_clicked
    offset, key_odds = map(torch.from_numpy, (example.offset, example.key_odds))
    columns = inputs.of(example), offset, verdicts, miss_cost, keys, key_odds
    return Lesson(*(column[needed] for column in columns), KEEPING_ORDER.get(example.set, 0))


def _loss(log_odds: Tensor, batch: Sequence[Lesson]) -> Tensor:
    verdicts, miss_cost, keys = (
        torch.cat([getattr(lesson, name) for lesson in batch])
        for name in ("verdicts", "miss_cost", "keys")
    )
    by_verdicts = binary_cross_entropy_with_logits(
        log_odds, verdicts.clamp(0), reduction="none", pos_weight=miss_cost
    )
    # Each key should beat the other candidates of its document, however likely they all are.
    document = torch.repeat_interleave(torch.tensor([len(lesson.rows) for lesson in batch]))
    rivals = torch.zeros(len(batch)).index_add(
        0, document, log_odds.clamp(max=30).exp() * (keys == 0)
    )
    by_keys = torch.logaddexp(log_odds, (rivals + 1e-9).log()[document]) - log_odds
    by_order = sum(
        lesson.order_weight * len(its) * (its - lesson.key_odds).var(correction=0)
        for lesson, its in zip(batch, log_odds.split([len(b.rows) for b in batch]), strict=True)
        if lesson.order_weight
    )
    return (by_verdicts @ (verdicts >= 0).float() + by_keys @ keys + by_order) / len(batch)


def fit(examples: Sequence[Example], verdicts: Verdicts, any_word_order: bool) -> dict[str, Floats]:
    """The arrays of an `Acceptance`, but for its centre."""
    torch.manual_seed(0)
    inputs = Inputs(examples, any_word_order)
    lessons = [_lesson(e, inputs, verdicts.get((e.set, e.id), {})) for e in examples]
    lessons = [lesson for lesson in lessons if len(lesson.rows)]
    hidden, output = nn.Linear(lessons[0].rows.shape[1], 1 + UNITS), nn.Linear(UNITS, 1, bias=False)
    decaying = {"params": [hidden.weight, output.weight], "weight_decay": DECAY}
    adam = torch.optim.AdamW([decaying, {"params": [hidden.bias]}], weight_decay=0, fused=True)
    batches = [b for _ in range(EPOCHS) for b in torch.randperm(len(lessons)).split(BATCH)]
    for step, numbers in enumerate(batches):
        batch = [lessons[number] for number in numbers.tolist()]
        sums = hidden(torch.cat([lesson.rows for lesson in batch]))
        log_odds = sums[:, 0] + output(dropout(sums[:, 1:].relu(), DROPOUT))[:, 0]
        _loss(log_odds + torch.cat([lesson.offset for lesson in batch]), batch).backward()
        for group in adam.param_groups:
            group["lr"] = RATE * (1 - step / len(batches))
        adam.step()
        adam.zero_grad()
    return inputs.as_stored(hidden, output.weight[0])
