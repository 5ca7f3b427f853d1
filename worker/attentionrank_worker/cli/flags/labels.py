"""Labelled documents for `evaluate` and `tune`, from files or from an index."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from attentionrank_worker.cli.flags.common import FileFields, Servers, flag
from attentionrank_worker.cli.flags.watch import parse_fields
from attentionrank_worker.cli.output import complain, progress_bar

if TYPE_CHECKING:
    from attentionrank import Document
    from attentionrank.evaluation.datasets import Dataset
    from attentionrank.evaluation.report import Track

_PANEL = "Labels"
_FROM_INDEX = 2000


@dataclass(frozen=True)
class Labels:
    keys_field: Annotated[
        str, flag(_PANEL, "The field with the gold keys; several with commas.")
    ] = "keyphrases"
    fields: Annotated[
        str | None, flag(_PANEL, "DATA is an index, and these fields hold its text.")
    ] = None
    limit: Annotated[
        int | None, flag(_PANEL, "The most documents to use; 2000 from an index.", min=1)
    ] = None

    def load(self, data: str, files: FileFields, servers: Servers) -> "Dataset":
        from attentionrank.evaluation.datasets import load_dataset

        key_fields = [name.strip() for name in self.keys_field.split(",")]
        if self.fields:
            from attentionrank_worker.operations.labelled import labelled_documents

            size = self.limit or _FROM_INDEX
            return labelled_documents(
                servers.state().engine, data, parse_fields(self.fields), key_fields, size
            )
        dataset = load_dataset(Path(data), key_fields, files.columns())
        for problem in dataset.problems:
            complain(problem)
        dataset.examples = dataset.examples[: self.limit]
        return dataset


@contextmanager
def tracking() -> Iterator["Track[Document]"]:
    with progress_bar() as progress:

        def track(documents: Iterable["Document"], name: str) -> Iterable["Document"]:
            return progress.track(documents, description=name)

        yield track
