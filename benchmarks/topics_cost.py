"""What topics cost: the rate on abstracts, and a worker process with a large taxonomy.

python -m benchmarks.topics_cost DATA/keyphrases DATA/taxonomies/stw.ttl.gz
"""

import time
from pathlib import Path

from attentionrank import CorpusStats, Extractor
from attentionrank.corpus import Corpus
from attentionrank.files.topics import read_topics
from attentionrank.topics.fitting import TopicRequest
from benchmarks.common import abstracts, local_stack, parser, print_header, print_row
from benchmarks.watching import timed_backfill, watch_and_count

_SAMPLE = 500
_TURN = 20


def rates(texts: list[str], taxonomy: Path) -> None:
    """The lists take turns, so that a change in the machine's speed hits all alike."""
    extractor, topics = Extractor(), read_topics(taxonomy)
    lists = {"auto": "auto", "50 given": topics[:: len(topics) // 50][:50], "All given": topics}
    lists["50 given"] = [own.label for own in lists["50 given"]]
    with Corpus(extractor, texts[:_SAMPLE], TopicRequest("auto")) as corpus:
        stats = {"None": CorpusStats(corpus.stats.by_language)}
        for name, own in lists.items():
            fitted = extractor.fit_topics(TopicRequest(own), corpus.summaries)
            stats[name] = CorpusStats(corpus.stats.by_language, topics=fitted)
    seconds, timed = dict.fromkeys(stats, 0.0), texts[_SAMPLE:]
    for start in range(0, len(timed), _TURN):
        for name, own in stats.items():
            started = time.process_time()
            list(extractor.results(timed[start : start + _TURN], stats=own))
            seconds[name] += time.process_time() - started
    print_header(["Topics", "Abstracts a CPU second", "Of the rate without", "Of that with 50"])
    for name, own in seconds.items():
        shares = (f"{seconds[other] / own:.0%}" for other in ("None", "50 given"))
        print_row([name, len(timed) / own, *shares])


def worker_memory(data: Path, taxonomy: Path) -> None:
    with local_stack() as stack, stack.cli.worker(stack.folder, concurrency=1) as worker:
        stack.owner.fill("large", abstracts(data, _SAMPLE))
        watch_and_count(stack, "large", "--topics", str(taxonomy))
        peak = max(timed_backfill(stack, worker, "large").pool_mb)
    print(f"\nA worker process that has fitted and assigned the whole taxonomy: {peak:.0f} MB")


def main() -> None:
    options = parser(__doc__)
    options.add_argument("taxonomy", type=Path)
    arguments = options.parse_args()
    rates([own["text"] for own in abstracts(arguments.data, 800).values()], arguments.taxonomy)
    worker_memory(arguments.data, arguments.taxonomy)


if __name__ == "__main__":
    main()
