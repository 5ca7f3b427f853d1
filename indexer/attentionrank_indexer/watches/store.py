"""The state index: small versioned records, changed by compare-and-set."""

import random
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import chain
from typing import ClassVar, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError

from attentionrank_indexer.cluster.client import Engine, Json, all_of, path, raise_if_forbidden
from attentionrank_indexer.cluster.sizes import in_groups
from attentionrank_indexer.cluster.survey import Member, Survey
from attentionrank_indexer.errors import Conflict, Forbidden, Refused, Unavailable
from attentionrank_indexer.migrations import FORMAT, migrated
from attentionrank_indexer.watches.state_index import is_usable, make_usable

DEFAULT_STATE_INDEX = "attentionrank-state"
_TRIES = 40
_PAGE = 500
_READ_AT_ONCE = 200
_UNREADABLE = "The state index cannot be read now. Check the cluster's health."


class StateRecord(BaseModel):
    model_config = ConfigDict(validate_by_name=True, serialize_by_alias=True)

    kind: ClassVar[str]
    key: str
    watch_id: str


R = TypeVar("R", bound=StateRecord)


class State:
    def __init__(self, engine: Engine, index: str = DEFAULT_STATE_INDEX) -> None:
        self.engine, self.index = engine, index

    def ensure(self) -> None:
        make_usable(self.engine, self.index)

    def exists(self) -> bool:
        """Whether the state index exists. Raises `Refused` for one that is not mapped as ours."""
        return is_usable(self.engine, self.index)

    def survey(self, *names: str) -> Survey:
        """A survey of the owner's indices, already polled for any names that are given."""
        survey = Survey(self.engine, left_out=self.index)
        survey.poll(names)
        return survey

    def members(self, name: str) -> list[Member]:
        return self.survey(name).members(name)

    def get(self, model: type[R], key: str) -> R | None:
        return self.get_many(model, [key]).get(key)

    def get_many(
        self,
        model: type[R],
        keys: Sequence[str],
        on_error: Callable[[str, Exception], None] | None = None,
    ) -> dict[str, R]:
        """Read records by key. With `on_error`, any that does not open is reported and left out."""
        records = {}
        for found in self._fetch(model, keys):
            key = found["_id"].removeprefix(f"{model.kind}:")
            try:
                records[key] = _parse(model, found["_source"])
            except Refused as error:
                if on_error is None:
                    raise
                on_error(key, error)
        return records

    def get_all(self, model: type[R], watch_id: str | None = None, prefix: str = "") -> list[R]:
        return list(self.get_many(model, self.keys(model, watch_id, prefix)).values())

    def keys(self, model: type[R], watch_id: str | None = None, prefix: str = "") -> list[str]:
        hits = self._hits(prefix, kind=model.kind, watch_id=watch_id)
        return [hit["_source"]["key"] for hit in hits]

    def create(self, record: StateRecord) -> bool:
        """Store a new record, which can be listed at once. Returns False if it exists."""
        self._require_index()
        try:
            self._write(record, op_type="create", refresh="true")
        except Conflict:
            return False
        return True

    def put(self, record: StateRecord) -> None:
        self._require_index()
        self._write(record)

    def put_many(self, records: Sequence[StateRecord]) -> None:
        """Store the records, so that they can be listed at once."""
        if records:
            self._require_index()
        for group in in_groups(records, lambda record: len(record.model_dump_json())):
            actions = [({"index": {"_id": f"{r.kind}:{r.key}"}}, _as_source(r)) for r in group]
            self._bulk(list(chain.from_iterable(actions)), "writing to")

    def _require_index(self) -> None:
        """Raise if the state index is gone: a write would remake it with the wrong mapping."""
        if not self.exists():
            raise Unavailable(f"The state index {self.index} was deleted. Watch the index again.")

    def update(self, model: type[R], key: str, change: Callable[[R], object]) -> R | None:
        """Change a record in place, again if another writer came first. None if it is gone."""
        for attempt in range(_TRIES):
            found = next(self._fetch(model, [key]), None)
            if found is None:
                return None
            record, before = _parse(model, found["_source"]), _parse(model, found["_source"])
            change(record)
            guard = {"if_seq_no": found["_seq_no"], "if_primary_term": found["_primary_term"]}
            with suppress(Conflict):
                if record != before:
                    self._write(record, **guard)
                return record
            time.sleep(random.uniform(0, 0.005 * (attempt + 1)))
        raise Unavailable(
            "Too many workers write to one record of the state index. This will pass."
        )

    def delete(self, model: type[StateRecord], keys: Sequence[str]) -> None:
        self._delete([f"{model.kind}:{key}" for key in keys])

    def delete_all(self, watch_id: str, but: tuple[str, ...] = ()) -> None:
        """Delete a watch's records, except those whose `kind:key` begins with one of `but`."""
        self.engine.refresh(self.index)
        ids = [hit["_id"] for hit in self._hits(watch_id=watch_id)]
        self._delete([id_ for id_ in ids if not id_.startswith(but)])

    def _delete(self, ids: list[str]) -> None:
        self._bulk([{"delete": {"_id": id_}} for id_ in ids], "deleting from")

    def _bulk(self, lines: list[Json], doing: str) -> None:
        items = self.engine.bulk(self.index, lines, refresh="true") if lines else []
        for error in (item["error"] for item in items if "error" in item):
            raise_if_forbidden(error, f"{doing} the state index {self.index}")
            raise Unavailable("The state index takes no writes now. Check the cluster's health.")

    def _write(self, record: StateRecord, **params: str | int) -> None:
        where = path(self.index, "_doc", f"{record.kind}:{record.key}")
        self.engine.request("PUT", where, _as_source(record), **params)

    def _fetch(self, model: type[StateRecord], keys: Sequence[str]) -> Iterator[Json]:
        for start in range(0, len(keys), _READ_AT_ONCE):
            body = {"ids": [f"{model.kind}:{key}" for key in keys[start : start + _READ_AT_ONCE]]}
            for found in self.engine.request("POST", path(self.index, "_mget"), body)["docs"]:
                if found.get("found"):
                    yield found
                elif "error" in found and found["error"].get("type") != "index_not_found_exception":
                    raise_if_forbidden(found["error"], f"reading the state index {self.index}")
                    raise Unavailable(_UNREADABLE)

    def _hits(self, prefix: str = "", **terms: str | None) -> Iterator[Json]:
        # A range, since a cluster may forbid prefix queries as too expensive.
        begins_so = {"range": {"key": {"gte": prefix, "lt": f"{prefix}\uffff"}}} if prefix else None
        matches = ({"term": {name: value}} for name, value in terms.items() if value)
        query = all_of(begins_so, *matches)
        body: Json = {"query": query, "size": _PAGE, "sort": ["kind", "key"], "_source": ["key"]}
        try:
            while hits := self.engine.search(self.index, body, primary=True)["hits"]["hits"]:
                yield from hits
                if len(hits) < _PAGE:
                    return
                body["search_after"] = hits[-1]["sort"]
        except Refused as error:
            if isinstance(error, Forbidden) or self.exists():
                raise


def _as_source(record: StateRecord) -> Json:
    return {"format": FORMAT, "kind": record.kind, **record.model_dump(mode="json")}


def _parse(model: type[R], source: Json) -> R:
    if source.get("format", 0) > FORMAT:
        raise Refused(
            f"The state index has format {source['format']}, from a newer attentionrank. Upgrade this one."
        )
    try:
        return model.model_validate(migrated(source))
    except (ValidationError, KeyError, TypeError):
        raise Refused(
            f"The record {model.kind}:{source.get('key')} of the state index is damaged. "
            "Delete it, and run `backfill` again with the same flags."
        ) from None
