"""Time and peak memory on long and odd texts, each in a process of its own."""

import multiprocessing
import resource
import time

from attentionrank import Extractor
from benchmarks.common import parser, print_header, print_row
from harness.odd_texts import ODD_TEXTS

SIZES = (27_000, 270_000, 5_000_000)


def measure(name: str) -> list[object]:
    extractor, seconds = Extractor(), []
    for size in SIZES:
        text, started = ODD_TEXTS[name](size), time.process_time()
        extractor.extract(text)
        seconds.append(time.process_time() - started)
    return [
        name,
        *(f"{value:.2f}" for value in seconds),
        resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024,
    ]


def main() -> None:
    options = parser(__doc__, data=False)
    options.add_argument("names", nargs="*", default=list(ODD_TEXTS))
    names = options.parse_args().names
    print_header(["CPU seconds", *(f"{size:,} characters" for size in SIZES), "Peak MB"])
    with multiprocessing.get_context("spawn").Pool(1, maxtasksperchild=1) as pool:
        for row in pool.imap(measure, names):
            print_row(row)


if __name__ == "__main__":
    main()
