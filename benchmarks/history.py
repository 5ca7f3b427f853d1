"""What it costs to keep every document's topics those of a fresh copy, through real workers.

python -m benchmarks.history DATA/keyphrases

An empty index is watched and grows to all documents of one collection. Then it is taught.
"""

import json
import time

from benchmarks.common import Stack, dataset, local_stack, parser, print_header, print_row

INDEX = "history"
_EXAMPLES = 30


def grow(stack: Stack, texts: list[str], profile: str, steps: int) -> None:
    """Add the texts in even steps. Each waits for the workers, so that its renewal takes place."""
    stack.owner.create(INDEX)
    stack.cli("watch", INDEX, "--fields", "text", "--profile", profile)
    step = len(texts) // steps
    for start in range(0, len(texts), step):
        some = enumerate(texts[start : start + step], start)
        stack.owner.fill(INDEX, {str(number): {"text": text} for number, text in some})
        stack.cli("backfill", INDEX, "--wait")
    stamps = stack.owner.stamps(INDEX).values()
    models = {label for stamp in stamps for label in stamp["labels"] if "_fit_" in label}
    print(
        f"{len(texts):,} documents in {steps} steps, with the stamps of {len(models)} topic models."
    )
    print(f"Our writes a document: {stack.owner.writes(INDEX) / len(texts) - 1:.2f}")
    print(f"Bytes of a stamp: {sum(len(json.dumps(stamp)) for stamp in stamps) / len(stamps):.0f}")


def timed_retag(stack: Stack, name: str, documents: int, *flags: object) -> None:
    """From the command to the last write."""
    writes, started = stack.owner.writes(INDEX), time.monotonic()
    stack.cli(*flags, "--wait")
    seconds = time.monotonic() - started
    print_row([name, stack.owner.writes(INDEX) - writes, seconds, round(documents / seconds)])


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--documents", type=int, default=10_000)
    arguments.add_argument("--profile", default="fast")
    arguments.add_argument("--steps", type=int, default=40)
    given = arguments.parse_args()
    posts = 2 * list(dataset(given.data, "se-cooking").documents)
    # The set has 5,000 posts, so the second half are the same posts without their title.
    texts = [
        post.text if 2 * number < len(posts) else post.text.partition("\n")[2].strip() or post.text
        for number, post in enumerate(posts)
    ][: given.documents]
    with local_stack() as stack, stack.cli.worker(stack.folder):
        grow(stack, texts, given.profile, given.steps)
        file = stack.folder / "examples.csv"
        stack.cli("teach", INDEX, "--output", file, "--size", _EXAMPLES)
        print_header(["Change", "Writes", "Seconds", "Documents a second"])
        timed_retag(
            stack,
            f"{_EXAMPLES} examples, with the fit",
            len(texts),
            "teach",
            INDEX,
            "--examples",
            file,
        )
        timed_retag(stack, "Scoring alone", len(texts), "backfill", INDEX, "--max-topics", 4)
        timed_retag(stack, "A full retag", len(texts), "backfill", INDEX, "--max-df", 0.400001)


if __name__ == "__main__":
    main()
