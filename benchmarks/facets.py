"""What a click on a topic finds: from a list alone, with examples, and after `teach` chose them.

python -m benchmarks.facets DATA/keyphrases --cache FOLDER
"""

from itertools import islice

from attentionrank.evaluation.clicks import training_labels, word_matches
from attentionrank.topics.fitting import Sampled, TopicRequest
from attentionrank.topics.teaching.joint_queue import TOPICS, JointQueue
from attentionrank.topics.teaching.quality import judged_examples, overall
from benchmarks.categories import Labelled, Sets, category_parser, print_table
from benchmarks.common import STANDARD

TAG_SETS = ("se-cooking", "inspec-test", "digitalgov")
COUNTS = (30, 100)


def word_search_f1(labelled: Labelled) -> float:
    texts = [document.text for document in labelled.read.documents]
    return labelled.click_f1(word_matches(texts, labelled.labels, STANDARD), labelled.rows)


def category_figures(labelled: Labelled) -> dict[str, float]:
    others, model = labelled.others, labelled.fit(labelled.labels)
    figures = {
        "A plain word search": word_search_f1(labelled),
        "The list alone": labelled.f1_with(()),
        "With the first 100 examples": labelled.f1_with(others[:100]),
    }
    extractor = labelled.extractor
    queue = JointQueue({TOPICS: model}, labelled.sample(), extractor.embedder, extractor.rules)
    chosen = list(islice(queue.choose(barred=labelled.scored), max(COUNTS)))
    figures |= {f"With {n} that `teach` chose": labelled.f1_with(chosen[:n]) for n in COUNTS}
    figures["With two thirds labelled"] = labelled.f1_with(others)
    for row in chosen[:100]:
        queue.annotate(row, labelled.annotations(row))
    estimate = overall(judged_examples(queue.queues[TOPICS])).f1
    true = figures["With 100 that `teach` chose"]
    return figures | {
        "Error of the estimate after 100": estimate.value - true,
        "Half the width of its interval": (estimate.high - estimate.low) / 2,
    }


def tag_figures(labelled: Labelled) -> dict[str, float]:
    """The learnt list has all labels, not only the 50 that are clicked. `evaluate` does the same."""
    sample = list(map(Sampled, labelled.read.summaries, training_labels(labelled.read.gold)))
    learnt, held_out = (
        labelled.extractor.fit_topics(TopicRequest("labels"), sample),
        labelled.rows[2::3],
    )
    return {
        "A plain word search": word_search_f1(labelled),
        "The list alone": labelled.f1_with(()),
        "Learnt from two thirds": labelled.click_f1(labelled.topics(learnt, held_out), held_out),
    }


def main() -> None:
    sets = Sets(category_parser(__doc__).parse_args())
    print_table("Click F1", {name: category_figures(labelled) for name, labelled in sets.each()})
    print_table("Click F1", {name: tag_figures(labelled) for name, labelled in sets.each(TAG_SETS)})


if __name__ == "__main__":
    main()
