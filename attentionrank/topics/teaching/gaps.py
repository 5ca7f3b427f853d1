"""What a sample shows of a list of topics without any example."""

from collections import Counter
from collections.abc import Iterator
from itertools import combinations

from attentionrank.topics.discovery.phrase_groups import find_phrase_groups
from attentionrank.topics.findings import Finding, Term
from attentionrank.topics.labels import LabelEmbedder
from attentionrank.topics.stems import phrase_stems
from attentionrank.topics.teaching.queue import LanguageQueue, TeachingQueue
from attentionrank.topics.tf_idf import LEAST_DOCUMENTS

_MOST = 10
_MUCH_THE_SAME = 0.5


def new_topics(queue: TeachingQueue) -> list[Finding]:
    """Propose to add what the documents without a topic are about."""
    found = (new for code, part in queue.by_language.items() for new in _new_in(queue, code, part))
    return sorted(found, key=lambda new: -new.count)[:_MOST]


def _new_in(queue: TeachingQueue, code: str, part: LanguageQueue) -> Iterator[Finding]:
    topics = {row: part.taught.given(row) for row in range(len(part.numbers))}
    topics |= {row: part.examples[row].right for row in part.answered}
    left = [part.summaries[row] for row, given in topics.items() if not part.listed(given)]
    if len(left) < LEAST_DOCUMENTS:
        return
    known = {phrase_stems(topic.label, code) for topic in queue.taxonomy.topics}
    covered: set[int] = set()
    groups = find_phrase_groups(left, LabelEmbedder(queue.embedder(code), code), _MOST)
    for group in groups[: 5 * _MOST]:
        label, count = group.topic.label, len(group.documents)
        is_fresh = len(group.documents - covered) >= max(LEAST_DOCUMENTS, count / 2)
        if is_fresh and phrase_stems(label, code) not in known:
            covered |= group.documents
            why = "These documents of the sample are about it, and have no topic."
            yield Finding("add", "no topic", why, Term(label, label), count=count)


def overlaps(queue: TeachingQueue) -> list[Finding]:
    """Propose to merge topics that the model hardly tells apart, unless one is under the other."""
    each, both, taxonomy = Counter[str](), Counter[tuple[str, str]](), queue.taxonomy
    for part in queue.by_language.values():
        for given in map(part.taught.given, range(len(part.numbers))):
            topics = sorted(part.listed(given), key=lambda topic: topic.label)
            each.update(topic.label for topic in topics)
            both.update(
                (first.label, second.label)
                for first, second in combinations(topics, 2)
                if first not in taxonomy.lineage(second) and second not in taxonomy.lineage(first)
            )
    found = []
    for pair, count in both.most_common():
        share = count / (each[pair[0]] + each[pair[1]] - count)
        if count >= LEAST_DOCUMENTS and share >= _MUCH_THE_SAME:
            about, into = (Term(label, label) for label in sorted(pair, key=each.__getitem__))
            why = f"They are hardly told apart: {share:.0%} of their sampled documents get both."
            found.append(
                Finding("merge", "overlap", why, about, into, each[about.value], round(share, 2))
            )
    return found[:_MOST]
