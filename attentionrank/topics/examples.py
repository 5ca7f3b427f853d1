"""Correct the prior by examples: kernel ridge regression on its errors, then a logistic blend.

With no example the correction is 0, and each one moves it a little. Ridge regression gives each
example's prediction without that example for free. The blend is fitted on those, and so is the
estimate of quality.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from attentionrank.model.embedder import unit
from attentionrank.model.encoder import Floats, Ints
from attentionrank.topics.arrays import (
    StoredArrays,
    by_row,
    by_topic,
    chunk_slices,
    from_bytes,
)
from attentionrank.topics.evidence import lead
from attentionrank.topics.prior import THRESHOLD
from attentionrank.topics.summary import Summary
from attentionrank.topics.weights import Linear, sigmoid

MOST_EXAMPLES = 5000
_WORDS_WEIGHT = 1.4
"""The weight of TF-IDF beside the text's vector."""
_MOST_WEIGHTS = 3_000_000
"""The most weights of all topics together. Each topic of a long list keeps its strongest."""
_BLEND_INERTIA = 15.0
"""How firmly the blend holds to the shipped weights."""
_FORGIVEN = 1
"""How many examples may turn a topic down before its label counts for less."""


class TrainingExample(NamedTuple):
    summary: Summary
    right: frozenset[int]
    """The numbers of its topics."""
    wrong: frozenset[int] | None = None
    """The numbers of the wrong topics, or None for all others. A pin or an exclusion speaks only of
    the topics that it names.
    """


@dataclass(frozen=True)
class Correction(StoredArrays):
    average: Floats
    """The mean vector of the sample."""
    directions: NDArray[np.int8]
    """The vectors of the examples."""
    weights: NDArray[np.float16]
    """A sparse matrix with a row a topic, and a column for each example and then for each stem."""
    columns: NDArray[np.uint16]
    row_starts: Ints
    width: Ints
    counts: Floats
    """The number of each topic's examples."""
    expected: Floats
    """The number of each topic's examples that the prior expected."""
    size: Floats
    """How many examples there are, with the partial ones counted in part."""
    kept_above: Floats
    """The prior's log odds above which the examples leave each topic alone.

    A topic without an example keeps what its label earns, unless the examples turned it down where
    the label earned as much, or in texts like the one at hand.
    """

    def errors(self, vectors: Floats, tf_idf: Any) -> Floats:
        """The amount by which the prior's probability is too low, for each text and every topic."""
        by_example, by_stem = self._weights
        similarity = _kernel(by_row(unit(vectors - self.average), self._centred.T))
        return by_row(similarity, by_example) + by_row(tf_idf, by_stem)

    def signals(self, topics: Ints, prior: Floats, errors: Floats) -> dict[str, Floats]:
        """What the blend weighs. `prior` and `errors` are those of the `topics` that were weighed."""
        counts, expected = self.counts[topics], self.expected[topics]
        signals = blend_signals(prior, errors, counts, expected, self.size)
        return _unless_kept(signals, prior > self.kept_above[topics], prior, errors)

    @property
    def topics_each(self) -> float:
        return float(self.counts.sum() / max(self.size.item(), 1))

    @cached_property
    def _centred(self) -> Floats:
        return unit(from_bytes(self.directions) - self.average)

    @cached_property
    def _weights(self) -> tuple[Any, Any]:
        """The weights of the examples and those of the stems, with a column a topic."""
        from scipy.sparse import csr_array

        parts = self.weights.astype(np.float32), self.columns.astype(np.int32), self.row_starts
        matrix = csr_array(parts, (len(self.counts), int(self.width[0]))).T.tocsr()
        if matrix.shape[0] * matrix.shape[1] <= _MOST_WEIGHTS:
            matrix = matrix.toarray()
        return matrix[: len(self.directions)], matrix[len(self.directions) :]


@dataclass(frozen=True)
class HeldOut:
    """Each example as the others judge it. The arrays have a column for each weighed topic."""

    prior: Floats
    signals: dict[str, Floats]
    is_right: NDArray[np.bool_]
    is_informative: NDArray[np.bool_]
    """Whether each answer says something about the signals.

    Pins are all right and exclusions all wrong, whatever the signals. So is the only example of a
    topic, in a list that was made of the examples' labels.
    """


def learn(
    examples: Sequence[TrainingExample],
    topics: Ints,
    prior: Floats,
    tf_idf: Any,
    average: Floats,
    topic_count: int,
) -> tuple[Correction, HeldOut]:
    """Fit the correction, and judge each example by the others.

    `topics` and `prior` have a row an example: the topics that were weighed, and their log odds.
    """
    is_right, is_known = _answers(examples, topics)
    expected = by_topic(topics, sigmoid(prior) * is_known, topic_count)
    right = _right_by_topic(examples, topic_count)
    directions = np.stack([example.summary.direction for example in examples])
    inverse = _inverse_kernel(unit(from_bytes(directions) - average), tf_idf)
    errors, held_out = right - expected, np.zeros(topics.shape, np.float32)
    touched = np.flatnonzero(abs(errors).sum(axis=1) > 0.02)
    kept = min(_MOST_WEIGHTS // max(len(touched), 1), len(examples) + tf_idf.shape[1])
    weights = np.zeros((len(touched), kept), np.float16)
    columns, row_of = np.zeros(weights.shape, np.uint16), np.full(topic_count, -1)
    row_of[touched] = np.arange(len(touched))
    for some in chunk_slices(len(touched)):
        dual = errors[touched[some]] @ inverse
        left_out = errors[touched[some]].toarray() - dual / inverse.diagonal()
        texts, places = np.nonzero((row_of[topics] >= some.start) & (row_of[topics] < some.stop))
        held_out[texts, places] = left_out[row_of[topics[texts, places]] - some.start, texts]
        all_weights = np.hstack([dual, _WORDS_WEIGHT * (dual @ tf_idf)])
        strongest = np.argpartition(-np.abs(all_weights), kept - 1, axis=1)[:, :kept]
        columns[some], weights[some] = strongest, np.take_along_axis(all_weights, strongest, axis=1)
    kept_above, is_kept = _kept(topics, prior, is_known & ~is_right, topic_count)
    correction = Correction(
        average,
        directions,
        weights.ravel(),
        columns.ravel(),
        np.concatenate([[0], np.cumsum(row_of >= 0) * kept]),
        np.array([len(examples) + tf_idf.shape[1]]),
        right.sum(axis=1),
        expected.sum(axis=1),
        np.array([sum(1 if e.wrong is None else 0.2 for e in examples)], np.float32),
        np.where(right.sum(axis=1) > 0, np.inf, kept_above).astype(np.float32),
    )
    counts = correction.counts[topics] - is_right
    signals = blend_signals(prior, held_out, counts, correction.expected[topics], correction.size)
    is_informative = is_known.all(axis=1, keepdims=True) & ((counts > 0) | ~correction.counts.all())
    signals = _unless_kept(signals, is_kept & (counts == 0), prior, held_out)
    return correction, HeldOut(prior, signals, is_right, is_informative)


def _kept(
    topics: Ints, prior: Floats, is_wrong: NDArray[np.bool_], topic_count: int
) -> tuple[Floats, NDArray[np.bool_]]:
    """The highest prior at which examples turned each topic down, if enough of them did.

    The second array says where each example lies above that which the other examples give.
    """
    is_refused = is_wrong & (sigmoid(prior) >= THRESHOLD)
    refusals = np.bincount(topics[is_refused], minlength=topic_count)
    highest = np.full(topic_count, -np.inf, np.float32)
    np.maximum.at(highest, topics[is_refused], prior[is_refused])
    is_kept = (prior >= highest[topics]) | (refusals[topics] - is_refused <= _FORGIVEN)
    return np.where(refusals > _FORGIVEN, highest, -np.inf), is_kept


def _unless_kept(
    signals: dict[str, Floats], may_keep: NDArray[np.bool_], prior: Floats, errors: Floats
) -> dict[str, Floats]:
    """The signals, with 0 where a topic keeps its prior.

    It does not where examples like the text take away over a third of its probability.
    """
    is_corrected = ~may_keep | (errors < -sigmoid(prior) / 3)
    return {name: values * is_corrected for name, values in signals.items()}


def blend_signals(
    prior: Floats, errors: Floats, counts: Floats, expected: Floats, size: Floats
) -> dict[str, Floats]:
    """The blend's signals, each twice: as it counts after a few examples, and after hundreds."""
    bounded, corrected = np.maximum(prior, -6), sigmoid(prior) + errors
    is_taught = counts / (counts + 3)
    signals = {
        "constant": np.ones_like(prior),
        "prior": bounded,
        "prior lead": np.maximum(lead(bounded), -5),
        "prior chance": sigmoid(prior),
        "error": errors,
        "corrected": np.log(np.maximum(corrected, 0) + 0.05),
        "corrected lead": lead(corrected),
        "commoner than expected": np.log((counts + 1) / (expected + 1)),
        "taught": is_taught,
        "prior where taught": is_taught * bounded,
    }
    stages = {"early": size / (size + 10), "late": size / (size + 150)}
    return {
        f"{name}, {stage}": values * share
        for stage, share in stages.items()
        for name, values in signals.items()
    }


def fit_blend(held_out: HeldOut, shipped: Linear) -> dict[str, float]:
    """Move the shipped weights towards what suits these examples."""
    usable = held_out.is_informative
    rows = np.stack([held_out.signals[name][usable] for name in shipped], axis=1)
    start = np.array(list(shipped.values()), np.float32)
    wanted, prior = held_out.is_right[usable], held_out.prior[usable]
    fitted = logistic_regression(rows, wanted, prior, start, _BLEND_INERTIA)
    return dict(zip(shipped, fitted.tolist(), strict=True))


def logistic_regression(
    rows: Floats,
    wanted: NDArray[np.bool_],
    offsets: Floats,
    start: Floats,
    penalty: float | Floats,
    importance: float | Floats = 1.0,
) -> Floats:
    """Newton's method. Libraries have no offset, nor a penalty that pulls towards `start`."""
    weights, penalties = start.astype(np.float32), np.broadcast_to(penalty, start.shape)
    for _ in range(12 if len(rows) else 0):
        probabilities = sigmoid(offsets + rows @ weights)
        variances = importance * probabilities * (1 - probabilities)
        curvature = (rows.T * variances) @ rows + np.diag(penalties)
        slope = (importance * (probabilities - wanted)) @ rows + penalties * (weights - start)
        step = np.linalg.solve(curvature, slope).astype(np.float32)
        shift = float(np.abs(rows @ step).mean())
        weights -= step / max(1, shift)  # A long step would overshoot.
        if shift < 0.01:
            break
    return weights


def _kernel(cosines: Floats) -> Floats:
    """The kernel. Its cube favours near neighbours beyond their cosine; its constant is a bias."""
    return np.asarray(cosines + 1.5 * np.maximum(cosines, 0) ** 3 + 0.3)


def _inverse_kernel(vectors: Floats, tf_idf: Any) -> Floats:
    from scipy.linalg import inv

    kernel = np.eye(len(vectors), dtype=np.float32)  # The ridge.
    for some in chunk_slices(len(vectors)):
        kernel[some] += _kernel(vectors[some] @ vectors.T)
        kernel[some] += _WORDS_WEIGHT * (tf_idf @ tf_idf[some].toarray().T).T
    return np.ascontiguousarray(inv(kernel.T, overwrite_a=True, check_finite=False).T)


def _answers(examples: Sequence[TrainingExample], topics: Ints) -> tuple[NDArray[np.bool_], ...]:
    """Whether each weighed topic is right, and whether the example says so either way."""
    is_right, is_known = np.zeros(topics.shape, bool), np.ones(topics.shape, bool)
    for row, example in enumerate(examples):
        is_right[row] = np.isin(topics[row], list(example.right))
        if example.wrong is not None:
            is_known[row] = is_right[row] | np.isin(topics[row], list(example.wrong))
    return is_right, is_known


def _right_by_topic(examples: Sequence[TrainingExample], topic_count: int) -> Any:
    from scipy.sparse import csr_array

    pairs = [(topic, row) for row, example in enumerate(examples) for topic in example.right]
    places = np.array(pairs, np.int64).reshape(-1, 2).T
    return csr_array((np.ones(len(pairs), np.float32), places), (topic_count, len(examples)))
