"""Fit topics that are ready to assign on a sample of documents: first the list, then the fit."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple

from attentionrank.errors import SettingsError
from attentionrank.model.embedder import Embedder
from attentionrank.taxonomy import MAX_LABEL_LENGTH, Taxonomy, Topic, check_topics
from attentionrank.topics.advice import fit_advice
from attentionrank.topics.annotations import Annotations, find_all
from attentionrank.topics.assignment import Limits
from attentionrank.topics.discovery.finder import Finder, adopted, replaced_tree, restored
from attentionrank.topics.examples import MOST_EXAMPLES, TrainingExample
from attentionrank.topics.labels import LabelEmbedder
from attentionrank.topics.model import TopicModel
from attentionrank.topics.scorer import Scorer, list_scorer
from attentionrank.topics.stand_ins import stand_ins
from attentionrank.topics.summary import Summary

MOST_FOUND = 2000
MOST_LABELS = 10_000
TopicChoice = Literal["auto", "labels"] | Sequence[Topic | str]


class Sampled(NamedTuple):
    summary: Summary
    annotations: Annotations = Annotations()


@dataclass(frozen=True)
class TopicRequest:
    topics: TopicChoice
    """The source of the list: find it, take it from the documents' own labels, or take this one."""
    count: int | None = None
    """How many to find in each language. None finds at most 80 in all."""
    earlier: TopicModel | None = None
    """The topics in use. Those that live on keep their ids, and their kind of documents."""
    has_same_sample: bool = False
    """Whether `earlier` was fitted on this sample."""
    keeps: Collection[str] = ()
    """The ids of earlier found topics that stay, even if the sample has no document of them."""
    limits: Limits = field(default_factory=Limits)

    def __post_init__(self) -> None:
        if isinstance(self.topics, str) and self.topics not in ("auto", "labels"):
            raise SettingsError('topics must be "auto", or a list of labels or of Topic objects.')
        if self.count is not None and not 1 <= self.count <= MOST_FOUND:
            raise SettingsError(f"The number of topics must lie between 1 and {MOST_FOUND:,}.")
        check_topics(self.given)

    @property
    def given(self) -> list[Topic]:
        listed = () if isinstance(self.topics, str) else self.topics
        return [Topic(topic) if isinstance(topic, str) else topic for topic in listed]

    @property
    def only_teaches(self) -> bool:
        """Whether the earlier model can stay, and needs only to learn the examples again."""
        if not (self.earlier and self.has_same_sample) or self.topics == "labels":
            return False
        fitted, given = Taxonomy(self.earlier.topics), Taxonomy(self.given)
        return self.topics == "auto" or given.arrangement.items() <= fitted.arrangement.items()


def fit_topics(
    request: TopicRequest, sample: Sequence[Sampled], embedder: Callable[[str], Embedder]
) -> TopicModel:
    """Fit a topic model on a sample. `embedder` gives the encoder of a language."""
    by_language: dict[str, list[Sampled]] = defaultdict(list)
    for sampled in sample:
        by_language[sampled.summary.language].append(sampled)
    summaries = {code: [s.summary for s in some] for code, some in by_language.items()}
    embedders = {code: LabelEmbedder(embedder(code), code) for code in by_language}
    earlier, labels = request.earlier, label_counts(sample)
    if earlier and request.only_teaches:
        model = replace(earlier, by_language=dict(earlier.by_language))
    elif request.topics == "auto":
        taught = {id_ for sampled in sample for id_ in sampled.annotations.ids or ()}
        finder = Finder(earlier or TopicModel([]), request.count, {*taught, *request.keeps})
        model = finder.find(summaries, embedders)
    else:
        topics = request.given or [Topic(label) for label, _ in labels.most_common(MOST_LABELS)]
        model = TopicModel(Taxonomy(topics).unmerged)
        before = earlier if earlier and request.given else TopicModel([])
        model.replaced_tree, listed = replaced_tree(model.topics, before), model.by_meaning
        for code, embed in embedders.items() if listed else ():
            some = summaries[code]
            found = restored(listed, before, embed, some) or adopted(listed, before, code, some)
            model.by_language[code] = found or list_scorer(listed, embed, some)
    named = Taxonomy(request.given or model.topics)
    for code, scorer in model.by_language.items():
        examples = examples_among(
            by_language.get(code, ()), scorer, named, request.topics != "auto"
        )
        examples += stand_ins(scorer, examples, summaries.get(code, ()))
        model.by_language[code] = scorer.taught(examples)[0] if examples else scorer.untaught()
    sizes = {code: len(some) for code, some in summaries.items()}
    model.findings = list(fit_advice(model, named, labels, sizes, request.topics == "labels"))
    model.limits = request.limits
    return model


def label_counts(sample: Sequence[Sampled]) -> Counter[str]:
    """Count the sample's labels. Those that differ only in letter case get their usual spelling."""
    written = Counter(label for sampled in sample for label in set(sampled.annotations.labels))
    usual: dict[str, str] = {}
    counts: Counter[str] = Counter()
    for label, count in sorted(written.items(), key=lambda item: (-item[1], item[0])):
        if label.strip() and len(label) <= MAX_LABEL_LENGTH:
            counts[usual.setdefault(label.casefold(), label)] += count
    return counts


def examples_among(
    sample: Sequence[Sampled], scorer: Scorer, named: Taxonomy, labels_are_whole: bool
) -> list[TrainingExample]:
    """The sample's examples. `named` is the list by whose names people know the scorer's topics."""
    to_example = ExampleMaker(scorer, named, labels_are_whole)
    examples = list(filter(None, map(to_example, sample)))
    if len(examples) <= MOST_EXAMPLES:
        return examples
    # One example of each topic goes first, so that no label is left without.
    first = {
        topic: n for n, example in reversed(list(enumerate(examples))) for topic in example.right
    }
    kept = list(dict.fromkeys([*first.values(), *range(len(examples))]))[:MOST_EXAMPLES]
    return [examples[number] for number in kept]


class ExampleMaker:
    def __init__(self, scorer: Scorer, named: Taxonomy, labels_are_whole: bool) -> None:
        # An example of a merged topic teaches that topic, and not the one that took it in.
        self._named = named = Taxonomy(named.unmerged)
        self._scorer, self._labels_are_whole = scorer, labels_are_whole
        self._numbers: dict[str, list[int]] = defaultdict(list)
        for number, topic in enumerate(scorer.topics):
            if successor := named.successor(topic):
                self._numbers[successor.id].append(number)

    def __call__(self, sampled: Sampled) -> TrainingExample | None:
        """A document as an example, or None if nobody has said anything that the list knows."""
        summary, annotations = sampled
        stated, is_whole = annotations.stated(self._named, self._labels_are_whole)
        excluded = find_all(self._named, annotations.excluded)
        wrong = self._numbers_of([part for topic in excluded for part in (topic, *topic.merged)])
        right = self._numbers_of([*stated, *find_all(self._named, annotations.pinned)]) - wrong
        right = self._scorer.with_ancestors(right) - wrong
        if is_whole:
            return TrainingExample(summary, right)
        return TrainingExample(summary, right, wrong) if right or wrong else None

    def _numbers_of(self, topics: Sequence[Topic]) -> frozenset[int]:
        return frozenset(number for topic in topics for number in self._numbers.get(topic.id, ()))
