"""The shipped weights that judge topics. `training.fit_topics` and `fit_tree` fit them."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Any

import numpy as np

from attentionrank.errors import ModelError
from attentionrank.model.encoder import Floats

Signals = Mapping[str, Floats]
"""Signals by name. The arrays broadcast to one shape, such as a row a text and a column a topic."""
Linear = Mapping[str, float]
"""A weight for each signal, by its name."""
BIAS = "bias"
_FILES = ("topics.json", "found-topics.json", "subjects.tsv")


@dataclass(frozen=True)
class Weights:
    alone: Linear
    """The weights for a text and a topic, without a sample."""
    in_sample: Linear
    """The weights for a text and a topic, beside what a sample says of the topic."""
    leeway: Linear
    """How far the threshold lies below the best topic of a sample's usual document."""
    examples: Linear
    """The weights for the correction that examples make."""
    phrase: Linear
    """Whether a phrase that documents share would serve as a topic."""


def weighted_sum(weights: Linear, signals: Signals) -> Floats:
    if missing := weights.keys() - signals.keys() - {BIAS}:
        raise ModelError(
            f"The topic weights were fitted on other signals ({', '.join(sorted(missing))}). "
            "Install attentionrank again."
        )
    terms = (weight * signals[name] for name, weight in weights.items() if name != BIAS)
    return np.asarray(sum(terms, weights.get(BIAS, 0.0)), np.float32)


def sigmoid(log_odds: Floats) -> Floats:
    return np.asarray((1 + np.tanh(log_odds / 2)) / 2)


def as_log_odds(probability: float) -> np.float32:
    share = np.float32(probability)
    return np.float32(np.log(share / (1 - share)))


@cache
def weights_for(encoder: str) -> Weights:
    """The weights for the encoder with this fingerprint.

    Another encoder's cosines have another scale. It gets signals that are counted in standard
    deviations, with round weights that were not fitted.
    """
    stored = _stored()
    if is_fitted_for(encoder):
        return Weights(**stored["weights"])
    alone = {BIAS: -4.0, "named": 2.0, "standard cosine": 1.5}
    return Weights(
        alone,
        in_sample=alone
        | {"standard cosine": 0.5, "label similarity": 0.5, "centre similarity": 0.7},
        leeway={BIAS: 1.0},
        examples=stored["weights"]["examples"],  # These weigh probabilities, whatever gave them.
        phrase={BIAS: 1.0, "lead share": 1.0, "in title": 1.0},
    )


def is_fitted_for(encoder: str) -> bool:
    """Whether the weights are meant for this encoder.

    All built-in encoders count: the default's weights suit them better than round ones.
    """
    return encoder in _stored()["fitted_for"]


def vagueness(labels: Floats, encoder: str) -> Floats:
    """The log odds that each label says nothing of a subject. Only built-in models have this head."""
    weights = _stored()["vagueness"].get(encoder, [0] * labels.shape[-1] + [-1])
    return np.asarray(labels @ np.array(weights[:-1], np.float32) + weights[-1])


@cache
def data_digest() -> str:
    """A hash of all the data that is shipped for topics."""
    return hashlib.sha256(b"".join(map(read_data, _FILES))).hexdigest()[:12]


def read_data(name: str) -> bytes:
    return (files("attentionrank") / "data" / name).read_bytes()


@cache
def _stored() -> dict[str, Any]:
    return dict(json.loads(read_data("topics.json")))


@dataclass(frozen=True)
class JudgedWeights:
    """The weights that `training.fit_tree` fits on judgements of found trees.

    Each check has weights for a "subject" of our general tree, and others for a "phrase".
    """

    entry: Mapping[str, Linear]
    """Whether an editor would put an entry in a menu."""
    alone: Mapping[str, Linear]
    """Whether a topic is true of a text, without a sample."""
    in_sample: Mapping[str, Linear]
    """Whether a topic is true of a text, beside what a sample says of the topic."""


@cache
def judged_weights(encoder: str) -> JudgedWeights:
    """The weights for this fingerprint. Other encoders share weights that use no raw cosine."""
    stored = json.loads(read_data("found-topics.json"))
    return JudgedWeights(**stored.get(encoder, stored["other"]))
