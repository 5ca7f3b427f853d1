"""The documents that a command was given."""

import sys
from collections.abc import Iterator
from pathlib import Path

from attentionrank.errors import InputError
from attentionrank.files.documents import BadRecord, Columns, Record, read_documents, read_piped
from attentionrank_worker.cli.output import complain


def given_records(paths: list[Path], columns: Columns) -> Iterator[Record | BadRecord]:
    """No path, or `-`, stands for standard input."""
    if not paths and sys.stdin.isatty():
        raise InputError("Give files or folders, or pipe a text in.")
    if missing := [path for path in paths if str(path) != "-" and not path.exists()]:
        raise InputError(f"There is no file or folder {missing[0]}. Check the path.")
    found = False
    for path in paths or [Path("-")]:
        piped = str(path) == "-"
        for record in (
            read_piped(sys.stdin.buffer.read(), columns)
            if piped
            else read_documents([path], columns)
        ):
            found = True
            yield record
    if not found:
        raise InputError(
            f"No documents were found in {', '.join(map(str, paths))}. Check the path."
        )


def readable_records(paths: list[Path], columns: Columns) -> list[Record]:
    """Those that cannot be read are reported."""
    records = list(given_records(paths, columns))
    problems = [
        f"{record.id}: {record.reason}" for record in records if isinstance(record, BadRecord)
    ]
    if len(problems) == len(records):
        raise InputError(problems[0])
    for problem in problems:
        complain(problem)
    return [record for record in records if isinstance(record, Record)]
