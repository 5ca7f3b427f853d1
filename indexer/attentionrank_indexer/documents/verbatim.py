"""Read and write a document's whole `_source` with each number spelled as its owner wrote it.

A number that an update could spell otherwise is kept as `bytes`, which no other JSON value is.
"""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from attentionrank_indexer.cluster.client import Engine, Json, Undecodable, judge
from attentionrank_indexer.cluster.shards import Shard
from attentionrank_indexer.cluster.sizes import read_in_pages
from attentionrank_indexer.documents.reads import address


@dataclass(frozen=True)
class WholeDocument:
    source: Json | None
    """The source, or None if not plain JSON: engines also store comments and some bad UTF-8."""
    size: int = 0
    """The size in bytes, taken as the average of the documents that were read with this one."""


def loads(text: str) -> Json:
    return dict(json.loads(text, parse_float=str.encode, parse_int=_integer))


def _integer(spelling: str) -> int | bytes:
    return b"-0" if spelling == "-0" else int(spelling)


def dumps(value: object) -> bytes:
    if isinstance(value, bytes):
        return value
    if isinstance(value, dict):
        return b"{%s}" % b",".join([dumps(key) + b":" + dumps(v) for key, v in value.items()])
    if isinstance(value, list | tuple):
        return b"[%s]" % b",".join(map(dumps, value))
    # Half of a surrogate pair has no UTF-8, and becomes its JSON escape again.
    return json.dumps(value, ensure_ascii=False).encode(errors="backslashreplace")


def read_documents(
    engine: Engine, shard: Shard, hits: list[Json]
) -> Iterator[WholeDocument | None]:
    """The document of each hit, in order. None for one that has changed or gone since.

    The engine spells numbers anew if it filters a source, and a search pipeline may change
    one. So these are read whole, and by id.
    """

    def read(wanted: Sequence[Json]) -> list[WholeDocument | None]:
        try:
            text = engine.mget_text(shard.index, list(map(address, wanted)))
            replies = loads(text)["docs"]
        except (Undecodable, ValueError):
            if len(wanted) == 1:
                return [WholeDocument(None)]
            return [document for hit in wanted for document in read([hit])]
        size = len(text) // len(wanted)
        return [_document(hit, reply, size) for hit, reply in zip(wanted, replies, strict=True)]

    for page in read_in_pages(hits, read, shard.document_bytes, lambda d: d.size if d else 0):
        yield from page


def _document(hit: Json, reply: Json, size: int) -> WholeDocument | None:
    if "error" in reply and reply["error"].get("type") != "index_not_found_exception":
        raise judge(503, reply["error"], "reading a document before its tag write")
    is_same = all(reply.get(key) == hit[key] for key in ("_seq_no", "_primary_term"))
    return WholeDocument(reply.get("_source", {}), size) if is_same else None
