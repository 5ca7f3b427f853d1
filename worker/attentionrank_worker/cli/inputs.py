"""The documents that a command was given."""

import math
import pickle
import sys
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import IO

from typer import Exit

from attentionrank.errors import InputError
from attentionrank.evaluation.datasets import split_keys
from attentionrank.files.documents import read_documents, read_piped
from attentionrank.files.fields import lookup
from attentionrank.files.records import BadRecord, Columns, Record
from attentionrank_worker.cli.output import complain


def given_records(paths: list[Path], columns: Columns) -> Iterator[Record | BadRecord]:
    """Read the records in these files and folders. No path, or `-`, stands for standard input."""
    if not paths and sys.stdin.isatty():
        raise InputError("Give files or folders, or pipe a text in.")
    if missing := [path for path in paths if str(path) != "-" and not path.exists()]:
        raise InputError(f"There is no file or folder {missing[0]}. Check the path.")
    paths, found = paths or [Path("-")], False
    for path in paths:
        piped = str(path) == "-"
        records = (
            read_piped(sys.stdin.buffer, columns) if piped else read_documents([path], columns)
        )
        for record in records:
            found = True
            yield record
    if not found:
        names = ", ".join(map(str, paths))
        raise InputError(f"No documents were found in {names}. Check that it is not empty.")


class SpooledRecords:
    """Records in a temporary file, to be gone through more than once without being in memory."""

    def __init__(
        self, records: Iterable[Record | BadRecord], file: IO[bytes], label_field: str | None
    ) -> None:
        """Write the records to the file. Of their fields, only the list of labels is kept."""
        self._file, kept = file, [label_field] if label_field else []
        self.readable_count = self.bad_count = 0
        for record in records:
            if isinstance(record, Record):
                self.readable_count += 1
                labels = {name: split_keys(lookup(record.fields, name)) for name in kept}
                record = replace(record, fields=labels)
            else:
                self.bad_count += 1
            pickle.dump(record, file)

    def __iter__(self) -> Iterator[Record | BadRecord]:
        position = 0  # Each reader keeps its own, so that several can take turns.
        for _ in range(self.readable_count + self.bad_count):
            self._file.seek(position)
            record = pickle.load(self._file)
            position = self._file.tell()
            yield record

    def readable(self) -> Iterator[Record]:
        return (record for record in self if isinstance(record, Record))

    def in_sample(self, size: int) -> Iterator[bool]:
        """Whether each readable record is in an evenly spread sample of at most `size`."""
        step = math.ceil(self.readable_count / size) or 1
        return (number % step == 0 for number in range(self.readable_count))

    def report_bad(self) -> None:
        """Print each bad record's error. If all are bad, raise the first instead."""
        for record in self if self.bad_count else ():
            if not self.readable_count:
                raise InputError(str(record))
            if isinstance(record, BadRecord):
                complain(str(record))


@contextmanager
def spooled_records(
    paths: list[Path], columns: Columns, label_field: str | None = None
) -> Iterator[SpooledRecords]:
    """Read the records. If any is bad, exit with the status 1 once the others are dealt with."""
    with tempfile.TemporaryFile() as file:
        try:
            records = SpooledRecords(given_records(paths, columns), file, label_field)
        except OSError as error:
            raise InputError(
                f"Cannot write a temporary file ({error.strerror}). Point TMPDIR to a folder with room."
            ) from error
        yield records
    if records.bad_count:
        raise Exit(1)
