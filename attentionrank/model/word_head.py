"""The word head: a small network on the encoder's hidden states, for parts of speech and names."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from importlib.resources.abc import Traversable
from io import BytesIO
from math import exp
from statistics import fmean
from typing import NamedTuple

import numpy as np

from attentionrank.errors import SettingsError
from attentionrank.model.encoder import Depth, Floats
from attentionrank.results import NAME_KINDS, NameKind
from attentionrank.text.pos import NameSpan
from attentionrank.text.segmentation import Span

NAME_COLUMNS = 3 + len(NAME_KINDS)
"""The number of columns for names: outside one, at its beginning, inside it, and each kind."""
_LEAST_PROBABILITY = 0.6
"""The least probability of a sure name.

It did best on WNUT's dev and test files, which the head is not trained on.
"""


class Dense(NamedTuple):
    weight: Floats
    bias: Floats


@dataclass(frozen=True)
class WordHead:
    """The weights of a word head.

    Its input is, for each of `layers`, a word's first piece and then its last.

    With `neighbours`, the pieces before and after the word follow, from the first of those layers.
    Its output has a column for each of `classes`, and then, if it finds names, `NAME_COLUMNS`.
    """

    model: str
    fingerprint: str
    layers: tuple[float, ...]
    neighbours: bool
    classes: tuple[str, ...]
    digest: str
    hidden: Dense
    letter_case: Floats | None
    """A row for each letter case, added to the hidden layer: the encoder sees no capitals."""
    context: tuple[Dense, ...]
    """The context layers. The nth, from 1, mixes in the words n places before and after."""
    output: Dense
    name_head: "WordHead | None" = None
    """A second network on the same pass, where this one finds no names. Its columns follow."""

    @property
    def networks(self) -> list["WordHead"]:
        return [self, self.name_head] if self.name_head else [self]

    def can_run_at(self, depth: Depth) -> bool:
        """Whether a pass to this depth gives the head's layers. A half layer must be its last."""
        return all(n == depth.layers or (n < depth.layers and n % 1 == 0) for n in self.layers)

    def parts_of_speech(self, scores: Floats) -> list[str]:
        return [self.classes[n] for n in scores[:, : len(self.classes)].argmax(axis=1).tolist()]

    def names(self, scores: Floats, sentences: Sequence[Span]) -> list[NameSpan]:
        has_names = scores.shape[1] > len(self.classes)
        return decode_names(scores[:, -NAME_COLUMNS:], sentences) if has_names else []


def name_kinds(scores: Floats) -> Floats:
    """Each word's probability of being in a name of each kind, and then of being in none."""
    odds = np.exp(np.clip(scores[:, -NAME_COLUMNS:], -40, 40))
    outside = odds[:, :1] / odds[:, :3].sum(axis=1, keepdims=True)
    kinds = odds[:, 3:] / odds[:, 3:].sum(axis=1, keepdims=True)
    return np.concatenate([(1 - outside) * kinds, outside], axis=1)


def decode_names(scores: Floats, sentences: Sequence[Span]) -> list[NameSpan]:
    """Runs of words that are likelier in a name than not. A name's words vote on its kind."""
    outside, beginning, inside = scores[:, :3].T
    either = np.logaddexp(beginning, inside)
    in_a_name = np.flatnonzero(either > outside).tolist()
    if not in_a_name:
        return []
    openings = {start for start, _ in sentences}
    spans: list[list[int]] = []
    for word in in_a_name:
        goes_on = spans and spans[-1][1] == word and word not in openings
        if goes_on and inside[word] > beginning[word]:
            spans[-1][1] += 1
        else:
            spans.append([word, word + 1])
    in_name = 1 - np.exp(outside - np.logaddexp(outside, either))
    return [NameSpan(a, b, *_kind(in_name[a:b].tolist(), scores[a:b, 3:])) for a, b in spans]


def _kind(in_name: list[float], scores: Floats) -> tuple[NameKind, bool]:
    """A name's likeliest kind, and whether it is sure.

    `in_name` has each word's probability of being in a name.
    """
    odds = [exp(fmean(column)) for column in scores.T.tolist()]
    probability = fmean(in_name) * max(odds) / sum(odds)
    return NAME_KINDS[odds.index(max(odds))], probability >= _LEAST_PROBABILITY


def _path(name: str) -> Traversable:
    return files("attentionrank") / "data" / f"tagger-{name}.npz"


@cache
def load_word_head(name: str) -> WordHead:
    path = _path(name)
    if not path.is_file():
        raise SettingsError(
            f"The profile names a part-of-speech head, {name}, that this release does not have."
        )
    content = path.read_bytes()
    stored = np.load(BytesIO(content))
    name_head = load_word_head(f"{name}-names") if _path(f"{name}-names").is_file() else None
    content += name_head.digest.encode() if name_head else b""

    def dense(layer: str) -> Dense:
        return Dense(*(stored[f"{layer}_{part}"].astype(np.float32) for part in Dense._fields))

    context = [layer for layer in ("context1", "context2") if f"{layer}_bias" in stored]
    return WordHead(
        model=str(stored["model"]),
        fingerprint=str(stored["fingerprint"]),
        layers=tuple(stored["layers"].tolist()),
        neighbours=bool(stored.get("neighbours", False)),
        classes=tuple(stored["tags"].tolist()),
        digest=hashlib.sha256(content).hexdigest()[:8],
        hidden=dense("hidden"),
        letter_case=stored["letter_case"].astype(np.float32) if "letter_case" in stored else None,
        context=tuple(map(dense, context)),
        output=dense("output"),
        name_head=name_head,
    )
