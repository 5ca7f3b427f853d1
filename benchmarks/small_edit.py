"""What blocking one phrase costs, and whether it ends with the tags of a full retag.

python -m benchmarks.small_edit DATA/keyphrases
"""

import time
from pathlib import Path

from benchmarks.common import dataset, local_stack, parser, print_header, print_row
from harness.commands import Commands
from harness.owner import Owner

SHARE = 0.02
FIELDS = ("keyphrases", "keyphrases_topics", "keyphrases_names")


def measure(cli: Commands, owner: Owner, folder: Path, index: str, texts: list[str]) -> None:
    """A worker with the rig `trace` must be running in `folder`."""

    def values() -> dict[str, list[object]]:
        return {
            id_: [source[name] for name in FIELDS] for id_, source in owner.sources(index).items()
        }

    def model_runs() -> int:
        return len((folder / "model-runs").read_text().splitlines())

    def timed(name: str, *flags: object) -> None:
        runs, writes, started = model_runs(), owner.writes(index), time.monotonic()
        cli("backfill", index, *flags, "--wait")
        seconds, runs = time.monotonic() - started, model_runs() - runs
        print_row([name, runs, f"{runs / len(texts):.1%}", owner.writes(index) - writes, seconds])

    owner.fill(index, {str(n): {"text": text} for n, text in enumerate(texts)})
    cli("backfill", index, "--fields", "text", "--wait")
    phrases = cli("phrases", index, "--min-words", 2, "--limit", 500, "--json").lines
    chosen = min(phrases, key=lambda row: abs(row["share"] - SHARE))
    (folder / "block.txt").write_text(chosen["phrase"])
    print(f"Of {len(texts):,} documents, {chosen['share']:.1%} hold “{chosen['phrase']}”.")
    print_header(["Change", "Model runs", "Share", "Writes", "Seconds"])
    timed("Block the phrase", "--block", folder / "block.txt")
    cheap = values()
    timed("A full retag", "--max-df", 0.400001)  # No small edit, though it changes no tag.
    differing = sum(tags != cheap[id_] for id_, tags in values().items())
    print(f"\nDocuments whose tags differ from the full retag's: {differing}")


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--documents", type=int, default=5000)
    given = arguments.parse_args()
    texts = [
        document.text for document in dataset(given.data, "se-cooking").documents[: given.documents]
    ]
    with local_stack() as stack, stack.cli.worker(stack.folder, rigs="trace"):
        measure(stack.cli, stack.owner, stack.folder, "small-edit", texts)


if __name__ == "__main__":
    main()
