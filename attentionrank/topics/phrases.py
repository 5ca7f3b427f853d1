"""The phrases that a sample's documents share, and how well each would serve as a topic."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from attentionrank.model.embedder import unit
from attentionrank.model.encoder import Floats
from attentionrank.results import NameKind
from attentionrank.taxonomy import MAX_LABEL_LENGTH
from attentionrank.text.languages import ENGLISH
from attentionrank.topics.labels import LabelEmbedder
from attentionrank.topics.summary import LeadingPhrase, Summary, vectors_of
from attentionrank.topics.tf_idf import LEAST_DOCUMENTS
from attentionrank.topics.weights import sigmoid

_CONSIDERED = 700
_LONGEST_ACRONYM = 4
_LEAST_WHOLE = 0.2
"""The share of whole uses below which a word is only a piece of terms, as "learning" is."""


@dataclass
class SharedPhrase:
    tag: str
    language: str
    documents: list[int]
    mentions: list[LeadingPhrase]
    """The phrase's mention in each of its documents."""
    in_template: int = 0
    """How many documents have it only in a credit, or in sentences that others have too."""
    weight: float = 0
    """A weight that grows with the documents that the phrase leads."""
    vector: Floats = field(default_factory=lambda: np.empty(0, np.float32))
    context: Floats = field(default_factory=lambda: np.empty(0, np.float32))
    """The direction from the average document towards those that hold the phrase."""
    closeness: float = 0
    """The mean cosine of its label with those documents."""

    @property
    def is_template(self) -> bool:
        return self.in_template > len(self.documents) / 2

    @property
    def is_name(self) -> bool:
        """Whether the phrase is a name, code or number, which means just itself, however like another."""
        words = self.label.split()
        has_code = any(word.isupper() and len(word) > _LONGEST_ACRONYM for word in words)
        return bool(self.kind) or has_code or any(map(str.isdigit, self.tag))

    def is_vague(self, embed: LabelEmbedder, log_odds: float = 0.5) -> bool:
        """Whether the phrase looks vague, and its documents do not show it to be their subject."""
        allowance = 20 * max(0, self.closeness - 0.15)
        return not self.kind and embed.vagueness(self.tag) - allowance > log_odds

    @cached_property
    def kind(self) -> NameKind | None:
        return Counter(mention.kind for mention in self.mentions).most_common(1)[0][0]

    @cached_property
    def label(self) -> str:
        """The phrase in its dictionary form, with the capitals that it has outside headings.

        English keeps a plural that most documents write: "Sales" is not "Sale".
        """
        forms = Counter(mention.written for mention in self.mentions)
        usual = Counter(mention.written.lower() for mention in self.mentions).most_common(1)[0][0]
        cases = Counter({form: count for form, count in forms.items() if form.lower() == usual})
        is_plain = cases[usual] > cases.total() / 4 and not self.kind
        label = usual if is_plain else cases.most_common(1)[0][0]
        if self.language != ENGLISH:
            label = _with_capitals_of(label, self.tag)
        if label.islower() and self.kind not in (None, "other"):
            return " ".join(word.capitalize() for word in label.split())
        return label[0].upper() + label[1:] if label.split()[0].islower() else label


def _with_capitals_of(written: str, tag: str) -> str:
    """The tag with the written capitals: "Terroranschlägen" makes it "Terroranschlag"."""
    if len(written.split()) != len(tag.split()):
        return written
    return " ".join(
        "".join(
            letter.upper() if word[place : place + 1].isupper() else letter
            for place, letter in enumerate(base)
        )
        for word, base in zip(written.split(), tag.split(), strict=True)
    )


def shared_phrases(sample: Sequence[Summary]) -> list[SharedPhrase]:
    """The phrases that the sample shares, weightiest first. The sample is in one language."""
    sentences = Counter(key for summary in sample for key in set(summary.sentence_keys))
    uses: dict[str, list[tuple[int, int, LeadingPhrase]]] = defaultdict(list)
    for number, summary in enumerate(sample):
        for rank, mention in enumerate(summary.mentions):
            uses[mention.tag].append((number, rank, mention))
    phrases = []
    for tag, found in uses.items():
        documents, mentions = [use[0] for use in found], [use[2] for use in found]
        if len(set(documents)) < LEAST_DOCUMENTS or not any(m.is_whole for m in mentions):
            continue
        phrase = SharedPhrase(tag, sample[0].language, documents, mentions)
        for number, rank, mention in found:
            keys = sample[number].sentence_keys
            shared = (sentences[keys[n]] >= LEAST_DOCUMENTS for n in mention.sentences)
            if mention.in_brackets or (keys and all(shared) and not mention.in_title):
                phrase.in_template += 1
            else:
                phrase.weight += 1 / (1 + rank / 10) ** 2
        phrases.append(phrase)
    return sorted(phrases, key=lambda phrase: (-phrase.weight, phrase.tag))


def considered_phrases(
    sample: Sequence[Summary], embed: LabelEmbedder, count: int = 0
) -> list[SharedPhrase]:
    """The weightiest phrases that could be a label: enough to choose `count` topics from."""
    usable = [
        phrase
        for phrase in shared_phrases(sample)
        if not phrase.is_template and len(phrase.label) <= MAX_LABEL_LENGTH
        if sum(m.is_whole for m in phrase.mentions) >= _LEAST_WHOLE * len(phrase.mentions)
        # A mask such as "XXXX" stands where a word was.
        if not any(len(word) > 3 and len(set(word)) == 1 for word in phrase.tag.split())
    ][: max(_CONSIDERED, 3 * count)]
    add_vectors(usable, sample, embed)
    return [phrase for phrase in usable if not phrase.is_vague(embed)]


def add_vectors(
    phrases: Iterable[SharedPhrase], sample: Sequence[Summary], embed: LabelEmbedder
) -> None:
    vectors = vectors_of(sample)
    average = vectors.mean(axis=0)
    for phrase in phrases:
        centre = vectors[phrase.documents].mean(axis=0)
        phrase.vector, phrase.context = embed(phrase.label), unit(centre - average)
        phrase.closeness = float(centre @ phrase.vector)


def phrase_signals(phrases: Sequence[SharedPhrase], sample: Sequence[Summary]) -> dict[str, Floats]:
    """The signals of how well each phrase would serve as a topic.

    "Difference" makes a poor topic because the documents that hold it are not about it.
    """
    labels = np.stack([phrase.vector for phrase in phrases])
    cosines = vectors_of(sample) @ labels.T
    weights = np.array([phrase.weight + 0.5 for phrase in phrases])
    closeness = np.array([phrase.closeness for phrase in phrases])
    signals = {
        "lead share": np.log(weights / len(sample)),
        "leads where it stands": np.log(weights / [len(phrase.documents) for phrase in phrases]),
        "in title": [np.mean([m.in_title for m in phrase.mentions]) for phrase in phrases],
        "whole": [np.mean([m.is_whole for m in phrase.mentions]) for phrase in phrases],
        "one word": [" " not in phrase.tag for phrase in phrases],
        "closeness": closeness,
        "contrast": (closeness - cosines.mean(axis=0)) / (cosines.std(axis=0) + 1e-3),
        "reach": np.log(sigmoid((cosines - 0.3) * 20).mean(axis=0) + 0.002),
        # Words that fit anything lie in the middle.
        "centrality": labels @ unit(labels.mean(axis=0)),
    }
    return {name: np.array(values, np.float32) for name, values in signals.items()}
