"""Each candidate's score in parts, and the words for each part."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np

from attentionrank.candidates.filters import document_frequencies
from attentionrank.frequencies import Frequencies
from attentionrank.model.encoder import Floats
from attentionrank.pipeline import Ranked
from attentionrank.ranking.acceptance import Acceptance
from attentionrank.ranking.acceptance_signals import KEY_ODDS, OF_WHOLE_TEXT, of_corpus
from attentionrank.ranking.occurrences import Occurrences
from attentionrank.ranking.signals import weighed_wording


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
        "How many other documents have it (df), and whether they are about it too.",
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


def centred_parts(ranked: Ranked) -> dict[str, Floats]:
    """How far each signal puts each candidate above the text's average candidate."""
    parts = {name: values - values.mean() for name, values in ranked.scored.parts.items()}
    gain: Floats | float = 1.0
    if ranked.kept and (network := ranked.pipeline.scorer.network):
        parts, gain = _through_the_network(parts, ranked, network)
    if {"attention", "count"} <= parts.keys():
        _credit_the_count(parts, ranked, gain)
    return {name: values for name, values in parts.items() if np.ptp(values) > 1e-6}


def _through_the_network(
    key_parts: dict[str, Floats], ranked: Ranked, network: Acceptance
) -> tuple[dict[str, Floats], Floats]:
    """Each signal's part of the network's log odds, and what a unit of attention's key odds is worth."""
    reading, kept, frequencies = ranked.detail.reading, ranked.kept, ranked.frequencies
    assert ranked.scored.hidden is not None
    slopes = network.slopes(ranked.scored.hidden)
    wording = weighed_wording([reading.vectors], Occurrences(kept), [network.wording])
    parts = defaultdict[str, Floats](lambda: np.zeros(len(kept), np.float32))
    parts["wording"] += ((wording - wording.mean(axis=0)) * slopes).sum(axis=1)
    df = np.array(document_frequencies(kept, frequencies or Frequencies()))
    columns = [
        *ranked.pipeline.scorer.text_columns(reading, ranked.detail.phrases, kept, network.centre),
        *of_corpus(kept, ranked.scored.parts, df, frequencies),
    ]
    ends = np.cumsum([block.shape[1] for _, block in columns])
    gains = np.split(slopes @ np.concatenate([network.text, network.corpus]).T, ends[:-1], axis=1)
    key_gains = {}
    for (name, block), its_gains in zip(columns, gains, strict=True):
        if name == KEY_ODDS:  # A part counts by itself, and once more in the sum.
            key_gains = dict(zip(key_parts, its_gains.T[:-1] + its_gains[:, -1], strict=True))
        elif name != OF_WHOLE_TEXT:
            parts[name] += ((block - block.mean(axis=0)) * its_gains).sum(axis=1)
    for name, values in key_parts.items():
        parts[name] += values * key_gains[name]
    return {name: parts[name] for name in SIGNALS if name in parts}, key_gains["attention"]


def _credit_the_count(parts: dict[str, Floats], ranked: Ranked, gain: Floats | float) -> None:
    """Give the count what it added to the attention, or it would read as a loss.

    Attention adds up over a phrase's places, and the fitted count only takes back the excess.
    """
    scorer, counts = ranked.pipeline.scorer, np.log([len(phrase.places) for phrase in ranked.kept])
    weights = scorer.weights_at(scorer.forum_share(ranked.detail.reading))["attention"]
    above_average = (counts - counts.mean()).astype(np.float32)
    parts["attention"] -= gain * weights.sum() * above_average
    parts["count"] += gain * weights.sum() * above_average
    # What a frequent phrase still loses is for standing within longer ones, or for idle mentions.
    loss = np.minimum(parts["count"], 0) * (above_average > 0)
    is_within = np.array([len(phrase.whole) < len(phrase.places) for phrase in ranked.kept])
    parts["count"] -= loss
    parts["shape"] = parts.get("shape", 0) + loss * is_within
    parts["attention"] += loss * ~is_within
