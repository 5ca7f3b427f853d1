"""Look at the indices and shards of many names with a few shared requests."""

import time
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain

from attentionrank_indexer.cluster.client import Engine, Json, all_of
from attentionrank_indexer.cluster.indices import Index, Metadata, read_metadata, resolve
from attentionrank_indexer.cluster.shards import Shard, started_shards
from attentionrank_indexer.cluster.sizes import name_groups
from attentionrank_indexer.errors import Blocked, IndexerError, Missing, Refused, Unavailable

SHARD_DOWN = "A primary shard is not running. Check the cluster's health."
_LAYOUT_SECONDS = 2.0


@dataclass(frozen=True)
class Member:
    """One concrete index of a name, with its running shards."""

    index: Index
    shards: list[Shard]
    error: str | None = None
    """Why the cluster would not tell us of its shards."""

    @property
    def read_obstacle(self) -> str | None:
        """Why a search of the whole index would fail."""
        is_whole = len(self.shards) == len(self.index.terms)
        return self.index.read_obstacle or self.error or (None if is_whole else SHARD_DOWN)


def require_unbroken(before: Sequence[Member], now: Sequence[Member]) -> None:
    """Raise if an index was closed or replaced during a read: a search takes it for empty.

    An index that was closed and opened again has new primary terms.
    """
    readable = {m.index.uuid: m.index.terms for m in now if not m.read_obstacle}
    if any(readable.get(m.index.uuid) != m.index.terms for m in before if not m.read_obstacle):
        raise Unavailable("An index was closed or replaced while it was read. It is read again.")


class Survey:
    """The indices and shards of many names, as of the last poll.

    A fault of one name or one index affects only that one. Only an outage fails a whole poll.
    """

    def __init__(self, engine: Engine, left_out: str) -> None:
        """Make a survey that ignores `left_out`, the state index, which a pattern may match too."""
        self._engine, self._left_out = engine, left_out
        self._metadata: Metadata = {}
        self._indices: dict[str, list[Index]] = {}
        self._name_errors: dict[str, IndexerError] = {}
        self._shards: dict[str, list[Shard]] = {}
        self._index_errors: dict[str, IndexerError] = {}
        self._next_layout = 0.0

    def poll(self, names: Collection[str]) -> None:
        if time.monotonic() >= self._next_layout or not all(map(self.covers, names)):
            self._read_layout(names)
            self._next_layout = time.monotonic() + _LAYOUT_SECONDS
        self._read_shards()

    def covers(self, name: str) -> bool:
        return name in self._indices or name in self._name_errors

    def members(self, name: str) -> list[Member]:
        """The name's indices as of the last poll, closed ones included."""
        if name in self._name_errors:
            raise self._name_errors[name].with_traceback(None)
        return list(map(self._member, self._indices[name]))

    def _member(self, index: Index) -> Member:
        running, error = self._shards.get(index.name, []), self._index_errors.get(index.name)
        shards = [s for s in running if s.uuid == index.uuid and s.number in index.terms]
        return Member(index, shards, str(error) if error else None)

    def _read_layout(self, names: Collection[str]) -> None:
        metadata: Metadata = {}
        errors: dict[str, IndexerError] = {}
        _ask_together(list(names), partial(self._add_metadata, metadata), errors)
        known = self._indices if metadata == self._metadata else {}
        indices = {name: known[name] for name in names if name in known and name not in errors}
        for name in set(names) - indices.keys() - errors.keys():
            try:
                found = resolve(self._engine, name, metadata)
                indices[name] = [index for index in found if index.name != self._left_out]
            except (Refused, Blocked) as error:
                errors[name] = error
        self._metadata, self._indices, self._name_errors = metadata, indices, errors

    def _add_metadata(self, metadata: Metadata, names: list[str]) -> None:
        # One name's exclusion must not hide an index from another name.
        parts = (part for name in names for part in name.split(",") if not part.startswith("-"))
        metadata |= read_metadata(self._engine, parts)

    def _read_shards(self) -> None:
        shards: dict[str, list[Shard]] = {}
        errors: dict[str, IndexerError] = {}

        def add_shards(names: list[str]) -> None:
            for shard in started_shards(self._engine, names):
                shards.setdefault(shard.index, []).append(shard)

        indices = chain.from_iterable(self._indices.values())
        reachable = {i.name for i in indices if i.is_open and not i.block("metadata")}
        for group in name_groups(sorted(reachable)):
            _ask_together(group, add_shards, errors)
        if any(isinstance(error, Missing | Blocked) for error in errors.values()):
            self._next_layout = 0  # An index has just gone, or was closed or blocked.
        self._shards, self._index_errors = shards, errors


def _ask_together(
    names: list[str], ask: Callable[[list[str]], None], errors: dict[str, IndexerError]
) -> None:
    """Ask about all names at once. One refused name fails them all, so halve until it is alone."""
    try:
        ask(names)
    except (Refused, Blocked) as error:
        if len(names) == 1:
            errors[names[0]] = error
        else:
            middle = len(names) // 2
            _ask_together(names[:middle], ask, errors)
            _ask_together(names[middle:], ask, errors)


@dataclass(frozen=True)
class Searchable:
    """Indices that one search can cover, and the query that limits it."""

    indices: str
    query: Json


def searchable(name: str, query: Json | None, members: list[Member]) -> list[Searchable]:
    """The parts to search: the name, or else its readable members, as any other fails a search."""
    if not any(member.read_obstacle for member in members if member.index.is_open):
        return [Searchable(name, all_of(query))]
    readable = [member.index for member in members if not member.read_obstacle]
    unfiltered = name_groups(index.name for index in readable if not index.filter)
    parts = [Searchable(",".join(group), all_of(query)) for group in unfiltered]
    return parts + [Searchable(i.name, all_of(i.filter, query)) for i in readable if i.filter]


def population(engine: Engine, parts: list[Searchable]) -> list[int]:
    return [engine.count(part.indices, part.query) for part in parts]
