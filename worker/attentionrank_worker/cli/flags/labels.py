"""Labelled documents for `evaluate` and `tune`, from files or from an index."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from attentionrank_worker.cli.flags.common import FileFields, Servers, flag
from attentionrank_worker.cli.flags.watch import parse_fields
from attentionrank_worker.cli.output import complain

if TYPE_CHECKING:
    from attentionrank.evaluation.datasets import Dataset

_PANEL = "Labels"
_FROM_INDEX = 2000


@dataclass(frozen=True)
class Labels:
    keys_field: Annotated[
        str, flag(_PANEL, "The field with the right keyphrases; several with commas.")
    ] = "keyphrases"
    fields: Annotated[
        str | None, flag(_PANEL, "Read DATA as an index, whose text is in these fields.")
    ] = None
    limit: Annotated[
        int | None,
        flag(
            _PANEL,
            f"The most documents to use; by default all, or {_FROM_INDEX} of an index.",
            min=1,
        ),
    ] = None

    def load(self, data: str, files: FileFields, servers: Servers) -> "Dataset":
        from attentionrank.evaluation.datasets import load_dataset

        key_fields = [name.strip() for name in self.keys_field.split(",")]
        if self.fields:
            from attentionrank_worker.operations.labelled import labelled_documents

            fields, size = parse_fields(self.fields), self.limit or _FROM_INDEX
            return labelled_documents(servers.state().engine, data, fields, key_fields, size)
        dataset = load_dataset(Path(data), key_fields, files.columns())
        for problem in dataset.problems:
            complain(problem)
        dataset.examples = dataset.examples[: self.limit]
        return dataset
