"""The speed of `fast` and `turbo` with found topics and names, beside YAKE's, on one thread.

python -m benchmarks.profiles DATA/keyphrases

Each has a process of its own. They take turns, so that a change in the machine's speed hits all alike.
"""

import multiprocessing
import os
import time
from collections.abc import Callable
from contextlib import ExitStack
from functools import cache
from pathlib import Path

from attentionrank import Extractor
from benchmarks.common import abstracts, parser, print_header, print_row

YAKE = "YAKE"
_SAMPLE, _TIMED, _TURN = 500, 1000, 50


def texts_of(data: Path) -> list[str]:
    return [source["text"] for source in abstracts(data, _SAMPLE + _TIMED).values()]


@cache
def method(name: str, data: Path) -> Callable[[list[str]], object]:
    """Load a method, and let it see the sample. None of that is timed."""
    sample = texts_of(data)[:_SAMPLE]
    if name == YAKE:
        from yake import KeywordExtractor

        yake = KeywordExtractor(top=10)
        list(map(yake.extract_keywords, sample))
        return lambda texts: list(map(yake.extract_keywords, texts))
    extractor = Extractor(name)
    extractor.extract("Die Wärmepumpe heizt das Haus.")  # It loads the language detector.
    stats = extractor.corpus_stats(sample, "auto")
    assert stats.topics and stats.topics.topics
    return lambda texts: list(extractor.results(texts, stats=stats))


def take_turn(name: str, data: Path, texts: list[str]) -> float:
    run = method(name, data)
    started = time.process_time()
    run(texts)
    return time.process_time() - started


def main() -> None:
    data, spawn = parser(__doc__).parse_args().data, multiprocessing.get_context("spawn")
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")
    texts, seconds = texts_of(data)[_SAMPLE:], dict.fromkeys(["fast", "turbo", YAKE], 0.0)
    with ExitStack() as stack:
        pools = {name: stack.enter_context(spawn.Pool(1)) for name in seconds}
        for first in range(0, len(texts), _TURN):
            for name, pool in pools.items():
                seconds[name] += pool.apply(take_turn, (name, data, texts[first : first + _TURN]))
    print_header(["", "Abstracts a CPU second", "Times YAKE"])
    for name, spent in seconds.items():
        print_row([name, len(texts) / spent, f"{seconds[YAKE] / spent:.2f}"])


if __name__ == "__main__":
    main()
