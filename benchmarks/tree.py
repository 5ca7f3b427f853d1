"""The tree that `auto` finds: browse F1 beside BERTopic, how stable its roots are, and its cost.

python -m benchmarks.tree DATA/keyphrases --bertopic
"""

import random
import time
from dataclasses import replace
from pathlib import Path

import numpy as np

from attentionrank import Extractor
from attentionrank.evaluation.clicks import browse_f1
from attentionrank.topics.arrays import from_bytes
from attentionrank.topics.assignment import Limits
from attentionrank.topics.fitting import Sampled, TopicRequest
from attentionrank.topics.model import TopicModel
from benchmarks.categories import Labelled, Sets, category_parser, print_table
from benchmarks.common import STANDARD, dataset

_LARGE = 5000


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


def print_cost(extractor: Extractor, data: Path) -> None:
    documents, started = dataset(data, "se-cooking", slice(_LARGE)).documents, time.process_time()
    analysed = extractor.analyse(documents, for_topics=True)
    sample = [Sampled(a.summary) for _, a in analysed if hasattr(a, "summary")]
    read = time.process_time()
    extractor.fit_topics(TopicRequest("auto"), sample)
    finding, reading = time.process_time() - read, read - started
    print(
        f"\n{len(sample):,} posts take {reading:.0f} CPU seconds to read, and {finding:.0f} for the tree."
    )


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
    print_cost(sets.extractor, arguments.data)


if __name__ == "__main__":
    main()
