import csv
import sys
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Exit, Option

from attentionrank_worker.cli.flags.common import AsJson, FileFields, Machine
from attentionrank_worker.cli.flags.tags import TagFlags
from attentionrank_worker.cli.output import complain, safe, say, say_json
from attentionrank_worker.errors import WorkerError

if TYPE_CHECKING:
    from attentionrank import CorpusStats, Document, Extractor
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
    from attentionrank.text.languages.enabled import how_to_cover
    from attentionrank_worker.cli.inputs import given_records

    if as_json and as_csv:
        raise WorkerError("Choose one of --json and --csv.")
    records, settings = list(given_records(paths or [], files.columns())), tags.over()
    show = say_json if as_json else _show_csv if as_csv else _show_text
    if as_csv:
        say("id,status,reason,tag,text,score")
    failed, uncovered = False, set()
    for line in _lines(settings.extractor(**asdict(machine)), records, settings.top):
        failed |= line["status"] == "failed"
        if line["status"] == "failed":
            complain(f"{line['id']}: {line['reason']}")
        elif line["status"] == "skipped" and line["language"]:
            uncovered.add(line["language"])
        show(line)
    for code in sorted(uncovered):
        complain(f"Skipped texts: {how_to_cover(code)}.")
    if failed:
        raise Exit(1)


def _lines(extractor: "Extractor", records: list["Record | BadRecord"], top: int) -> Iterator[Line]:
    from attentionrank.files.documents import Record
    from attentionrank_worker.result_lines import result_line

    documents = [record.document for record in records if isinstance(record, Record)]
    results = extractor.results(documents, top, own_corpus(extractor, documents))
    for record in records:
        if isinstance(record, Record):
            yield result_line(record.id, next(results), record.document)
        else:
            yield {
                "id": record.id,
                "status": "failed",
                "reason": record.reason,
                "language": None,
                "keyphrases": [],
            }


def own_corpus(extractor: "Extractor", documents: list["Document"]) -> "CorpusStats | None":
    from attentionrank.corpus_stats import MIN_DOCUMENTS

    if len(documents) < MIN_DOCUMENTS:
        return None
    return extractor.corpus_stats(documents[:: -(-len(documents) // _DF_SAMPLE)])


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
