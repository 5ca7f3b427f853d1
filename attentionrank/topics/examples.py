"""Learn topics from the documents that the owner has labelled: ridge regression on words and meaning."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from attentionrank.model.encoder import Floats
from attentionrank.taxonomy import MAX_LABEL_LENGTH
from attentionrank.topics.arrays import StoredArrays
from attentionrank.topics.network import chance
from attentionrank.topics.summary import Summary
from attentionrank.topics.tf_idf import common_stems, tf_idf

LEAST_LABELLED = 20
"""With fewer labelled documents, labels are assigned by their meaning alone."""
FEW_EXAMPLES = 5
MOST_EXAMPLES = 3000
_MOST_LABELS = 500
_RIDGE = 1.0
_WORDS_WEIGHT = 1.4
"""Of TF-IDF beside the text's vector."""


def label_counts(sample: Sequence[Summary]) -> dict[str, int]:
    """The commonest labels. Those that differ only in letter case get their usual spelling."""
    written = Counter(label for own in sample for label in set(own.labels))
    usual: dict[str, str] = {}
    counts: Counter[str] = Counter()
    for label, count in sorted(written.items(), key=lambda item: (-item[1], item[0])):
        if label.strip() and len(label) <= MAX_LABEL_LENGTH:
            counts[usual.setdefault(label.casefold(), label)] += count
    return dict(counts.most_common(_MOST_LABELS))


@dataclass(frozen=True)
class Regression(StoredArrays):
    vocabulary: NDArray[np.uint32]
    """Stems, in order."""
    rarity: Floats
    """The idf of each."""
    weights: NDArray[np.float16]
    """A column a topic. The rows are the text's vector, and then the vocabulary."""
    offsets: Floats
    shares: Floats
    """Of the examples that have each topic."""
    blend: Floats
    """The weights that join the regression to the evidence of the labels alone."""

    def log_odds(self, summary: Summary, from_labels: Floats) -> Floats:
        """0 is the threshold that did best on the examples, each held out in turn."""
        row = _features(summary, self.vocabulary, self.rarity)
        used = np.flatnonzero(row)
        predicted = np.einsum("f,ft->t", row[used], self.weights[used].astype(np.float32))
        return np.asarray(_blended(predicted + self.offsets, from_labels, self.shares) @ self.blend)


def learn(examples: Sequence[Summary], labels: Sequence[str], from_labels: Floats) -> Regression:
    """`from_labels` has a row an example: its log odds for each label, from the label alone."""
    has = [{label.casefold() for label in own.labels} for own in examples]
    wanted = np.array([[label.casefold() in own for label in labels] for own in has], np.float32)
    vocabulary, rarity = common_stems(examples)
    rows = np.stack([_features(own, vocabulary, rarity) for own in examples])
    average, shares = rows.mean(axis=0), wanted.mean(axis=0)
    rows -= average
    inverse = np.linalg.inv(rows @ rows.T + _RIDGE * np.eye(len(rows), dtype=np.float32))
    dual = inverse @ (wanted - shares)
    weights = rows.T @ dual
    held_out = wanted - dual / (np.diag(inverse) - 1 / (_RIDGE * len(rows)))[:, None]
    signals = _blended(held_out, from_labels, shares).reshape(wanted.size, -1)
    blend = _logistic_regression(signals, wanted.ravel())
    blend[-1] -= _best_threshold(signals @ blend, wanted.ravel())
    return Regression(
        vocabulary, rarity, weights.astype(np.float16), shares - average @ weights, shares, blend
    )


def _features(summary: Summary, vocabulary: NDArray[np.uint32], rarity: Floats) -> Floats:
    """The text's vector, and TF-IDF."""
    return np.concatenate([summary.vector, _WORDS_WEIGHT * tf_idf(summary, vocabulary, rarity)])


def _blended(predicted: Floats, from_labels: Floats, shares: Floats) -> Floats:
    """The signals of the blend, in the last axis. The last of them is always 1."""
    log_predicted, log_share = np.log(np.maximum(predicted, 0) + 0.05), np.log(shares + 0.002)
    bounded = np.maximum(from_labels, -7)
    columns = np.broadcast_arrays(
        predicted,
        log_predicted,
        np.minimum(predicted, 0.3),
        predicted - predicted.max(axis=-1, keepdims=True),
        bounded,
        bounded - bounded.max(axis=-1, keepdims=True),
        chance(from_labels),
        log_share,
        # The more examples a label has, the more they count beside its meaning.
        log_predicted * log_share,
        bounded * log_share,
        1,
    )
    return np.stack(columns, axis=-1).astype(np.float32)


def _logistic_regression(signals: Floats, wanted: Floats) -> Floats:
    """Newton's method, with a light penalty."""
    weights = np.zeros(signals.shape[1], np.float32)
    for _ in range(15):
        chances = chance(signals @ weights)
        curvature = (signals.T * chances * (1 - chances)) @ signals + 0.5 * np.eye(len(weights))
        weights -= np.linalg.solve(curvature, (chances - wanted) @ signals + 0.5 * weights)
    return weights


def _best_threshold(log_odds: Floats, wanted: Floats) -> float:
    """The one with the highest F1."""
    order = np.argsort(-log_odds)
    f1 = wanted[order].cumsum() / (np.arange(1, len(order) + 1) + wanted.sum())
    return float(log_odds[order[f1.argmax()]]) - 1e-3
