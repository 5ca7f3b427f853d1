from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from attentionrank.errors import InputError
from attentionrank_worker.cli.flags.common import FileFields, Machine
from attentionrank_worker.cli.flags.tags import FileTagFlags
from attentionrank_worker.cli.output import say

_OUTPUT = Path("explanation.html")


def explain(
    path: Annotated[Path, Argument(help="A file or folder, or - for standard input.")],
    tags: FileTagFlags,
    files: FileFields,
    machine: Machine,
    output: Annotated[Path, Option("--output", "-o", help="The HTML file to write.")] = _OUTPUT,
    id_: Annotated[
        str | None, Option("--id", help="The id of the document to explain; by default the first.")
    ] = None,
) -> None:
    """Write an HTML heat map of a document, with each phrase's score in parts.

    Example: attentionrank explain report.md -o why.html
    """
    from attentionrank_worker.cli.file_corpus import is_a_corpus, read_corpus
    from attentionrank_worker.cli.inputs import spooled_records

    if output.resolve() == path.resolve():
        raise InputError(f"That would overwrite {path}. Give another --output.")
    settings = tags.settings()
    with spooled_records([path], files.columns(), settings.topics_from) as records:
        records.report_bad()
        chosen = next((record for record in records.readable() if id_ in (None, record.id)), None)
        if chosen is None:
            raise InputError(f"No document in {path} has the id {id_}. Check it.")
        extractor = settings.extractor(**asdict(machine))
        stats = None
        if is_a_corpus(records, settings):
            with read_corpus(extractor, records, settings) as corpus:
                stats = corpus.stats
        try:
            output.write_text(
                extractor.explain(chosen.document, settings.top, stats).html(), "utf-8"
            )
        except OSError as error:
            message = f"Cannot write {output} ({error.strerror}). Give another --output."
            raise InputError(message) from error
        say(f"Wrote {output}, which explains {chosen.id}.")
