"""Facets beside the same labels as one list, and what further facets cost.

python -m benchmarks.several_facets DATA/keyphrases DATA/taxonomies/recipe-facets.txt
"""

import time
from collections.abc import Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path

from attentionrank import CorpusStats, Extractor, Topic, read_topics
from attentionrank.evaluation.clicks import click_score
from attentionrank.text.prose import cleaned, split
from attentionrank.topics.annotations import Annotations
from attentionrank.topics.facet_models import facet_requests, fit_facet
from attentionrank.topics.facets import Facet, facets_of
from attentionrank.topics.fitting import Sampled
from attentionrank.topics.summary import ReadText
from attentionrank.topics.teaching.joint_queue import JointQueue
from benchmarks.categories import Labelled, Sets, category_parser
from benchmarks.common import STANDARD, dataset, print_header, print_row

_EXAMPLES = (30, 100)
_SAMPLE, _TURN = 120, 8
_LONG_LIST = 30_000


def fit(labelled: Labelled, facets: Sequence[Facet], examples: Sequence[int] = ()) -> CorpusStats:
    """An example answers all facets, with its gold labels."""
    sample = list(map(Sampled, labelled.read.summaries))
    for row in examples:
        gold = set(STANDARD.distinct(labelled.read.gold[row]))
        right = {
            f.name: [t.id for t in f.topics if STANDARD.normalize(t.id) in gold] for f in facets
        }
        sample[row] = sample[row]._replace(annotations=Annotations(facets=right))
    requests, embedder = facet_requests(facets), labelled.extractor.embedder
    return CorpusStats(facets={n: fit_facet(n, r, sample, embedder) for n, r in requests.items()})


def chosen(labelled: Labelled, stats: CorpusStats) -> list[int]:
    extractor = labelled.extractor
    queue = JointQueue(stats.facets, labelled.sample(), extractor.embedder, extractor.rules)
    return list(islice(queue.choose(barred=labelled.scored), max(_EXAMPLES)))


def values(labelled: Labelled, stats: CorpusStats, rows: Sequence[int]) -> list[list[str]]:
    """Each document's values in all facets together."""
    read, extractor = labelled.read, labelled.extractor
    texts = [ReadText(split(cleaned(read.documents[row])), read.summaries[row]) for row in rows]
    assigned = stats.assign(texts, extractor.embedder, extractor.rules)
    return [[value.label for some in a.facets.values() for value in some] for a in assigned]


def compare(
    labelled: Labelled, ways: dict[str, Sequence[Facet]], clicked: dict[str, list[str]]
) -> None:
    """A row for each way to arrange the labels, and a column for each group of clicked labels."""
    print_header(["Click F1", "Examples", *clicked])
    for way, facets in ways.items():
        untaught = fit(labelled, facets)
        examples = chosen(labelled, untaught)
        for count in (0, *_EXAMPLES):
            stats = fit(labelled, facets, examples[:count]) if count else untaught
            rows = labelled.scored if count else labelled.rows
            found, gold = values(labelled, stats, rows), [labelled.read.gold[row] for row in rows]
            scores = [click_score(found, gold, keys, STANDARD).f1 for keys in clicked.values()]
            print_row([way, count, *scores])


def complaints(labelled: Labelled) -> None:
    """A complaint's first label is its product, and its second its issue."""
    products = {keys[0] for keys in labelled.read.gold}
    lists = {
        "Product": [label for label in labelled.labels if label in products],
        "Issue": [label for label in labelled.labels if label not in products],
    }
    ways = {
        "One list": facets_of({"All": labelled.labels}),
        "Two facets": facets_of(lists),
        "Two facets, max 1": [replace(facet, max=1) for facet in facets_of(lists)],
    }
    compare(labelled, ways, lists | {"Both": labelled.labels})


def recipes(labelled: Labelled, facets: Sequence[Facet]) -> None:
    lists = {facet.label: [topic.label for topic in facet.topics] for facet in facets}
    labels = [label for some in lists.values() for label in some]
    ways = {
        "One list": facets_of({"All": labels}),
        "Three facets": facets,
        "The last by words": [*facets[:-1], by_words(facets[-1])],
    }
    compare(labelled, ways, lists | {"All": labels})


def by_words(facet: Facet) -> Facet:
    return replace(facet, topics=tuple(replace(topic, match="words") for topic in facet.topics))


def rates(extractor: Extractor, texts: list[str], facets: Sequence[Facet]) -> None:
    """The lists take turns, so that a change in the machine's speed hits all alike."""
    words = [word for text in texts for word in text.lower().split() if word.isalpha()]
    pairs = (f"{a} {b}" for gap in range(1, 9) for a, b in zip(words, words[gap:], strict=False))
    long_list = tuple(map(Topic, islice(dict.fromkeys(pairs), _LONG_LIST)))
    ways = {
        "One": facets[:1],
        "Three": facets,
        "Three, the last by words": [*facets[:-1], by_words(facets[-1])],
        f"One, and {len(long_list):,} values by words": [
            facets[0],
            by_words(replace(facets[-1], topics=long_list)),
        ],
    }
    sample = extractor.read_sample(texts[:_SAMPLE], None, facets=facet_requests(facets)).sample
    stats, seconds, timed = {}, dict.fromkeys(ways, 0.0), texts[_SAMPLE:]
    for way, some in ways.items():
        requests = facet_requests(some).items()
        models = {name: fit_facet(name, r, sample, extractor.embedder) for name, r in requests}
        stats[way] = CorpusStats(facets=models)
        list(extractor.results(texts[:_TURN], stats=stats[way]))
    for turn, start in enumerate(range(0, len(timed), _TURN)):
        # The first to read a text fills the caches of its words for the others.
        first = turn % len(ways)
        for way in [*ways][first:] + [*ways][:first]:
            started = time.process_time()
            list(extractor.results(timed[start : start + _TURN], stats=stats[way]))
            seconds[way] += time.process_time() - started
    print_header(["Facets", "Recipes a CPU second", "Slower than one"])
    for way, spent in seconds.items():
        print_row([way, len(timed) / spent, f"{spent / seconds['One'] - 1:.1%}"])


def main() -> None:
    options = category_parser(__doc__)
    options.add_argument("facet_list", type=Path)
    options.add_argument("--speed", action="store_true", help="measure the rates instead")
    arguments = options.parse_args()
    sets, facets = Sets(arguments), facets_of(read_topics(arguments.facet_list))
    if arguments.speed:
        texts = [document.text for document in dataset(arguments.data, "recipes").documents]
        rates(sets.extractor, texts, facets)
    else:
        complaints(Labelled(sets.extractor, sets.read("cfpb-complaints")))
        recipes(Labelled(sets.extractor, sets.read("recipes")), facets)


if __name__ == "__main__":
    main()
