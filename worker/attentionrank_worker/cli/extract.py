import csv
import sys
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Exit, Option

from attentionrank_worker.cli.flags import AsJson, FileFields, Machine
from attentionrank_worker.cli.output import complain, safe, say, say_json
from attentionrank_worker.cli.tag_flags import TagFlags
from attentionrank_worker.errors import WorkerError

if TYPE_CHECKING:
    from attentionrank import Extractor, Keyphrase
    from attentionrank.files.documents import BadRecord, Record

Line = dict[str, Any]
_DF_SAMPLE = 5000


def extract(
    tags: TagFlags,
    files: FileFields,
    machine: Machine,
    paths: Annotated[
        list[Path] | None,
        Argument(metavar="[PATH…]", help="Files or folders; else standard input."),
    ] = None,
    as_json: AsJson = False,
    as_csv: Annotated[bool, Option("--csv", help="Print CSV, a row a keyphrase.")] = False,
) -> None:
    """Tag files, folders or standard input. Several documents are their own corpus for df.

    Example: attentionrank extract report.md --top 5
    """
    from attentionrank_worker.cli.inputs import given_records

    if as_json and as_csv:
        raise WorkerError("Choose one of --json and --csv.")
    records, tagging = list(given_records(paths or [], files.columns())), tags.over()
    show = say_json if as_json else _show_csv if as_csv else _show_text
    if as_csv:
        say("id,status,reason,tag,text,score")
    failed = False
    for line in _lines(tagging.extractor(**asdict(machine)), records, tagging.top):
        failed |= line["status"] == "failed"
        if line["status"] == "failed":
            complain(f"{line['id']}: {line['reason']}")
        show(line)
    if failed:
        raise Exit(1)


def _lines(extractor: "Extractor", records: list["Record | BadRecord"], top: int) -> Iterator[Line]:
    from attentionrank.files.documents import Record

    documents = [record.document for record in records if isinstance(record, Record)]
    stats = None
    if len(documents) >= extractor.min_corpus:
        stats = extractor.corpus_stats(documents[:: -(-len(documents) // _DF_SAMPLE)])
    results = extractor.results(documents, top, stats)
    for record in records:
        if isinstance(record, Record):
            result = next(results)
            keyphrases = [_keyphrase(keyphrase, record) for keyphrase in result.keyphrases]
            yield {
                "id": record.id,
                "status": result.status,
                "reason": result.reason,
                "keyphrases": keyphrases,
            }
        else:
            yield {"id": record.id, "status": "failed", "reason": record.reason, "keyphrases": []}


def _keyphrase(keyphrase: "Keyphrase", record: "Record") -> Line:
    *_, offset = record.document.offsets()
    return {
        "text": keyphrase.text,
        "tag": keyphrase.tag,
        "score": round(keyphrase.score, 4),
        "spans": [
            (start - offset, end - offset) for start, end in keyphrase.spans if start >= offset
        ],
        "title_spans": [span for span in keyphrase.spans if span[0] < offset],
    }


def _show_text(line: Line) -> None:
    if line["status"] != "failed":
        say(line["id"] + (f" ({line['status']}: {line['reason']})" if line["reason"] else ""))
    for keyphrase in line["keyphrases"]:
        say(f"  {keyphrase['score']:.2f}  {keyphrase['tag']}")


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
    """A spreadsheet would run a cell that begins like a formula."""
    text = "" if cell is None else safe(cell)
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text
