"""The part-of-speech head: two small layers on the encoder's hidden states."""

import hashlib
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from io import BytesIO

import numpy as np

from attentionrank.errors import SettingsError
from attentionrank.model.encoder import Depth, Floats

_WEIGHTS = ("hidden_weight", "hidden_bias", "output_weight", "output_bias")


@dataclass(frozen=True)
class PosHead:
    """Its input is, for each of `layers`, a word's first piece and then its last.

    With `neighbours`, the pieces before and after the word follow, from the first of those layers.
    """

    model: str
    fingerprint: str
    layers: tuple[float, ...]
    neighbours: bool
    classes: tuple[str, ...]
    digest: str
    hidden_weight: Floats
    hidden_bias: Floats
    output_weight: Floats
    output_bias: Floats

    def can_run_at(self, depth: Depth) -> bool:
        """A half layer's result is at hand only where the pass ends there."""
        return all(n == depth.layers or (n < depth.layers and n % 1 == 0) for n in self.layers)


@cache
def load_pos_head(name: str) -> PosHead:
    path = files("attentionrank") / "data" / f"tagger-{name}.npz"
    if not path.is_file():
        raise SettingsError(
            f"The profile names a part-of-speech head, {name}, that this release does not have."
        )
    content = path.read_bytes()
    stored = np.load(BytesIO(content))
    return PosHead(
        model=str(stored["model"]),
        fingerprint=str(stored["fingerprint"]),
        layers=tuple(stored["layers"].tolist()),
        neighbours=bool(stored.get("neighbours", False)),
        classes=tuple(stored["tags"].tolist()),
        digest=hashlib.sha256(content).hexdigest()[:8],
        **{key: stored[key].astype(np.float32) for key in _WEIGHTS},
    )
