import csv
import sys
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Exit, Option

from attentionrank.files.spreadsheet_cells import guard
from attentionrank_worker.cli.flags.common import AsJson, FileFields, Machine
from attentionrank_worker.cli.flags.tags import TagFlags
from attentionrank_worker.cli.output import complain, safe, say, say_json
from attentionrank_worker.errors import WorkerError
from attentionrank_worker.presentation.reasons import cause, cause_and_cure
from attentionrank_worker.tagging.tag_settings import TagSettings

if TYPE_CHECKING:
    from attentionrank import Extractor
    from attentionrank_worker.cli.inputs import SpooledRecords

Line = dict[str, Any]


def extract(
    tags: TagFlags,
    files: FileFields,
    machine: Machine,
    inputs: Annotated[
        list[Path] | None,
        Argument(metavar="[PATH…]", help="Files or folders; else standard input."),
    ] = None,
    as_json: AsJson = False,
    as_csv: Annotated[bool, Option("--csv", help="Print CSV, a row a keyphrase.")] = False,
) -> None:
    """Tag files, folders or standard input. Several documents are their own corpus for df.

    Example: attentionrank extract report.md --top 5
    """
    from attentionrank_worker.cli.inputs import spooled_records

    if as_json and as_csv:
        raise WorkerError("Choose one of --json and --csv.")
    show = say_json if as_json else _show_csv if as_csv else _show_text
    settings, skipped = tags.for_files(), set()
    with spooled_records(inputs or [], files.columns(), settings.topics_from) as records:
        if as_csv:
            say("id,status,reason,tag,text,score")
        # Where no record can be read, no model need be loaded to say so.
        extractor = settings.extractor(**asdict(machine)) if records.readable_count else None
        for line in _lines(extractor, records, settings):
            if line["status"] == "failed":
                complain(f"{line['id']}: {line['reason']}")
            elif line["status"] == "skipped":
                skipped.add(line["reason"])
            show(line)
    for reason in sorted(skipped):
        complain(f"Some texts were skipped. {cause_and_cure(reason)}")
    if records.bad_count:
        raise Exit(1)


def _lines(
    extractor: "Extractor | None", records: "SpooledRecords", settings: TagSettings
) -> Iterator[Line]:
    from attentionrank.files.records import Record
    from attentionrank_worker.cli.file_corpus import outcomes
    from attentionrank_worker.presentation.result_lines import result_line

    tagged = outcomes(extractor, records, settings) if extractor else iter(())
    for record in records:
        if isinstance(record, Record):
            result = next(tagged).result
            yield result_line(record.id, result, record.document, kinds=settings.names)
        else:
            yield {
                "id": record.id,
                "status": "failed",
                "reason": record.reason,
                "language": None,
                "keyphrases": [],
                "topics": [],
                "names": [],
                "facets": {},
            }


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
        cells = [
            line["id"],
            line["status"],
            line["reason"],
            *map(keyphrase.get, ("tag", "text", "score")),
        ]
        csv.writer(sys.stdout, lineterminator="\n").writerow(map(_inert, cells))


def _inert(cell: object) -> str:
    return "" if cell is None else guard(safe(cell))
