"""What topics cost: the rates of tagging, and of scoring again from kept vectors.

python -m benchmarks.topics_cost DATA/keyphrases DATA/taxonomies/stw.ttl.gz
"""

import time
from pathlib import Path

from attentionrank import CorpusStats, Extractor, read_topics
from attentionrank.topics.fitting import TopicChoice
from benchmarks.common import abstracts, parser, print_header, print_row

_SAMPLE = 500
_TURN = 20


def rates(texts: list[str], taxonomy: Path, profile: str) -> None:
    """The lists take turns, so that a change in the machine's speed hits all alike."""
    extractor, topics = Extractor(profile), read_topics(taxonomy)
    lists: dict[str, TopicChoice | None] = {
        "None": None,
        "Found": "auto",
        "50 given": [topic.label for topic in topics[:: len(topics) // 50][:50]],
        f"{len(topics):,} given": topics,
    }
    stats: dict[str, CorpusStats] = {
        name: extractor.corpus_stats(texts[:_SAMPLE], choice) for name, choice in lists.items()
    }
    seconds, again, timed = dict.fromkeys(stats, 0.0), dict.fromkeys(stats, 0.0), texts[_SAMPLE:]
    for start in range(0, len(timed), _TURN):
        for name, corpus in stats.items():
            started = time.process_time()
            outcomes = list(extractor.outcomes(timed[start : start + _TURN], 10, corpus))
            tagged = time.process_time()
            kept = [(o.document, "en", o.vector) for o in outcomes if o.vector]
            extractor.assign_from_vectors(kept, corpus)
            seconds[name] += tagged - started
            again[name] += time.process_time() - tagged
    print_header(
        ["Topics", "Abstracts a CPU second", "Of the rate without", "From kept vectors", "Times"]
    )
    for name, spent in seconds.items():
        from_vectors = (len(timed) / again[name], spent / again[name]) if lists[name] else ("", "")
        print_row([name, len(timed) / spent, f"{seconds['None'] / spent:.0%}", *from_vectors])


def main() -> None:
    options = parser(__doc__)
    options.add_argument("taxonomy", type=Path)
    options.add_argument("--profile", choices=("fast", "turbo"), default="fast")
    arguments = options.parse_args()
    texts = [source["text"] for source in abstracts(arguments.data, 800).values()]
    rates(texts, arguments.taxonomy, arguments.profile)


if __name__ == "__main__":
    main()
