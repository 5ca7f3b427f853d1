"""The quality of a watch's topics or of a facet, for `topics --quality` and the Topics page."""

from collections import Counter
from dataclasses import dataclass

from attentionrank.topics.findings import Finding, advice
from attentionrank.topics.teaching import gaps, quality
from attentionrank_worker.operations.topics import TopicsInUse
from attentionrank_worker.presentation.units import counted
from attentionrank_worker.teaching.drafts import unrejected
from attentionrank_worker.teaching.watch_queue import WatchQueue


@dataclass(frozen=True)
class Report:
    examples: dict[str, int]
    """The number of examples, by who labelled them: person, model, or field."""
    basis: str
    """Whose labels the estimate rests on, or what is missing for one."""
    overall: quality.Overall | None
    topics: list[quality.TopicQuality]
    """The quality of each topic, the worst first."""
    confused: list[quality.Confusion]
    without_documents: list[str]
    findings: list[Finding]

    @property
    def worst(self) -> list[quality.TopicQuality]:
        return [topic for topic in self.topics if topic.wrongly_given + topic.missed > topic.right]


def quality_report(taught: WatchQueue, in_use: TopicsInUse, name: str) -> Report:
    """Report on the quality of one list. `name` is "topics", or a facet's NAME."""
    queue = taught.queue_of(name)
    judged = quality.judged_examples(queue)
    numbers = (part.numbers[row] for part in queue.by_language.values() for row in part.answered)
    examples = [taught.examples.get((number, name)) for number in numbers]
    sources = Counter(example.by if example else "field" for example in examples)
    models = sorted({example.model for example in examples if example and example.model})
    overall = quality.overall(judged)
    findings = [*gaps.overlaps(queue), *gaps.new_topics(queue), *map(advice, in_use.advice)]
    return Report(
        {source: sources[source] for source in ("person", "model", "field")},
        _basis(taught, sources, models) if overall else _too_few(judged),
        overall,
        quality.by_topic(judged),
        quality.confusions(judged),
        [topic.label for topic in in_use.taxonomy.topics if not in_use.documents(topic)],
        unrejected(taught.state, taught.watch, findings, name),
    )


def _too_few(judged: list[quality.Judged]) -> str:
    usable = sum(bool(example.given or example.right) for example in judged)
    there_are = f"there are {len(judged)}" if usable == len(judged) else f"{usable} have a topic"
    return (
        f"Precision and recall need {quality.LEAST_EXAMPLES} examples, and {there_are}. "
        "Give some on the Teach page, or with `attentionrank teach`."
    )


def _basis(taught: WatchQueue, sources: Counter[str], models: list[str]) -> str:
    kinds = {
        "person": "labelled by people",
        "model": f"model-labelled by {', '.join(models)}",
        "field": f"from the field {taught.watch.label_field}",
    }
    parts = ", ".join(f"{sources[name]:,} {kind}" for name, kind in kinds.items() if sources[name])
    caveat = " A language model's labels show agreement with it, not truth." * bool(models)
    return f"Estimated from {counted(sources.total(), 'example')}, each held out in turn: {parts}.{caveat}"
