"""The `attentionrank` command. Commands import what they need when they run, so that help is quick."""

import logging
import os
import sys
from collections.abc import Callable

import typer

from attentionrank.errors import AttentionRankError
from attentionrank_indexer.errors import IndexerError
from attentionrank_worker.cli.commands import (
    backfill,
    demo,
    evaluate,
    explain,
    extract,
    load,
    pause,
    phrases,
    pipeline,
    preview,
    privileges,
    review,
    search,
    serve,
    status,
    teach,
    topics,
    unwatch,
    watch,
    worker,
)
from attentionrank_worker.cli.flags.expansion import expand_flags
from attentionrank_worker.cli.output import complain
from attentionrank_worker.errors import WorkerError

_COMMANDS: dict[str, list[Callable[..., None]]] = {
    "Try it": [demo.demo, extract.extract, explain.explain],
    "Tag an index": [
        load.load,
        preview.preview,
        watch.watch,
        worker.worker,
        backfill.backfill,
        pipeline.pipeline,
    ],
    "Use the tags": [search.search, serve.serve],
    "Shape the tags": [
        topics.topics,
        teach.teach,
        review.review,
        phrases.phrases,
        evaluate.evaluate,
        evaluate.tune,
        backfill.retag,
    ],
    "Operate": [
        status.status,
        status.failures,
        pause.pause,
        pause.resume,
        unwatch.unwatch,
        worker.health,
        privileges.privileges,
    ],
}

app = typer.Typer(
    help="Automatic keyphrase tags for OpenSearch and Elasticsearch.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
for _panel, _commands in _COMMANDS.items():
    for _command in _commands:
        app.command(rich_help_panel=_panel)(expand_flags(_command))


def main() -> None:
    logging.basicConfig(format="%(message)s")
    logging.getLogger("attentionrank").setLevel(
        logging.INFO if sys.stderr.isatty() else logging.WARNING
    )
    os.environ.setdefault("HF_HUB_VERBOSITY", "error")
    try:
        app(prog_name="attentionrank")
    except (AttentionRankError, IndexerError, WorkerError) as error:
        complain(f"Error: {error}")
        sys.exit(1)
