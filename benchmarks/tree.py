"""The tree that `auto` finds: browse F1 beside BERTopic, how stable its roots are, and its cost.

python -m benchmarks.tree DATA/keyphrases --bertopic
"""

import random
import time
from collections import Counter
from dataclasses import replace

import numpy as np

from attentionrank.evaluation.clicks import Values, commonest_keys
from attentionrank.evaluation.scoring import Protocol
from attentionrank.topics.arrays import from_bytes
from attentionrank.topics.assignment import Limits
from attentionrank.topics.fitting import TopicRequest
from attentionrank.topics.model import TopicModel
from benchmarks.categories import Labelled, Sets, category_parser, print_table
from benchmarks.common import STANDARD


def browse_f1(found: Values, gold: Values, protocol: Protocol) -> float:
    """The F1 of the topics, whatever they are called.

    Each of the 20 commonest gold keys takes its best F1 with any one of the 60 largest topics. The
    mean is weighted by the keys' sizes.
    """
    keys = list(map(protocol.normalize, commonest_keys(gold, protocol, 20)))
    largest = [label for label, _ in Counter(v for values in found for v in values).most_common(60)]
    wanted = np.array(
        [[key in right for key in keys] for right in map(protocol.distinct, gold)], float
    )
    given = np.array([[label in values for label in largest] for values in found], float)
    sizes = wanted.sum(axis=0)
    scores = 200 * wanted.T @ given / (sizes[:, None] + given.sum(axis=0))
    return float(np.average(scores.max(axis=1, initial=0), weights=sizes))


def roots(model: TopicModel) -> set[str]:
    return {topic.label for topic in model.topics if not topic.parents}


def stability(labelled: Labelled) -> dict[str, float]:
    """Two trees, from halves of the set that have no document in common."""
    sample = random.Random(0).sample(labelled.sample(), len(labelled.rows))
    models = [labelled.extractor.fit_topics(TopicRequest("auto"), sample[n::2]) for n in (0, 1)]
    given = [labelled.topics(model, labelled.rows) for model in models]
    members = [
        {t.label: {n for n, some in enumerate(found) if t.label in some} for t in model.topics}
        for model, found in zip(models, given, strict=True)
    ]
    same = alike = total = 0
    for one, other in ((0, 1), (1, 0)):
        for root in roots(models[one]):
            held, total = members[one][root], total + 1
            twins = (members[other][twin] for twin in roots(models[other]))
            same += root in roots(models[other])
            alike += any(3 * len(held & twin) > len(held) + len(twin) for twin in twins)
    return {
        "Two halves: % of roots with the same label": 100 * same / total,
        "Two halves: % with mostly the same documents": 100 * alike / total,
    }


def bertopic_figures(labelled: Labelled) -> dict[str, float]:
    """With its defaults, on the same vectors as our tree. Neither time includes the encoder."""
    from bertopic import BERTopic

    texts = [document.text for document in labelled.read.documents]
    vectors = from_bytes(np.stack([summary.direction for summary in labelled.read.summaries]))
    BERTopic().fit(texts[:200], vectors[:200])  # UMAP compiles its code on first use.
    started, model = time.process_time(), BERTopic()
    numbers = model.fit_transform(texts, vectors)[0]
    seconds = time.process_time() - started
    placed = numbers
    if -1 in numbers:
        placed = model.reduce_outliers(texts, numbers, strategy="embeddings", embeddings=vectors)
    found, all_placed = ([[str(n)] if n >= 0 else [] for n in some] for some in (numbers, placed))
    return {
        "BERTopic: browse F1": browse_f1(found, labelled.read.gold, STANDARD),
        "BERTopic: the same with its outliers placed": browse_f1(
            all_placed, labelled.read.gold, STANDARD
        ),
        "BERTopic: % with a topic": 100 * sum(map(bool, found)) / len(found),
        "BERTopic: CPU seconds": seconds,
    }


def figures(labelled: Labelled) -> dict[str, float]:
    started, model = time.process_time(), labelled.fit("auto")
    seconds, found = time.process_time() - started, labelled.topics(model, labelled.rows)
    more = labelled.topics(replace(model, limits=Limits(least_score=0.5)), labelled.rows)
    return {
        "Browse F1": browse_f1(found, labelled.read.gold, STANDARD),
        "The same with --min-topic-score 0.5": browse_f1(more, labelled.read.gold, STANDARD),
        "Roots": len(roots(model)),
        "% with a topic": 100 * sum(map(bool, found)) / len(found),
        "CPU seconds": seconds,
    } | stability(labelled)


def main() -> None:
    options = category_parser(__doc__)
    options.add_argument("--bertopic", action="store_true")
    arguments = options.parse_args()
    sets = Sets(arguments)
    columns = {
        name: figures(labelled) | (bertopic_figures(labelled) if arguments.bertopic else {})
        for name, labelled in sets.each()
    }
    print_table("", columns)


if __name__ == "__main__":
    main()
