"""This tree's speed beside a release's, in CPU time on one thread. They take turns."""

import json
import os
import resource
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.common import abstracts, parser, print_header, print_row

HERE = Path(__file__).parent.parent
_ONE_AT_A_TIME = """
import json, sys, time
from attentionrank import Extractor
extractor = Extractor()
extractor.extract("Die Wärmepumpe heizt das Haus.")
for line in sys.stdin:
    texts, started = json.loads(line), time.process_time()
    for text in texts:
        extractor.extract(text)
    print(time.process_time() - started, flush=True)
"""
_TURN = 20


def release_environment(checkout: Path) -> dict[str, str]:
    folders = os.pathsep.join(str(checkout.resolve() / name) for name in (".", "indexer", "worker"))
    return os.environ | {"PYTHONPATH": folders, "OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}


def extract_seconds(checkout: Path, records: Path, *flags: str) -> float:
    """The whole command, with its start."""
    command = [
        sys.executable,
        "-m",
        "attentionrank_worker",
        "extract",
        str(records),
        "--json",
        "--threads",
        "1",
        *flags,
    ]
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run(
        command,
        cwd=checkout,
        env=release_environment(checkout),
        stdout=subprocess.DEVNULL,
        check=True,
    )
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def library_seconds(checkouts: list[Path], texts: list[str]) -> list[float]:
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True, "bufsize": 1}
    runs = [
        subprocess.Popen(
            [sys.executable, "-c", _ONE_AT_A_TIME],
            cwd=checkout,
            env=release_environment(checkout),
            **pipes,
        )
        for checkout in checkouts
    ]
    seconds = [0.0] * len(runs)
    for start in range(0, len(texts), _TURN):
        for number, run in enumerate(runs):
            print(json.dumps(texts[start : start + _TURN]), file=run.stdin)
            seconds[number] += float(run.stdout.readline())
    for run in runs:
        run.communicate()
    return seconds


def main() -> None:
    options = parser(__doc__)
    options.add_argument("release", type=Path, help="a checkout of the release")
    options.add_argument("--abstracts", type=int, default=1000)
    arguments = options.parse_args()
    sources, release = (
        list(abstracts(arguments.data, arguments.abstracts).values()),
        arguments.release,
    )
    with tempfile.TemporaryDirectory() as folder:
        one, records = Path(folder) / "one.jsonl", Path(folder) / "records.jsonl"
        one.write_text(json.dumps(sources[0]))
        records.write_text("".join(json.dumps(source) + "\n" for source in sources))
        runs = [(release,), (HERE,), (HERE, "--topics", "auto")]
        for checkout, *flags in runs:  # Exporting the models is not timed.
            extract_seconds(checkout, one, *flags)
        before, plain, with_topics = (
            extract_seconds(tree, records, *flags) for tree, *flags in runs
        )
    rows = {
        "`extract` over the corpus": (before, plain),
        "The same with `--topics auto`": (before, with_topics),
        "One text at a time": library_seconds(
            [release, HERE], [source["text"] for source in sources]
        ),
    }
    print_header(["Abstracts a CPU second", "The release", "Now", "Times the release"])
    for name, (old, new) in rows.items():
        print_row([name, len(sources) / old, len(sources) / new, f"{old / new:.2f}"])


if __name__ == "__main__":
    main()
