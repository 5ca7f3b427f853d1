"""Labelled documents for `evaluate` and `tune`, from files or from an index."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from attentionrank_worker.cli.flags import FileFields, Servers, flag
from attentionrank_worker.cli.output import complain, progress_bar
from attentionrank_worker.errors import WorkerError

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
            return self._from_index(data, self.fields, key_fields, servers)
        dataset = load_dataset(Path(data), key_fields, files.columns())
        for problem in dataset.problems:
            complain(problem)
        dataset.examples = dataset.examples[: self.limit]
        return dataset

    def _from_index(
        self, index: str, fields: str, key_fields: list[str], servers: Servers
    ) -> "Dataset":
        from attentionrank.evaluation.datasets import Dataset, Labelled, split_keys
        from attentionrank_indexer.engine import all_of, any_of, none_of
        from attentionrank_indexer.sample import draw, fetch
        from attentionrank_indexer.source import Content, strings_at
        from attentionrank_indexer.stamp import is_stamped
        from attentionrank_worker.cli.watch_flags import parse_fields
        from attentionrank_worker.taggers import as_document

        engine, weights = servers.state().engine, parse_fields(fields)
        # Our own tags are no labels.
        labelled = any_of(
            *(all_of({"exists": {"field": name}}, none_of(is_stamped(name))) for name in key_fields)
        )
        dataset = Dataset()
        for found in fetch(
            engine,
            draw(engine, index, labelled, self.limit or _FROM_INDEX, seed=0),
            [*weights, *key_fields],
        ):
            source = found.get("_source", {})
            values = [value for name in key_fields for value in strings_at(source, name)]
            keys, content = (
                split_keys(values[0] if len(values) == 1 else values),
                Content.of(source, weights),
            )
            if keys and content.texts:
                dataset.examples.append(Labelled(as_document(content), keys))
        if not dataset.examples:
            raise WorkerError(
                f"No document of {index} has text in {fields} and keys of your own in {self.keys_field}. "
                "Check the names."
            )
        return dataset


@contextmanager
def tracking() -> Iterator["Track[Document]"]:
    with progress_bar() as progress:

        def track(documents: Iterable["Document"], name: str) -> Iterable["Document"]:
            return progress.track(documents, description=name)

        yield track
