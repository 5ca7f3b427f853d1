"""Judge whether an editor would put a label in the menu, under a parent and beside the others."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from attentionrank.text.dictionary import lemma
from attentionrank.topics.arrays import from_bytes
from attentionrank.topics.discovery.naming import Label
from attentionrank.topics.judged_prior import JudgedPrior
from attentionrank.topics.phrases import SharedPhrase
from attentionrank.topics.subjects import family_of
from attentionrank.topics.weights import BIAS, judged_weights, sigmoid


@dataclass(eq=False)
class Entry:
    label: Label
    parent: "Entry | None" = None

    @property
    def line(self) -> list["Entry"]:
        """The entries from its root down to itself."""
        return [*self.parent.line, self] if self.parent else [self]


class EntryCheck:
    def __init__(self, prior: JudgedPrior) -> None:
        assert prior.usage, "A menu is made from a sample."
        self._embed, self._subjects = prior.embed, from_bytes(prior.reader.subjects)
        to_labels = from_bytes(prior.usage.centres) @ from_bytes(prior.reader.labels).T
        behind = to_labels.max(axis=1) - to_labels.diagonal()
        self._of_topics = prior.usage.topic_signals | {"another label fits better": behind}
        self._weights = judged_weights(prior.embed.embedder.model).entry

    def probability(self, entry: Entry, menu: Sequence[Entry]) -> float:
        signals = self.signals(entry, menu) | {BIAS: 1}
        weights = self._weights["phrase" if entry.label.phrase else "subject"]
        return float(sigmoid(np.sum([w * signals.get(name, 0) for name, w in weights.items()])))

    def signals(self, entry: Entry, menu: Sequence[Entry]) -> dict[str, float]:
        """The signals of an entry. One that does not apply is left out, and counts as 0."""
        label, parent, line = entry.label, entry.parent and entry.parent.label, entry.line
        signals = {name: float(values[label.row]) for name, values in self._of_topics.items()}
        signals["outside the parent"] = 1 - share_within(label, parent) if parent else 0
        if not label.phrase:
            return signals
        signals |= self._of_wording(label, label.phrase)
        signals |= self._beside(label, [other.label for other in menu if other not in line])
        return signals | (self._under(label, parent) if parent else {"root": 1})

    def _of_wording(self, label: Label, phrase: SharedPhrase) -> dict[str, float]:
        mentions, words, language = phrase.mentions, phrase.tag.split(), self._embed.language
        capitals = sum(not mention.written.islower() for mention in mentions) / len(mentions)
        return {
            "vagueness": self._embed.vagueness(phrase.tag),
            "one word": len(words) == 1,
            "in the dictionary": all(lemma(word, language) for word in words),
            "capitals": capitals if language != "de" else 0,
            "taken for a name": sum(bool(mention.kind) for mention in mentions) / len(mentions),
            "leads its documents": label.documents[phrase.documents].sum() / (label.size + 1),
        }

    def _beside(self, label: Label, others: Sequence[Label]) -> dict[str, float]:
        """How nearly a label repeats an entry that is not its ancestor."""
        repeats = (share_within(label, o) * float(label.vector @ o.vector) ** 2 for o in others)
        return {
            "repeats another entry": float(max(repeats, default=0)),
            "words within another entry": any(label.stems <= other.stems for other in others),
        }

    def _under(self, label: Label, parent: Label) -> dict[str, float]:
        """Whether a label is a kind or a part of the parent, and does not only occur beside it."""
        family = family_of(parent.topic, self._embed.language)
        cosines, cosine = self._subjects @ label.vector, float(label.vector @ parent.vector)
        return {
            "cosine with the parent": cosine,
            "repeats the parent": max(cosine, 0) ** 6,
            "share of the parent": share_within(parent, label),
            "holds the parent's words": label.stems > parent.stems,
            "words within the parent": label.stems <= parent.stems,
            "parent is a phrase": not family,
            "nearer to another subject": cosines.max() - cosines[family].max() if family else 0,
        }


def share_within(label: Label, other: Label) -> float:
    """The share of a label's documents that the other has too."""
    return float((label.documents & other.documents).sum() / max(label.size, 1))
