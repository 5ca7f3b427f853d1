"""The probability that a visitor would accept a tag: a small network, fitted on judgements."""

import hashlib
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from io import BytesIO

import numpy as np

from attentionrank.errors import SettingsError
from attentionrank.model.encoder import Floats


@dataclass(frozen=True)
class Acceptance:
    """A network with one hidden layer, whose sums grow first by the text and then by the corpus.

    Each matrix has a column for each hidden unit. The first unit is linear, and the others are ReLUs.
    """

    centre: Floats
    """The mean word vector of many texts, which relevance leaves out."""
    wording: Floats
    """The weights of the vectors of a phrase's first word and of its last."""
    gist: Floats
    """The weights of the mean of the text's word vectors."""
    text: Floats
    """The weights of `acceptance_signals.of_text`."""
    corpus: Floats
    """The weights of `acceptance_signals.of_corpus`."""
    bias: Floats
    output: Floats
    digest: str

    def log_odds(self, hidden: Floats) -> Floats:
        return np.asarray((_activation(hidden) * self.output).sum(axis=1))

    def slopes(self, hidden: Floats) -> Floats:
        """What each unit's sum is worth in log odds, between the average candidate and each one.

        A change of the sums times these is exactly the change of the log odds, as in DeepLIFT.
        """
        average = hidden.mean(axis=0, keepdims=True)
        rise, run = _activation(hidden) - _activation(average), hidden - average
        slopes = np.divide(rise, run, out=np.zeros_like(run), where=run != 0)
        return np.asarray(slopes * self.output)


def _activation(hidden: Floats) -> Floats:
    active: Floats = np.maximum(hidden, 0)
    active[:, 0] = hidden[:, 0]
    return active


@cache
def load_acceptance(name: str) -> Acceptance:
    path = files("attentionrank") / "data" / f"acceptance-{name}.npz"
    if not path.is_file():
        raise SettingsError(
            f"The profile names a network, {name}, that this release does not have. Upgrade it."
        )
    content = path.read_bytes()
    arrays = {key: rows.astype(np.float32) for key, rows in np.load(BytesIO(content)).items()}
    return Acceptance(**arrays, digest=hashlib.sha256(content).hexdigest()[:8])
