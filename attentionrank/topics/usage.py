"""How a sample uses each found topic, by a first guess at the topics of its documents."""

from dataclasses import dataclass, fields, replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from attentionrank.model.embedder import unit
from attentionrank.model.encoder import Floats, Ints
from attentionrank.topics.arrays import StoredArrays, as_bytes, by_row, from_bytes
from attentionrank.topics.groups import group_means
from attentionrank.topics.own_evidence import OwnEvidence
from attentionrank.topics.tf_idf import typical_words, word_cosines
from attentionrank.topics.weights import sigmoid

_SHARPNESS = 4
"""The power on a guess: a few sure documents say more of a topic than many doubtful ones."""


@dataclass(frozen=True)
class TopicUsage(StoredArrays):
    """How a sample uses each found topic. Each array has a row a topic."""

    in_groups: NDArray[np.float16]
    """The share of each group's documents that have the topic."""
    sureness: Floats
    """The mean probability with which its documents have it."""
    centres: NDArray[np.int8]
    """The direction from the average document to its documents."""
    centre_leads: Floats
    """How well it fits the centre of its documents, beside the other subjects, from 0 to 1.

    This shows a word in another sense: the centre of bills in parliament is far from "Billing".
    """
    centre_cosines: Floats
    """The standard cosine of its label with that centre."""
    words: NDArray[np.uint16]
    """The places in the vocabulary of the stems that set its documents apart."""
    word_weights: NDArray[np.float16]

    @classmethod
    def of(
        cls, reader: OwnEvidence, guesses: Floats, vectors: Floats, tf_idf: Any, groups: Ints
    ) -> Self:
        """Measure a sample, a row a document. `guesses` are probabilities; `tf_idf` is sparse."""
        from scipy.sparse import csr_array

        weights = guesses.T**_SHARPNESS
        members = csr_array(weights.round(2))
        of_centres = reader.meaning_signals(unit(weights @ vectors))
        return cls(
            (group_means(groups) @ guesses).T.astype(np.float16),
            (weights * guesses.T).sum(axis=1) / (weights.sum(axis=1) + 0.1),
            as_bytes(weights @ unit(vectors - vectors.mean(axis=0))),
            sigmoid(of_centres["lead over other subjects"].diagonal()),
            of_centres["standard cosine of the label"].diagonal(),
            *typical_words(members, tf_idf),
        )

    def only(self, rows: list[int]) -> Self:
        return replace(self, **{f.name: getattr(self, f.name)[rows] for f in fields(self)})

    @property
    def topic_signals(self) -> dict[str, Floats]:
        return {
            "sureness": self.sureness,
            "lead at the centre": self.centre_leads,
            "standard cosine at the centre": self.centre_cosines,
        }

    def signals(self, centred: Floats, shares: Floats, tf_idf: Floats) -> dict[str, Floats]:
        """The signals from the sample. `shares` says how much each text belongs to each group."""
        return self.topic_signals | {
            "share of similar documents": by_row(shares, self.in_groups.T.astype(np.float32)),
            "cosine with the centre": by_row(centred, from_bytes(self.centres).T),
            "cosine of the words": word_cosines(tf_idf, self.words[None], self.word_weights[None]),
        }
