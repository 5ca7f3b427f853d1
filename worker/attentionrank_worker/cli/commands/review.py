from dataclasses import replace
from pathlib import Path
from typing import Annotated

from typer import Option

from attentionrank_indexer.watches.watch import find_watch
from attentionrank_worker.cli.flags.common import AsJson, IndexName, Servers
from attentionrank_worker.cli.output import say, say_command, say_json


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
    from attentionrank_worker.cli.findings import finding_as_json, show_findings
    from attentionrank_worker.operations.review import review_watch
    from attentionrank_worker.operations.review_files import BLOCK_FILE, SYNONYMS_FILE, write_lists
    from attentionrank_worker.teaching.drafts import unrejected

    state = servers.state()
    watch = find_watch(state, index)
    result = review_watch(state, watch, size)
    result = replace(result, findings=unrejected(state, watch, result.findings))
    if output:
        write_lists(result, output)
    if as_json:
        for finding in result.findings:
            say_json(finding_as_json(finding))
        return
    show_findings(result.findings)
    say(
        f"Proposals: {len(result.findings) or 'none'}, from a sample of {result.sampled:,} documents."
    )
    if output:
        say("The files have the watch's present lists and the proposals. Edit them, and then run:")
        block, synonyms = output / BLOCK_FILE, output / SYNONYMS_FILE
        say_command("backfill", index, "--block", block, "--synonyms", synonyms)
