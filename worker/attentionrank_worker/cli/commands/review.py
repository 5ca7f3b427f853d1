import shlex
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from typer import Option

from attentionrank_worker.cli.flags.common import AsJson, IndexName, Servers
from attentionrank_worker.cli.output import say, say_json, show_table


def review(
    index: IndexName,
    servers: Servers,
    output: Annotated[
        Path | None,
        Option(help="A folder for block.txt and synonyms.txt, to edit and give to `watch`."),
    ] = None,
    size: Annotated[int, Option(min=1, help="Random documents to read.")] = 1500,
    as_json: AsJson = False,
) -> None:
    """Propose tags and topics to merge or to block. Changes nothing in the cluster.

    Example: attentionrank review articles --output lists
    """
    from attentionrank_indexer.watches.watch import find_watch
    from attentionrank_worker.operations.review import review_watch
    from attentionrank_worker.operations.review_files import BLOCK_FILE, SYNONYMS_FILE, write_lists

    state = servers.state()
    result = review_watch(state, find_watch(state, index), size)
    if output:
        write_lists(result, output)
    if as_json:
        for finding in result.findings:
            say_json(asdict(finding))
        return
    rows = [
        (
            f"{finding.phrase} => {finding.into}" if finding.into else f"block {finding.phrase}",
            finding.count,
            finding.why,
            finding.example,
        )
        for finding in result.findings
    ]
    if rows:
        show_table(["Proposal", "Documents", "Reason", "Example"], rows)
    say(f"Proposals: {len(rows) or 'none'}, from a sample of {result.sampled:,} documents.")
    if output:
        lists = ["--block", str(output / BLOCK_FILE), "--synonyms", str(output / SYNONYMS_FILE)]
        say("The files have the watch's present lists and the proposals. Edit them, and then run:")
        say(f"  {shlex.join(['attentionrank', 'backfill', index, *lists])}")
