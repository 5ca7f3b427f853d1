"""Labelled documents: JSON Lines, CSV, or a folder of docsutf8/*.txt with keys/*.key."""

import json
import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from attentionrank.errors import InputError
from attentionrank.files.documents import read_documents
from attentionrank.files.fields import lookup
from attentionrank.files.records import BadRecord, Columns, Record
from attentionrank.text.document import Document


@dataclass(frozen=True)
class Labelled:
    document: Document
    keys: list[str]


@dataclass
class Dataset:
    examples: list[Labelled] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    """What was left out, and why."""
    has_bad_records: bool = False

    @property
    def documents(self) -> list[Document]:
        return [example.document for example in self.examples]

    @property
    def gold(self) -> list[list[str]]:
        return [example.keys for example in self.examples]


def load_dataset(
    path: Path, key_fields: Iterable[str] = ("keyphrases",), columns: Columns | None = None
) -> Dataset:
    if not path.exists():
        raise InputError(f"There is no file or folder {path}. Check the path.")
    has_layout, fields = (path / "docsutf8").is_dir(), list(key_fields)
    dataset, unlabelled, columns = Dataset(), [], columns or Columns()
    for record in read_documents([path / "docsutf8" if has_layout else path], columns):
        if isinstance(record, BadRecord):
            dataset.problems.append(str(record))
            dataset.has_bad_records = True
            continue
        if has_layout:
            keys = _keys_in_file(path / "keys" / f"{Path(record.id).stem}.key", columns)
        else:
            keys = [key for name in fields for key in split_keys(lookup(record.fields, name))]
        if keys:
            dataset.examples.append(Labelled(record.document, keys))
        else:
            unlabelled.append(record.id)
    where = "keys/*.key" if has_layout else f"the field {' or '.join(fields)}"
    if not dataset.examples:
        cause = dataset.problems[0] if dataset.problems else "It holds no documents."
        if unlabelled:
            cause = f"No document has gold keys in {where}. Name yours with --keys-field."
        raise InputError(f"Nothing to score in {path}. {cause}")
    if unlabelled:
        dataset.problems.append(
            f"Left out {len(unlabelled)} documents without gold keys in {where}, such as {unlabelled[0]}."
        )
    return dataset


def split_keys(value: object) -> list[str]:
    """Split a list, or a text at lines, semicolons, bars or, failing those, commas, into keys."""
    if isinstance(value, str) and value.lstrip().startswith("["):
        with suppress(ValueError):
            value = json.loads(value)
    if isinstance(value, str):
        parts = re.split(r"[\n;|]" if re.search(r"[\n;|]", value) else ",", value)
        value = [part.strip("[]'\" ") for part in parts]
    keys = value if isinstance(value, list) else []
    return [key.strip() for key in keys if isinstance(key, str) and key.strip()]


def _keys_in_file(path: Path, columns: Columns) -> list[str]:
    records = (found for found in read_documents([path], columns) if isinstance(found, Record))
    return [key for record in records for key in split_keys(record.text.splitlines())]
