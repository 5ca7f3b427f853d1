"""The top facets of a collection before and after one review, accepted unedited.

python -m benchmarks.review DATA/opensearch-docs.jsonl.gz
"""

from pathlib import Path

from benchmarks.common import local_stack, parser
from harness.commands import Commands
from harness.owner import Owner

TOP = 50


def compare(cli: Commands, owner: Owner, folder: Path, index: str, file: Path) -> None:
    def top_facets() -> dict[str, list[str]]:
        return {f: list(owner.facets(index, TOP, f)) for f in ("keyphrases_topics", "keyphrases")}

    cli("load", index, file)
    cli("backfill", index, "--fields", "title,text", "--wait")
    before = top_facets()
    for finding in cli("review", index, "--output", folder, "--json").lines:
        print(
            f"{finding['action']} {finding['phrase']}: {finding['into'] or finding['reason']} ({finding['count']})"
        )
    lists = ["--block", folder / "block.txt", "--synonyms", folder / "synonyms.txt"]
    cli("backfill", index, *lists, "--wait")
    for field, after in top_facets().items():
        print(f"\n{field} before: {', '.join(before[field])}")
        print(f"\n{field} after: {', '.join(after)}")
        print(f"\nGone: {', '.join(facet for facet in before[field] if facet not in after)}")


def main() -> None:
    arguments = parser(__doc__, data=False)
    arguments.add_argument("file", type=Path, help="records with title and text")
    file = arguments.parse_args().file
    with local_stack() as stack, stack.cli.worker(stack.folder):
        compare(stack.cli, stack.owner, stack.folder, "review", file)


if __name__ == "__main__":
    main()
