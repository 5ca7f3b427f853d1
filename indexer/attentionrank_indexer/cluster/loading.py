"""Put new documents into an index."""

from collections.abc import Iterable, Iterator

from attentionrank_indexer.cluster.client import Engine, Json, judge
from attentionrank_indexer.errors import IndexerError

_BULK_DOCUMENTS = 500
_BULK_CHARACTERS = 5_000_000


def load(
    engine: Engine, index: str, documents: Iterable[tuple[str, Json]], replace: bool
) -> Iterator[tuple[str, IndexerError | None]]:
    """Yields each id with what went wrong: a `Conflict` where it exists and is not to be replaced."""
    action = "index" if replace else "create"
    for bulk in _bulks(documents):
        lines = (
            line
            for id_, source in bulk
            for line in ({action: {"_index": index, "_id": id_}}, source)
        )
        for (id_, _), item in zip(bulk, engine.bulk(lines), strict=True):
            yield (
                id_,
                judge(item["status"], item["error"], "the document") if "error" in item else None,
            )


def _bulks(documents: Iterable[tuple[str, Json]]) -> Iterator[list[tuple[str, Json]]]:
    bulk: list[tuple[str, Json]] = []
    characters = 0
    for document in documents:
        bulk.append(document)
        characters += sum(len(str(value)) for value in document[1].values())
        if len(bulk) >= _BULK_DOCUMENTS or characters >= _BULK_CHARACTERS:
            yield bulk
            bulk, characters = [], 0
    if bulk:
        yield bulk
