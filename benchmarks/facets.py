"""How well the top ten tags work as facets."""

from collections import Counter
from collections.abc import Iterator, Sequence

from attentionrank import Extractor
from attentionrank.evaluation.scoring import Protocol
from benchmarks import baselines
from benchmarks.common import dataset, parser, print_header, print_row
from training.fit_profile import alone_and_in_corpus

_CLICKED_KEYS = 50


def facet_figures(tags: Sequence[Sequence[str]], gold: Sequence[Sequence[str]]) -> list[float]:
    """Percentages. A click on a key finds the documents that have it as a tag, after stemming."""
    buckets = Counter(tag for own in tags for tag in set(own))
    shared = sum(any(buckets[tag] >= 5 for tag in own) for own in tags) / len(tags)
    one_off = sum(count == 1 for count in buckets.values()) / len(buckets)
    stemmed, keys = ([set(Protocol().distinct(own)) for own in side] for side in (tags, gold))
    counts = Counter(key for own in keys for key in own)
    clicked = set(sorted(counts, key=lambda key: (-counts[key], key))[:_CLICKED_KEYS])
    right = sum(len(clicked & own & wanted) for own, wanted in zip(stemmed, keys, strict=True))
    found, relevant = (sum(len(clicked & own) for own in side) for side in (stemmed, keys))
    return [
        100 * share
        for share in (
            shared,
            one_off,
            right / max(found, 1),
            right / relevant,
            2 * right / (found + relevant),
        )
    ]


OTHERS: dict[str, baselines.Method] = {
    "YAKE": baselines.yake,
    "KeyBERT, noun phrases": baselines.keybert_noun_phrases,
    "KeyBERT, n-grams": baselines.keybert_ngrams,
}


def all_tags(texts: list[str]) -> Iterator[tuple[str, list[list[str]]]]:
    outcomes = list(alone_and_in_corpus(Extractor(), texts, 10))
    for label, side in (("attentionrank", 1), ("the same, each document alone", 0)):
        yield label, [[k.tag for k in both[side].result.keyphrases] for both in outcomes]
    for label, method in OTHERS.items():
        yield label, [[tag.lower() for tag in own[:10]] for own in method(texts)]


def main() -> None:
    options = parser(__doc__)
    options.add_argument("--abstracts", type=int, help="only the first so many of each set")
    arguments = options.parse_args()
    for name in ("kdd", "inspec-train"):
        labelled = dataset(arguments.data, name, slice(arguments.abstracts))
        print_header(
            [
                name,
                "With a shared tag",
                "One-off tags",
                "Click precision",
                "Click recall",
                "Click F1",
                "Leading facets",
            ]
        )
        for label, tags in all_tags([document.text for document in labelled.documents]):
            leading = ", ".join(
                tag for tag, _ in Counter(tag for own in tags for tag in own).most_common(5)
            )
            print_row([label, *facet_figures(tags, labelled.gold), leading])


if __name__ == "__main__":
    main()
