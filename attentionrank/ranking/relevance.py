"""How close each candidate is to its document in meaning."""

from collections.abc import Callable, Sequence
from functools import cache

import numpy as np

from attentionrank.model.embedder import unit
from attentionrank.model.encoder import Floats
from attentionrank.ranking import cross_attention
from attentionrank.ranking.candidate_table import CandidateTable, TextCandidates, as_floats
from attentionrank.ranking.occurrences import Occurrences
from attentionrank.ranking.signals import title_end

Embed = Callable[[Sequence[Sequence[str]]], list[Floats]]
"""A function that gives the word vectors of phrases that are read without context."""
_MOST_CANDIDATES = 150
_MOST_SENTENCES = 1000


def by_cosine(text: TextCandidates) -> Floats:
    """The mean cosine between a candidate's words, in context, and the mean of all words."""
    vectors, places = text.reading.vectors, Occurrences(text.candidates)
    cosines = unit(vectors) @ unit(vectors.sum(axis=0))
    return places.mean(places.word_sums(cosines[:, None]) / places.lengths[:, None])[:, 0]


def of_words(table: CandidateTable, centre: Floats) -> Floats:
    """A row a word: its cosines with the text's nouns and adjectives and with the title's, and its length.

    This is the paper's r at little cost. All word vectors share a `centre` that says nothing.
    """
    products, squares = [], []
    for reading, phrases in zip(table.readings, table.phrases, strict=True):
        vectors = reading.vectors - centre
        weights = np.empty((2, len(vectors)), np.float32)
        weights[:] = as_floats(list(map(_word_weight, phrases.pos)))
        weights[1, title_end(phrases.sentences) :] = 0
        products.append(vectors @ unit(weights @ vectors).T)
        squares.append(np.einsum("wd,wd->w", vectors, vectors))
    lengths = np.sqrt(np.concatenate(squares))[:, None] + 1e-6
    return np.concatenate([np.concatenate(products) / lengths, lengths], axis=1)


@cache
def _word_weight(pos: str) -> float:
    return 1e-3 + (pos[:2] in ("NN", "JJ", "NA"))


def by_cross_attention(text: TextCandidates, attention: Floats, embed: Embed | None) -> Floats:
    """The paper's r. It costs candidates times words, so only the leading candidates get it."""
    reading, phrases, candidates = text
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
