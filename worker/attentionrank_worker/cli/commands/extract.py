import csv
import sys
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from attentionrank import Document, Result
from attentionrank.files.records import Record
from attentionrank.files.spreadsheet_cells import guard
from attentionrank_worker.cli.flags.common import AsJson, FileFields, Machine
from attentionrank_worker.cli.flags.tags import FileTagFlags
from attentionrank_worker.cli.output import complain, safe, say, say_json
from attentionrank_worker.errors import WorkerError
from attentionrank_worker.presentation.reasons import cause, cause_and_cure
from attentionrank_worker.presentation.result_lines import result_line

Line = dict[str, Any]
_COLUMNS = ("id", "status", "reason", "tag", "text", "score")


def extract(
    tags: FileTagFlags,
    files: FileFields,
    machine: Machine,
    inputs: Annotated[
        list[Path] | None,
        Argument(metavar="[PATH…]", help="Files or folders; by default standard input."),
    ] = None,
    as_json: AsJson = False,
    as_csv: Annotated[bool, Option("--csv", help="Print CSV, a row for each keyphrase.")] = False,
) -> None:
    """Tag files, folders or standard input. Phrase counts and topics come from these texts.

    Example: attentionrank extract report.md --top 5
    """
    from attentionrank_worker.cli.file_corpus import outcomes
    from attentionrank_worker.cli.inputs import spooled_records

    if as_json and as_csv:
        raise WorkerError("Choose one of --json and --csv.")
    show = say_json if as_json else _show_csv if as_csv else _show_text
    settings, skipped = tags.settings(), set()
    with spooled_records(inputs or [], files.columns(), settings.topics_from) as records:
        if as_csv:
            say(",".join(_COLUMNS))
        # Where no record can be read, no model need be loaded to say so.
        extractor = settings.extractor(**asdict(machine)) if records.readable_count else None
        tagged = outcomes(extractor, records, settings) if extractor else iter(())
        for record in records:
            if isinstance(record, Record):
                result = next(tagged).result
                show(result_line(record.id, result, record.document, kinds=settings.names))
                if result.status == "skipped" and result.reason:
                    skipped.add(result.reason)
            else:
                complain(str(record))
                unread = result_line(record.id, Result("empty", [], record.reason), Document([""]))
                show(unread | {"status": "failed"})
        for reason in sorted(skipped):
            complain(f"Some texts were skipped. {cause_and_cure(reason)}")


def _show_text(line: Line) -> None:
    if line["status"] != "failed":
        say(line["id"] + (f": {cause(line['reason'])}" if line["reason"] else ""))
    for keyphrase in line["keyphrases"]:
        say(f"  {keyphrase['score']:.2f}  {keyphrase['tag']}")
    for name, topics in {"Topics": line["topics"], **line["facets"]}.items():
        if topics:
            say(f"  {name}: {', '.join(topic['label'] for topic in topics)}")


def _show_csv(line: Line) -> None:
    for keyphrase in line["keyphrases"] or [{}]:
        cells = [(line | keyphrase).get(column) for column in _COLUMNS]
        csv.writer(sys.stdout, lineterminator="\n").writerow(map(_inert, cells))


def _inert(cell: object) -> str:
    return "" if cell is None else guard(safe(cell))
