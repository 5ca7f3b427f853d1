"""This tree's speed beside a release's and YAKE's, with found topics and names, on one thread.

python -m benchmarks.release DATA/keyphrases CHECKOUT

Each has a process of its own. They take turns, so that a change in the machine's speed hits all alike.
"""

import json
import os
import subprocess
import sys
from pathlib import Path

from benchmarks.common import abstracts, parser, print_header, print_row

HERE = Path(__file__).parent.parent
RELEASE, YAKE = "The release's default", "YAKE"
# Only public names, so that a release can run it too. The first line is the sample.
_OURS = """
import json, sys, time
from attentionrank import Extractor
extractor = Extractor(sys.argv[1])
extractor.extract("Die Wärmepumpe heizt das Haus.")
extractor.corpus_stats(["A heat pump warms the house."], ["Heating"])
sample, started = json.loads(input()), time.process_time()
stats = extractor.corpus_stats(sample, "auto")
print(time.process_time() - started, flush=True)
for line in sys.stdin:
    texts, started = json.loads(line), time.process_time()
    assert any(result.topics for result in list(extractor.results(texts, stats=stats)))
    print(time.process_time() - started, flush=True)
"""
_YAKE = """
import json, sys, time
from yake import KeywordExtractor
extractor = KeywordExtractor(top=10)
for line in sys.stdin:
    texts, started = json.loads(line), time.process_time()
    list(map(extractor.extract_keywords, texts))
    print(time.process_time() - started, flush=True)
"""
_SAMPLE, _TURN = 500, 50


def release_environment(checkout: Path) -> dict[str, str]:
    folders = os.pathsep.join(str(checkout.resolve() / name) for name in (".", "indexer", "worker"))
    return os.environ | {"PYTHONPATH": folders, "OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}


def start(checkout: Path, *arguments: str) -> subprocess.Popen[str]:
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True, "bufsize": 1}
    command = [sys.executable, "-c", *arguments]
    return subprocess.Popen(command, cwd=checkout, env=release_environment(checkout), **pipes)


def seconds_for(process: subprocess.Popen[str], texts: list[str]) -> float:
    print(json.dumps(texts), file=process.stdin)
    return float(process.stdout.readline())


def main() -> None:
    options = parser(__doc__)
    options.add_argument("release", type=Path, help="a checkout of the release")
    arguments = options.parse_args()
    texts = [source["text"] for source in abstracts(arguments.data, 1500).values()]
    runs = {
        RELEASE: start(arguments.release, _OURS, "fast"),
        YAKE: start(HERE, _YAKE),
        "fast": start(HERE, _OURS, "fast"),
        "turbo": start(HERE, _OURS, "turbo"),
    }
    sampling = {name: seconds_for(process, texts[:_SAMPLE]) for name, process in runs.items()}
    seconds = dict.fromkeys(runs, 0.0)
    for first in range(_SAMPLE, len(texts), _TURN):
        for name, process in runs.items():
            seconds[name] += seconds_for(process, texts[first : first + _TURN])
    columns = ["Abstracts a CPU second", "Times the release", "Times YAKE"]
    print_header(["", *columns, f"CPU seconds for the sample of {_SAMPLE}"])
    for name, process in runs.items():
        process.communicate()
        ratios = (f"{seconds[other] / seconds[name]:.2f}" for other in (RELEASE, YAKE))
        print_row([name, (len(texts) - _SAMPLE) / seconds[name], *ratios, sampling[name]])


if __name__ == "__main__":
    main()
