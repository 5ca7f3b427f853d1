"""The phrases that a sample's documents share, and how well each would serve as a topic."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from attentionrank.model.encoder import Floats
from attentionrank.model.meaning import unit
from attentionrank.results import NameKind
from attentionrank.taxonomy import Topic
from attentionrank.topics.calibration import calibrate
from attentionrank.topics.labels import Embedder
from attentionrank.topics.matching import Matcher
from attentionrank.topics.network import chance
from attentionrank.topics.stems import phrase_stems
from attentionrank.topics.summary import Mention, Summary

_LEAST_DOCUMENTS = 3
_LEADING = 10
_VAGUE_LOG_ODDS = 0.5
_CHANCE_COSINE, _LOG_ODDS_PER_COSINE = 0.15, 20


@dataclass
class Subject:
    tag: str
    documents: list[int] = field(default_factory=list)
    mentions: list[Mention] = field(default_factory=list)
    """One for each of those documents."""
    in_template: int = 0
    """In how many of them it stands only in a credit, or in sentences that other documents have too."""
    weight: float = 0
    """Grows with the documents that it leads."""
    vector: Floats = field(default_factory=lambda: np.empty(0, np.float32))
    context: Floats | None = None
    """From the average document towards those that hold it."""
    closeness: float = 0
    """The mean cosine of its label with those documents."""

    @property
    def is_template(self) -> bool:
        return self.in_template > len(self.documents) / 2

    @property
    def times_whole(self) -> int:
        """In how many documents it is a phrase of its own, and not only a part of one."""
        return sum(own.is_whole for own in self.mentions)

    def is_vague(self, embed: Embedder, log_odds: float = _VAGUE_LOG_ODDS) -> bool:
        """A word that looks vague is a subject after all where its documents are about it."""
        excuse = _LOG_ODDS_PER_COSINE * max(0, self.closeness - _CHANCE_COSINE)
        return not self.kind and embed.vagueness(self.tag) - excuse > log_odds

    @cached_property
    def kind(self) -> NameKind | None:
        return Counter(own.kind for own in self.mentions).most_common(1)[0][0]

    @cached_property
    def label(self) -> str:
        """As most documents write it. Capitals that only headings give it are left out."""
        forms = Counter(own.written for own in self.mentions)
        usual = Counter(own.written.lower() for own in self.mentions).most_common(1)[0][0]
        cases = Counter({form: n for form, n in forms.items() if form.lower() == usual})
        is_plain = cases[usual] > cases.total() / 4 and not self.kind
        label = usual if is_plain else cases.most_common(1)[0][0]
        if label.islower() and self.kind not in (None, "other"):
            return " ".join(word.capitalize() for word in label.split())
        return label[0].upper() + label[1:] if label.split()[0].islower() else label


def shared_phrases(sample: Sequence[Summary]) -> list[Subject]:
    """Weightiest first."""
    sentences = Counter(
        key for own in sample for key in {k for m in own.mentions for k in m.sentences}
    )
    repeated = {key for key, n in sentences.items() if n >= _LEAST_DOCUMENTS}
    found: dict[str, list[tuple[int, int, Mention]]] = defaultdict(list)
    for number, summary in enumerate(sample):
        for rank, mention in enumerate(summary.mentions):
            found[mention.tag].append((number, rank, mention))
    subjects = []
    for tag, uses in found.items():
        if len(uses) < _LEAST_DOCUMENTS or not any(mention.is_whole for _, _, mention in uses):
            continue
        subject = Subject(
            tag, [number for number, _, _ in uses], [mention for _, _, mention in uses]
        )
        for _, rank, mention in uses:
            is_repeated = bool(mention.sentences) and repeated.issuperset(mention.sentences)
            if mention.in_brackets or (is_repeated and not mention.in_title):
                subject.in_template += 1
            else:
                subject.weight += 1 / (1 + rank / _LEADING) ** 2
        subjects.append(subject)
    return sorted(subjects, key=lambda own: (-own.weight, own.tag))


def add_vectors(subjects: Iterable[Subject], sample: Sequence[Summary], embed: Embedder) -> None:
    vectors = np.stack([own.vector for own in sample])
    average = vectors.mean(axis=0)
    for subject in subjects:
        centre = vectors[subject.documents].mean(axis=0)
        subject.vector, subject.context = embed(subject.label), unit(centre - average)
        subject.closeness = float(centre @ subject.vector)


def subject_signals(subjects: Sequence[Subject], sample: Sequence[Summary]) -> Floats:
    """A row a subject. "Difference" fails because the documents that hold it are not about it."""
    labels = np.stack([own.vector for own in subjects])
    matcher = Matcher([Topic(own.label) for own in subjects], sample[0].language)
    stems = [phrase_stems(own.label, sample[0].language) for own in subjects]
    whole = calibrate(labels, stems, sample, list(map(matcher.matches, sample)))
    vectors, rows = np.stack([own.vector for own in sample]), []
    # The share of the documents that are close to it in meaning, whether or not they name it.
    reach = chance((vectors @ labels.T - 0.3) * 20).mean(axis=0)
    average_label = unit(labels.mean(axis=0))
    for number, own in enumerate(subjects):
        cosines, count = vectors[own.documents] @ own.vector, len(own.documents)
        centre = (vectors[own.documents] - whole.average).sum(axis=0)
        lengths = ((vectors[own.documents] - whole.average) ** 2).sum()
        rows.append(
            [
                np.log((own.weight + 0.5) / len(sample)),
                np.log((own.weight + 0.5) / count),
                np.log(count / (whole.share[number] * len(sample) + count)),
                np.log(whole.title_share[number] + 0.003),
                np.mean([mention.in_title for mention in own.mentions]),
                np.mean([mention.is_whole for mention in own.mentions]),
                np.mean([mention.times > 1 for mention in own.mentions]),
                " " not in own.tag,
                cosines.mean(),
                (cosines.mean() - own.vector @ whole.average) / whole.spread[number],
                whole.spread[number],
                whole.lean[number],
                np.log(reach[number] + 0.002),
                own.vector @ average_label,  # Words that fit anything lie in the middle.
                own.vector @ whole.average,
                (centre @ centre - lengths) / ((count - 1) * lengths + 1e-6),  # How alike they are.
            ]
        )
    return np.array(rows, np.float32)
