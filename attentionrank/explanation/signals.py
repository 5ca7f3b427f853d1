"""Each candidate's score in parts, and the words for each part."""

from typing import NamedTuple

import numpy as np

from attentionrank.model.encoder import Floats
from attentionrank.pipeline import Ranked


class Signal(NamedTuple):
    title: str
    meaning: str
    helps: str
    hurts: str


SIGNALS = {
    "attention": Signal(
        "Attention",
        "How much the model looks at the phrase when it reads the other words.",
        "the model pays it much attention",
        "the model pays it little attention",
    ),
    "count": Signal(
        "Count",
        "How often it stands in the text. A mention within a longer phrase counts for less.",
        "it stands {times}",
        "it stands only {times}",
    ),
    "position": Signal(
        "Position",
        "How early it first stands, and how far through the text it goes on.",
        "it comes early or runs through the text",
        "it comes late",
    ),
    "length": Signal(
        "Length",
        "How many words it has.",
        "it has a good length for a tag",
        "it has a poor length for a tag",
    ),
    "shape": Signal(
        "Grammar",
        "Its parts of speech and capitals, and whether it stands alone or within longer phrases.",
        "it is a well-formed noun phrase",
        "it is an unusual noun phrase or a part of one",
    ),
    "kind": Signal(
        "Kind",
        "Whether it is a name, or a single word of the first sentence or of a longer phrase.",
        "phrases of its kind make good tags",
        "phrases of its kind make poor tags",
    ),
    "wording": Signal(
        "Wording",
        "Whether its words name a subject, as “heat pump” does and “new approach” does not.",
        "its words name a subject",
        "its words are rather general",
    ),
    "relevance": Signal(
        "Relevance",
        "How close its meaning is to that of the whole text.",
        "it is close to what the text is about",
        "it is far from what the text is about",
    ),
    "df": Signal(
        "Other documents",
        "How many other documents have it (df). Some are good, and very many are bad.",
        "a good share of other documents have it",
        "too {few_or_many} other documents have it",
    ),
    "facet": Signal(
        "Shared",
        "A bonus for a phrase of several words that many documents share.",
        "many documents share it",
        "few documents share it",
    ),
}


def signal(name: str) -> Signal:
    return SIGNALS.get(name) or Signal(
        name.capitalize(), "", f"its {name} is good", f"its {name} is poor"
    )


def centred_parts(ranked: Ranked) -> dict[str, Floats]:
    """How far each signal puts each candidate above the text's average candidate."""
    parts = {name: values - values.mean() for name, values in ranked.scored.parts.items()}
    if {"attention", "count"} <= parts.keys():
        _credit_the_count(parts, ranked)
    return {name: values for name, values in parts.items() if np.ptp(values) > 1e-6}


def _credit_the_count(parts: dict[str, Floats], ranked: Ranked) -> None:
    """Attention adds up over a phrase's places, and the fitted count only takes back the excess.

    So the count alone would read as a loss. Here it gets what it added to the attention.
    """
    scorer, counts = ranked.pipeline.scorer, np.log([len(phrase.places) for phrase in ranked.kept])
    weights = scorer.weights_at(scorer.forum_share(ranked.detail.reading))["attention"]
    above_average = (counts - counts.mean()).astype(np.float32)
    parts["attention"] -= weights.sum() * above_average
    parts["count"] += weights.sum() * above_average
    # What a frequent phrase still loses is for standing within longer ones, or for idle mentions.
    loss = np.minimum(parts["count"], 0) * (above_average > 0)
    is_within = np.array([len(phrase.whole) < len(phrase.places) for phrase in ranked.kept])
    parts["count"] -= loss
    parts["shape"] = parts.get("shape", 0) + loss * is_within
    parts["attention"] += loss * ~is_within
