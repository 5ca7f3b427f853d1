"""Documents a CPU second beside KeyBERT and YAKE: one run, one thread, the same documents.

Each method has a process of its own, for its peak memory. They take turns, so that a change in
the machine's speed hits all alike.
"""

import multiprocessing
import os
import resource
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass, field
from functools import cache, partial
from pathlib import Path

from attentionrank import Extractor, Profile
from attentionrank.evaluation.datasets import Dataset
from attentionrank.model.source import locate
from attentionrank.model.subwords import SubwordTokenizer
from benchmarks import baselines
from benchmarks.common import STANDARD, dataset, parser, print_header, print_row
from benchmarks.machine import MatrixRate, TimedEncoder, operations

REFERENCE = "KeyBERT, n-grams"
_TURN = 20
_ONE_TEXT = "A heat pump warms the house in winter."
_NEEDS_DETECTOR = "Die Wärmepumpe heizt das Haus."
_KEYBERT_SCRIPT = f"from keybert import KeyBERT; print(KeyBERT().extract_keywords({_ONE_TEXT!r}))"


@cache
def _extractor(profile: str, backend: str) -> Extractor:
    return Extractor(profile, backend=backend, device="cpu")


def _ours(profile: str, backend: str, texts: list[str]) -> list[list[str]]:
    return [
        [k.text for k in keyphrases]
        for keyphrases in _extractor(profile, backend).extract_many(texts)
    ]


METHODS: dict[str, baselines.Method] = {
    "fast": partial(_ours, "fast", "onnx"),
    "turbo": partial(_ours, "turbo", "onnx"),
    "fast, torch fp32": partial(_ours, "fast", "torch"),
    "paper": partial(_ours, "paper", "onnx"),
    "YAKE": baselines.yake,
    "Yake-rust": baselines.yake_rust,
    "Rapid TextRank": baselines.rapid_textrank,
    "KeyBERT, noun phrases": baselines.keybert_noun_phrases,
    REFERENCE: baselines.keybert_ngrams,
}


@dataclass
class Run:
    seconds: float = 0
    peak_mb: int = 0
    predictions: list[list[str]] = field(default_factory=list)


def take_turn(name: str, texts: list[str]) -> Run:
    started = time.process_time()
    predictions = METHODS[name](texts)
    peak_mb = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024
    return Run(time.process_time() - started, peak_mb, predictions)


def race(turn: Callable[[str, list[str]], Run], texts: list[str]) -> dict[str, Run]:
    runs = {name: Run() for name in METHODS}
    for start in range(0, len(texts), _TURN):
        for name, run in runs.items():
            part = turn(name, texts[start : start + _TURN])
            run.seconds, run.peak_mb = run.seconds + part.seconds, part.peak_mb
            run.predictions += part.predictions
    return runs


def report(work: str, labelled: Dataset, runs: dict[str, Run]) -> dict[str, tuple[float, float]]:
    """Prints the table, and returns each method's documents a second and F1@10."""
    cutter, count = SubwordTokenizer(locate(baselines.MODEL)), len(labelled.examples)
    tokens = sum(len(cutter.cut(word)) for d in labelled.documents for word in d.text.split())
    columns = ["Documents a second", "Tokens a second", "Times KeyBERT", "Peak MB", "F1@10"]
    print_header([f"{count} {work}", *columns])
    points = {}
    for name, run in runs.items():
        f1 = STANDARD.score(STANDARD.counts(run.predictions, labelled.gold, 10)).f1
        rate, times = count / run.seconds, runs[REFERENCE].seconds / run.seconds
        print_row([name, f"{rate:.3g}", round(tokens / run.seconds), times, run.peak_mb, f1])
        points[name] = rate, f1
    return points


def where_the_time_goes(texts: list[str]) -> None:
    limit, rows = MatrixRate(), []
    for name in ("fast", "turbo"):
        extractor, seconds = _extractor(name, "onnx"), 0.0
        extractor.extract(_NEEDS_DETECTOR)
        stats, reader = extractor.corpus_stats(texts[1::2]), extractor.pipeline.reader
        reader.encoder = timed = TimedEncoder(reader.encoder)
        for start in range(0, len(texts), 2 * _TURN):
            limit.sample()
            started = time.process_time()
            list(extractor.extract_many(texts[start : start + 2 * _TURN : 2], stats=stats))
            seconds += time.process_time() - started
        profile = Profile.load(name)
        rate = sum(operations(profile, *window) for window in timed.windows) / timed.seconds
        rows.append([name, f"{rate / limit.value:.0%}", f"{1 - timed.seconds / seconds:.0%}"])
    print_header(["", f"Encoder, of {limit.value / 1e9:.0f} G operations a second", "Outside it"])
    for row in rows:
        print_row(row)


def one_text() -> None:
    def seconds(*arguments: str) -> float:
        started = time.monotonic()
        command = [sys.executable, *arguments]
        subprocess.run(command, input=_ONE_TEXT.encode(), capture_output=True, check=True)
        return time.monotonic() - started

    commands = (("-m", "attentionrank_worker", "extract"), ("-c", _KEYBERT_SCRIPT))
    ours, theirs = (min(seconds(*command) for _ in range(2)) for command in commands)
    print(f"\nOne text: {ours:.1f} s; KeyBERT's script {theirs:.1f} s ({ours / theirs:.0%})")


def draw(points: dict[str, tuple[float, float]], path: Path) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(7, 3.8), layout="constrained")
    axes = figure.subplots()
    for name, (rate, f1) in points.items():
        if "torch" in name:  # Its label would cover the default's.
            continue
        axes.scatter(rate, f1, s=60, c="#8a91a5" if name[0].isupper() else "#4353d9")
        axes.annotate(name, (rate, f1), (0, 8), textcoords="offset points", ha="center")
    axes.set(
        xscale="log", xlabel="Abstracts a CPU second", ylabel="F1@10, inspec-test", ylim=(0, 56)
    )
    axes.xaxis.set_major_formatter("{x:g}")
    axes.margins(x=0.15)
    axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(path, dpi=110)


def main() -> None:
    options = parser(__doc__)
    options.add_argument("--abstracts", type=int, default=200)
    options.add_argument("--news", type=int, default=20)
    options.add_argument("--papers", type=int, default=2)
    options.add_argument("--plot", type=Path, help="where to draw quality against speed")
    arguments = options.parse_args()
    data, spawn = arguments.data, multiprocessing.get_context("spawn")
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", TOKENIZERS_PARALLELISM="false")
    works = {
        "abstracts": dataset(data, "inspec-test", slice(arguments.abstracts)),
        "news articles": dataset(data, "kpcrowd", slice(None, None, 500 // arguments.news)),
        "whole papers": dataset(data, "semeval2010", slice(1, 2 * arguments.papers, 2)),
    }
    others = [document.text for document in dataset(data, "inspec-train", slice(None)).documents]
    with ExitStack() as stack:
        pools = {name: stack.enter_context(spawn.Pool(1)) for name in METHODS}

        def turn(name: str, texts: list[str]) -> Run:
            return pools[name].apply(take_turn, (name, texts))

        race(turn, [*others[:5], _NEEDS_DETECTOR])  # Imports and loading are not timed.
        points = {
            work: report(work, labelled, race(turn, [d.text for d in labelled.documents]))
            for work, labelled in works.items()
            if labelled.examples
        }
    where_the_time_goes(others)
    one_text()
    if arguments.plot:
        draw(points["abstracts"], arguments.plot)


if __name__ == "__main__":
    main()
