"""Values too large for one record of the state index, compressed and cut into pieces."""

import json
import zlib
from base64 import b64decode, b64encode
from math import ceil
from typing import Any
from uuid import uuid4

from attentionrank_indexer.cluster.sizes import REQUEST_BYTES
from attentionrank_indexer.errors import Renewed
from attentionrank_indexer.watches.store import State, StateRecord
from attentionrank_indexer.watches.watch import Watch


class Piece(StateRecord):
    """One piece of a blob. Its key is the blob's key, followed by the piece's number."""

    kind = "piece"
    packed: str
    pieces: int


def compress(value: object) -> str:
    return b64encode(zlib.compress(json.dumps(value).encode(), 1)).decode()


def decompress(packed: str) -> Any:
    return json.loads(zlib.decompress(b64decode(packed)))


def store_blob(state: State, watch: Watch, value: object) -> str:
    """Store a value, and return a new key for it, so a blob never changes and can be cached."""
    key, packed = f"{watch.watch_id}:{uuid4().hex[:12]}", compress(value)
    pieces = ceil(len(packed) / REQUEST_BYTES)
    for place in range(pieces):
        piece = packed[place * REQUEST_BYTES : (place + 1) * REQUEST_BYTES]
        state.put(Piece(key=f"{key}:{place}", watch_id=watch.watch_id, packed=piece, pieces=pieces))
    return key


def load_blob(state: State, key: str) -> Any:
    first = _piece(state, key, 0)
    others = (_piece(state, key, place).packed for place in range(1, first.pieces))
    return decompress("".join([first.packed, *others]))


def delete_blob(state: State, key: str) -> None:
    state.engine.refresh(state.index)  # Or a blob that was just stored would not be listed.
    state.delete(Piece, state.keys(Piece, prefix=f"{key}:"))


def blob_of(piece_key: str) -> str:
    return piece_key.rpartition(":")[0]


def _piece(state: State, key: str, place: int) -> Piece:
    piece = state.get(Piece, f"{key}:{place}")
    if piece is None:
        raise Renewed
    return piece
