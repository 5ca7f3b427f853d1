"""Requests to the cluster, with every failure turned into one of our errors."""

import json
import time
import warnings
from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property
from typing import Any
from urllib.parse import quote

from opensearchpy import exceptions

from attentionrank_indexer.cluster.connection import Connection
from attentionrank_indexer.cluster.dialect import SERVERLESS, Dialect
from attentionrank_indexer.cluster.privileges import missing_privilege, restriction
from attentionrank_indexer.errors import (
    Blocked,
    Conflict,
    Forbidden,
    IndexerError,
    Missing,
    Refused,
    Unavailable,
)

Json = dict[str, Any]
ML = "/_plugins/_ml"
"""The prefix of the paths of OpenSearch's ML Commons plugin."""

warnings.filterwarnings("ignore", category=exceptions.OpenSearchWarning)

_BLOCKS = {
    "cluster_block_exception": "A block on the index or the cluster stops this. Lift it, or free disk space.",
    "index_closed_exception": "The index is closed. Open it.",
}
_NOT_AN_ENGINE = "{} does not answer as OpenSearch or Elasticsearch. Check the URL."
# Other reasons can quote a document.
_QUOTABLE = (
    "parsing_exception",
    "x_content_parse_exception",
    "named_object_not_found_exception",
    "invalid_index_name_exception",
)
# We send no document of the owner's to these, so any reason can be shown.
_SET_UP_PATHS = (ML, "/_ingest/pipeline", "/_cluster/settings")


def path(*parts: str) -> str:
    return "/" + "/".join(quote(part, safe=",*", errors="replace") for part in parts)


class Undecodable(Refused):
    """A reply is not UTF-8."""


class Engine:
    def __init__(self, connection: Connection) -> None:
        self.address, self.has_credentials = connection.address, connection.has_credentials
        self.last_request = time.monotonic()
        """When the last request began."""
        self._transport = connection.client().transport
        self._takes_primary = True

    @cached_property
    def dialect(self) -> Dialect:
        try:
            return Dialect.of(self.request("GET", "/"))
        except Missing as error:
            raise Refused(
                f"{self.address} has no root page. Check its path. {SERVERLESS}"
            ) from error
        except Refused as error:
            # Elasticsearch 8 serves its root page from a module, which a build may lack.
            if "status 405" not in str(error):
                raise
        wanted = "nodes.*.version,nodes.*.build_flavor"
        return Dialect.of_nodes(self.request("GET", "/_nodes/_local", filter_path=wanted))

    def request(
        self, method: str, url: str, body: Json | None = None, /, **params: str | int
    ) -> Json:
        payload = None if body is None else json.dumps(body).encode()
        return self._parse(self._send(method, url, payload, params))

    def bulk(self, index: str, lines: Iterable[Json | bytes], **params: str) -> list[Json]:
        """The result of each action, in order. A cluster may forbid an index in the body."""
        encoded = (line if isinstance(line, bytes) else json.dumps(line).encode() for line in lines)
        body = b"".join(line + b"\n" for line in encoded)
        reply = self._parse(self._send("POST", path(index, "_bulk"), body, params, "x-ndjson"))
        return [next(iter(item.values())) for item in reply["items"]]

    def mget_text(self, index: str, addresses: list[Json]) -> str:
        """The unparsed reply to a read of these documents, from the primaries where it can be."""
        is_possible = self._takes_primary and self.dialect.is_opensearch
        body = json.dumps({"docs": addresses}).encode()
        params = {"preference": "_primary"} if is_possible else {}
        return self._send("POST", path(index, "_mget"), body, params)

    def search(
        self,
        index: str,
        body: Json,
        shard: int | None = None,
        *,
        partial: bool = False,
        primary: bool = False,
    ) -> Json:
        """Search a name, passing over closed indices, or one shard of one index.

        Anything short of a whole answer is an error, unless a partial one is asked for. The search
        of one shard, and any with `primary`, sees all that the last refresh made visible.
        """
        url = path(index, "_search")
        if shard is not None:
            reply = self._search_primaries(url, body, preference=f"_shards:{shard}")
        elif primary:
            reply = self._search_primaries(url, body, ignore_unavailable="true")
        else:
            reply = self.request("POST", url, body, ignore_unavailable="true")
        shards = reply["_shards"]
        if self.has_credentials and shard is None and not shards["total"]:
            # Elasticsearch passes over a forbidden index as it does a closed one.
            with suppress(Missing, Blocked):
                self.request("POST", url, {"size": 0})
        lacks_shard = shard is not None and shards["total"] != 1
        if not partial and (lacks_shard or not is_whole(reply)):
            raise Unavailable(
                f"A search of {index} gave partial results. Check the cluster's health."
            )
        return reply

    def _search_primaries(self, url: str, body: Json, **params: str) -> Json:
        """Search the primary copies: under segment replication a refresh does not reach a replica.

        Elasticsearch, and OpenSearch before 2.8, refuse `_primary`. We go by that refusal, since
        a version number may be false, and a reader's role may not ask for it.
        """
        if self._takes_primary:
            preference = "|".join(filter(None, [params.get("preference"), "_primary"]))
            try:
                return self.request("POST", url, body, **params | {"preference": preference})
            except Refused as error:
                if "illegal_argument" not in str(error):
                    raise
        reply = self.request("POST", url, body, **params)
        self._takes_primary = False
        return reply

    def count(
        self, index: str, query: Json, shard: int | None = None, *, primary: bool = False
    ) -> int:
        body = {"query": query, "size": 0, "track_total_hits": True}
        return int(self.search(index, body, shard, primary=primary)["hits"]["total"]["value"])

    def refresh(self, index: str) -> None:
        shards = self.request("POST", path(index, "_refresh"))["_shards"]
        for failure in shards.get("failures", []):
            raise_if_forbidden(failure.get("reason") or {}, f"a refresh of {index}")
        if shards["failed"] or (shards["total"] and not shards["successful"]):
            raise Unavailable(
                f"A refresh of {index} failed on a shard. Check the cluster's health."
            )

    def _send(
        self, method: str, url: str, body: bytes | None, query: Json, kind: str = "json"
    ) -> str:
        self.last_request = time.monotonic()
        headers = {"content-type": f"application/{kind}"}
        try:
            reply = self._transport.perform_request(method, url, dict(query), body, headers=headers)
        except exceptions.OpenSearchException as error:
            raise self._translate(error, f"{method} {url}") from None
        return str(reply)

    def _parse(self, text: str) -> Json:
        with suppress(ValueError):
            if isinstance(reply := json.loads(text), dict):
                return reply
        raise Refused(_NOT_AN_ENGINE.format(self.address))

    def _translate(self, error: Exception, request: str) -> IndexerError:
        if isinstance(error, exceptions.SSLError):
            return Unavailable(
                f"TLS with {self.address} failed. Check http against https, and set "
                "ATTENTIONRANK_CA_FILE or ATTENTIONRANK_CLIENT_CERT if the cluster needs them."
            )
        if isinstance(error, exceptions.ConnectionTimeout):
            return Unavailable(
                f"The cluster at {self.address} did not answer in time. Check its load."
            )
        if isinstance(error, exceptions.ConnectionError):
            if isinstance(error.info, UnicodeDecodeError):
                return Undecodable(f"The reply to {request} is not UTF-8. Check the URL.")
            return Unavailable(
                f"Cannot reach the cluster at {self.address}. Start it, or set ATTENTIONRANK_SEARCH_URL."
            )
        if not isinstance(error, exceptions.TransportError):
            return Refused(_NOT_AN_ENGINE.format(self.address))
        detail = error.info.get("error") if isinstance(error.info, dict) else None
        return judge(int(error.status_code), detail if isinstance(detail, dict) else {}, request)


def judge(status: int, error: Json, request: str) -> IndexerError:
    """Our error for the error status of a request, or of one item of a bulk."""
    cause = (error.get("root_cause") or [error])[0]
    kind = cause.get("type", f"status {status}")
    if kind in _BLOCKS:
        return Blocked(_BLOCKS[kind])
    reason = str(cause.get("reason"))
    if restricted := restriction(reason):
        return Forbidden(restricted)
    is_set_up = "reason" in cause and request.partition(" ")[2].startswith(_SET_UP_PATHS)
    detail = f": {' '.join(reason.split())}" if kind in _QUOTABLE or is_set_up else ""
    if status == 403 and is_set_up and kind != "security_exception":
        return Forbidden(f"The cluster forbids {request} ({kind}{detail}).")
    # The error of one item or one shard comes without a status of its own.
    if status == 403 or (kind == "security_exception" and status != 401):
        return Forbidden(missing_privilege(reason, request))
    if kind in ("too_many_clauses", "too_many_nested_clauses"):
        return Refused("The query has more words or clauses than the cluster allows. Shorten it.")
    if status == 429:
        return Unavailable(f"The cluster pushes back ({kind}). Work slows down until it recovers.")
    if status >= 500 or status == 408:
        return Unavailable(
            f"The cluster cannot serve {request} now ({kind}{detail}). Check its health."
        )
    if status == 401:
        return Forbidden(
            "The cluster refuses the credentials. Set ATTENTIONRANK_USERNAME and "
            "ATTENTIONRANK_PASSWORD, or ATTENTIONRANK_API_KEY."
        )
    if status == 404:
        return Missing(
            f"There is no index {cause['index']}. Check the name."
            if "index" in cause
            else f"The cluster has no {request}."
        )
    if status == 409 and not is_set_up:
        return Conflict("Another writer came first. Try again.")
    if status == 413:
        return Refused(f"{request} is too large for the cluster. Raise http.max_content_length.")
    if status == 410:
        return Refused(SERVERLESS)
    return Refused(f"The cluster rejects {request} ({kind}{detail}).")


def raise_if_forbidden(error: Json, request: str) -> None:
    """Raise `Forbidden` if one document or shard was forbidden, in a reply with status 200."""
    if isinstance(judged := judge(500, error, request), Forbidden):
        raise judged


def is_whole(reply: Json) -> bool:
    """Whether every shard has answered a search."""
    shards = reply["_shards"]
    return not (reply["timed_out"] or shards["failed"] or shards["successful"] != shards["total"])


def exists(field: str) -> Json:
    return {"exists": {"field": field}}


def all_of(*filters: Json | None) -> Json:
    return {"bool": {"filter": [query for query in filters if query]}}


def any_of(*filters: Json) -> Json:
    return {"bool": {"should": list(filters), "minimum_should_match": 1}}


def none_of(*filters: Json) -> Json:
    return {"bool": {"must_not": list(filters)}}
