"""How close each candidate is to its document in meaning."""

from collections.abc import Callable, Sequence

import numpy as np

from attentionrank.candidates.candidate import Candidate
from attentionrank.candidates.phrases import Phrases
from attentionrank.model.embedder import unit
from attentionrank.model.encoder import Floats
from attentionrank.model.reader import Reading
from attentionrank.ranking import cross_attention
from attentionrank.ranking.occurrences import Occurrences
from attentionrank.ranking.signals import title_end

Embed = Callable[[Sequence[Sequence[str]]], list[Floats]]
"""Gives the word vectors of phrases that are read without context."""
_MOST_CANDIDATES = 150
_MOST_SENTENCES = 1000


def by_cosine(reading: Reading, places: Occurrences) -> Floats:
    """The mean cosine between a candidate's words, in context, and the mean of all words."""
    vectors = reading.vectors
    document = vectors.sum(axis=0)
    lengths = np.sqrt(np.einsum("wd,wd->w", vectors, vectors) * (document @ document))
    cosines = np.einsum("wd,d->w", vectors, document) / np.maximum(lengths, 1e-12)
    by_place = places.word_sums(cosines[:, None]) / (places.ends - places.starts)[:, None]
    return places.mean(by_place.astype(np.float32))[:, 0]


def of_words(reading: Reading, phrases: Phrases, centre: Floats) -> Floats:
    """A row a word: its cosines with the text's nouns and adjectives and with the title's, and its length.

    This is the paper's r at little cost. All word vectors share a `centre` that says nothing.
    """
    vectors, title = reading.vectors - centre, title_end(phrases.sentences)
    weights = np.array([[pos[:2] in ("NN", "JJ", "NA") for pos in phrases.pos]] * 2, np.float32)
    weights += 1e-3
    weights[1, title:] = 0
    lengths = np.sqrt(np.einsum("wd,wd->w", vectors, vectors))[:, None] + 1e-6
    return np.concatenate([vectors @ unit(weights @ vectors).T / lengths, lengths], axis=1)


def by_cross_attention(
    reading: Reading,
    phrases: Phrases,
    candidates: Sequence[Candidate],
    attention: Floats,
    embed: Embed | None,
) -> Floats:
    """Its cost is candidates times words, so in a long text only the leading candidates get it."""
    is_content = np.array([pos[:2] in ("NN", "JJ", "VB", "RB") for pos in phrases.pos])
    step = -(-len(phrases.sentences) // _MOST_SENTENCES)
    sentences = [
        reading.vectors[start:end][is_content[start:end]]
        for start, end in phrases.sentences[::step]
    ]
    leading = np.argsort(-attention, kind="stable")[:_MOST_CANDIDATES]
    spans = [candidates[number].shown for number in leading]
    if embed:
        embedded = embed([phrases.words[start:end] for start, end in spans])
    else:
        embedded = [reading.vectors[start:end] for start, end in spans]
    measured = cross_attention.relevance(
        [s for s in sentences if len(s)] or [reading.vectors[:1]], embedded
    )
    relevance = np.full(len(candidates), measured.min(), np.float32)
    relevance[leading] = measured
    return relevance
