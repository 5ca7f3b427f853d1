"""A profile: which model reads a text, how deep, and how its phrases are scored."""

import json
import math
from dataclasses import asdict, dataclass, fields, replace
from importlib.resources import files
from pathlib import Path
from typing import Any, Literal, Self

from attentionrank.errors import SettingsError
from attentionrank.migrations import PROFILE_FORMAT, current_profile

_BUILT_IN = ("fast", "turbo", "unfitted", "paper", "multilingual")


@dataclass(frozen=True)
class Profile:
    model: str
    grammar: str
    tagger: str = "english"
    """The name of its part-of-speech head."""
    layers: float | None = None
    """Layers to run, and the next one's attention unless the weights end before it. None runs all.

    With a half, that next one also mixes its words, and only its feed-forward part is left out.
    """
    window: int = 128
    """Word pieces in a window of whole sentences. With 0 each sentence is read alone."""
    relevance: Literal["cosine", "cross-attention"] = "cosine"
    as_published: bool = False
    """The paper's candidates, its df threshold, and each candidate embedded alone."""
    d: float = 0.8
    """Attention's part of the score, where there are no weights. Relevance has the rest."""
    theta: float = 0.01
    """The paper's df threshold as a share of the documents. It is never under 5 documents."""
    weights: dict[str, list[float]] | None = None
    """The fitted weights of each signal."""
    fitted_for: str | None = None
    """The fingerprint of the model whose heads the weights belong to."""
    forum_weights: dict[str, list[float]] | None = None
    """The weights for a text as far as it reads like a forum post, which gets broader tags."""
    forum_gate: list[float] | None = None
    """The weights of a text's mean word vector, and then a bias, for the log odds of such a post."""
    acceptance: str | None = None
    """The name of the network that turns the weighed signals into probabilities."""

    def __post_init__(self) -> None:
        checks = {
            "model, grammar and tagger must be texts": all(
                isinstance(v, str) for v in (self.model, self.grammar, self.tagger)
            ),
            "layers must be 1, 1.5, 2 and so on": self.layers is None
            or (self.layers >= 1 and self.layers % 0.5 == 0),
            "window must be 0, or at least 16": self.window == 0 or self.window >= 16,
            "relevance must be cosine or cross-attention": self.relevance
            in ("cosine", "cross-attention"),
            "d and theta must lie between 0 and 1": 0 <= self.d <= 1 and 0 <= self.theta <= 1,
            "weights must be lists of numbers": all(
                math.isfinite(w) for row in (self.weights or {}).values() for w in row
            ),
            "forum_weights and forum_gate come together": (self.forum_weights is None)
            == (self.forum_gate is None),
        }
        for rule, holds in checks.items():
            if not holds:
                raise SettingsError(f"In a profile, {rule}.")

    @classmethod
    def load(cls, name: str | Path) -> Self:
        """A built-in profile, or a file."""
        built_in = files("attentionrank") / "data" / f"profile-{name}.json"
        path = built_in if is_built_in(name) else Path(name)
        try:
            return cls.parse(json.loads(path.read_bytes()))
        except OSError as error:
            raise SettingsError(
                f"There is no profile {name}. Use {', '.join(_BUILT_IN)} or a file from `tune`."
            ) from error
        except (json.JSONDecodeError, UnicodeError) as error:
            raise SettingsError(
                f"{name} is not a profile. Use a file written by `tune`."
            ) from error

    @classmethod
    def parse(cls, stored: Any) -> Self:
        try:
            return cls(**current_profile(stored))
        except (TypeError, KeyError, AttributeError) as error:
            raise SettingsError(
                "That is not a profile, or it is damaged. Use a file written by `tune`."
            ) from error

    def as_json(self) -> dict[str, Any]:
        return {"format": PROFILE_FORMAT, **asdict(self)}

    @property
    def gives_probabilities(self) -> bool:
        """Whether a score is a probability. Otherwise it is relative to a text's best."""
        return bool(self.weights and self.acceptance)

    def changes(self) -> dict[str, Any]:
        """The fields that differ from their defaults, so that a field added later changes no version."""
        defaults = {field.name: field.default for field in fields(self)}
        return {name: value for name, value in asdict(self).items() if value != defaults[name]}

    def save(self, path: Path) -> None:
        try:
            path.write_text(json.dumps(self.as_json()) + "\n", "utf-8")
        except OSError as error:
            raise SettingsError(
                f"Cannot write {path} ({error.strerror}). Choose another place."
            ) from error

    def df_threshold(self, documents: int) -> int:
        """θ as a number of documents."""
        return max(5, round(self.theta * documents))

    def for_model(self, name: str, fingerprint: str) -> Self:
        """The profile for a model. One that the weights were not fitted for gets the paper's formula."""
        if self.weights is None or self.fitted_for == fingerprint:
            return replace(self, model=name)
        unfitted = self.load("unfitted")
        return replace(unfitted, model=name, tagger=self.tagger, relevance=self.relevance, d=self.d)


def is_built_in(name: str | Path) -> bool:
    return name in _BUILT_IN
