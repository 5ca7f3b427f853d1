"""Put new documents into an index."""

from collections.abc import Iterable, Iterator

from attentionrank_indexer.cluster.client import Engine, Json, judge
from attentionrank_indexer.cluster.sizes import REQUEST_BYTES, in_groups, json_bytes
from attentionrank_indexer.errors import IndexerError

_BULK_DOCUMENTS = 500


def load(
    engine: Engine, index: str, documents: Iterable[tuple[str, Json]], replace: bool
) -> Iterator[tuple[str, IndexerError | None]]:
    """Yields each id with what went wrong: a `Conflict` where it exists and is not to be replaced."""
    action = "index" if replace else "create"
    for bulk in in_groups(documents, _share_of_bulk):
        lines = (line for id_, source in bulk for line in ({action: {"_id": id_}}, source))
        for (id_, _), item in zip(bulk, engine.bulk(index, lines), strict=True):
            yield (
                id_,
                judge(item["status"], item["error"], "the document") if "error" in item else None,
            )


def _share_of_bulk(document: tuple[str, Json]) -> int:
    return max(json_bytes(document), REQUEST_BYTES // _BULK_DOCUMENTS)
