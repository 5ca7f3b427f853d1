"""How well the top ten tags work as facets."""

from collections import Counter
from collections.abc import Sequence

from attentionrank import Extractor
from attentionrank.evaluation.scoring import Protocol
from benchmarks import baselines
from benchmarks.common import dataset, parser, print_header, print_row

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


def ours(texts: list[str], with_df: bool) -> list[list[str]]:
    extractor = Extractor()
    stats = extractor.corpus_stats(texts) if with_df else None
    return [
        [keyphrase.tag for keyphrase in found]
        for found in extractor.extract_many(texts, stats=stats)
    ]


METHODS: dict[str, baselines.Method] = {
    "attentionrank": lambda texts: ours(texts, with_df=True),
    "the same, each document alone": lambda texts: ours(texts, with_df=False),
    "YAKE": baselines.yake,
    "KeyBERT, noun phrases": baselines.keybert_noun_phrases,
    "KeyBERT, n-grams": baselines.keybert_ngrams,
}


def main() -> None:
    data = parser(__doc__).parse_args().data
    for name in ("kdd", "inspec-train"):
        labelled = dataset(data, name)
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
        for label, method in METHODS.items():
            tags = [
                [tag.lower() for tag in own[:10]]
                for own in method([d.text for d in labelled.documents])
            ]
            leading = ", ".join(
                tag for tag, _ in Counter(tag for own in tags for tag in own).most_common(5)
            )
            print_row([label, *facet_figures(tags, labelled.gold), leading])


if __name__ == "__main__":
    main()
