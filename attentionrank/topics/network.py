"""The small networks that judge topics. `training.fit_topics` fits them."""

import json
from functools import cache
from importlib.resources import files
from typing import Any, NamedTuple

import numpy as np

from attentionrank.model.encoder import Floats


class Network(NamedTuple):
    hidden: Floats
    hidden_bias: Floats
    output: Floats
    direct: Floats
    """Weights that go round the hidden layer."""
    bias: Floats

    def log_odds(self, rows: Floats) -> Floats:
        inner = np.tanh(np.einsum("rs,sh->rh", rows, self.hidden) + self.hidden_bias)
        return np.asarray(inner @ self.output + rows @ self.direct + self.bias)


def chance(log_odds: Floats) -> Floats:
    return np.asarray((1 + np.tanh(log_odds / 2)) / 2)


def vagueness(labels: Floats, model: str) -> Floats:
    """The log odds that each label says nothing of a subject. Only built-in models have this head."""
    weights = np.array(_vagueness_heads().get(model, [0] * labels.shape[1] + [-1]), np.float32)
    return np.asarray(labels @ weights[:-1] + weights[-1])


@cache
def load_network(name: str) -> Network:
    stored = _stored()[name]
    return Network(*(np.array(stored[part], np.float32) for part in Network._fields))


@cache
def _vagueness_heads() -> dict[str, list[float]]:
    return dict(_stored()["vagueness"])


def _stored() -> dict[str, Any]:
    return dict(json.loads((files("attentionrank") / "data" / "topics.json").read_bytes()))
