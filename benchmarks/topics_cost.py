"""What topics cost: the rates of tagging and of scoring again, and a worker with 30,000 topics.

python -m benchmarks.topics_cost DATA/keyphrases DATA/taxonomies/stw.ttl.gz
"""

import time
from itertools import chain, islice
from pathlib import Path
from threading import Event, Thread

from attentionrank import CorpusStats, Extractor, read_topics
from attentionrank.topics.fitting import TopicChoice
from benchmarks.common import Stack, abstracts, local_stack, parser, print_header, print_row
from benchmarks.watching import timed_backfill, watch_and_count
from harness.commands import children_of
from harness.owner import PUMP, eventually

_SAMPLE = 500
_TURN = 20
_LONG_LIST = 30_000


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


def long_list(taxonomy: Path) -> str:
    """The taxonomy's labels, and then those with a few endings, until there are enough."""
    labels = [topic.label for topic in read_topics(taxonomy)]
    endings = ("", " policy", " research", " in Europe", " statistics", " history")
    distinct = {f"{label}{end}".casefold(): f"{label}{end}" for end in endings for label in labels}
    quoted = ('"{}"'.format(label.replace('"', "")) for label in distinct.values())
    return "\n".join(chain(["label"], islice(quoted, _LONG_LIST)))


def write_live(stack: Stack, done: Event, waits: list[tuple[float, bool]]) -> None:
    """How long each write to another watch waits, and whether `status` then names a reason."""
    while not done.wait(1):
        id_, started, is_explained = str(len(waits)), time.monotonic(), False
        stack.owner.put("live", id_, {"text": PUMP})
        while not stack.owner.tags("live", id_):
            time.sleep(0.2)
            if time.monotonic() - started > 5 and not is_explained:
                is_explained = "topics" in str(stack.cli.status("live")["blocking"])
        waits.append((time.monotonic() - started, is_explained))


def with_a_long_list(data: Path, taxonomy: Path, processes: int) -> None:
    with local_stack() as stack, stack.cli.worker(stack.folder, concurrency=processes) as worker:
        (stack.folder / "topics.csv").write_text(long_list(taxonomy))
        stack.owner.fill("large", abstracts(data, _SAMPLE))
        stack.owner.fill("live", {"first": {"text": PUMP}})
        stack.cli("backfill", "live", "--fields", "text", "--topics", "off", "--wait")
        done, waits, sizes = Event(), list[tuple[float, bool]](), list[int]()
        writer = Thread(target=write_live, args=(stack, done, waits), daemon=True)
        writer.start()
        watch_and_count(stack, "large", "--topics", str(stack.folder / "topics.csv"))
        eventually(lambda: stack.cli.status("large")["topics"]["count"], patience=1200)
        done.set()
        writer.join()
        timed_backfill(stack, worker, "large")
        for process in children_of(worker)[1]:
            status = Path(f"/proc/{process.pid}/status").read_text()
            sizes.append(int(status.partition("VmHWM:")[2].split()[0]))
    wait, is_explained = max(waits)
    print_row([processes, round(max(sizes) * 1024 / 1e6), wait, is_explained])


def main() -> None:
    options = parser(__doc__)
    options.add_argument("taxonomy", type=Path)
    options.add_argument("--profile", choices=("fast", "turbo"), default="fast")
    options.add_argument("--library", action="store_true", help="only the rates, with no worker")
    arguments = options.parse_args()
    texts = [source["text"] for source in abstracts(arguments.data, 800).values()]
    rates(texts, arguments.taxonomy, arguments.profile)
    if arguments.library:
        return
    print_header(
        ["Processes", "Peak MB of one", "Longest wait of a live write", "`status` says why"]
    )
    for processes in (1, 2):
        with_a_long_list(arguments.data, arguments.taxonomy, processes)


if __name__ == "__main__":
    main()
