"""The differences between OpenSearch and Elasticsearch, and between their versions."""

import re
from dataclasses import dataclass
from typing import Any, Self

from attentionrank_indexer.errors import Refused

DERIVED_VECTORS = "index.knn.derived_source.enabled"
SERVERLESS = (
    "This looks like a serverless service. It hides shards and their sequence numbers, which "
    "following an index needs. Tag before you write instead, with the library or the HTTP API."
)
PULL_BASED = (
    "is pull-based (index.ingestion_source.type): it reads its documents from a stream, and rejects "
    "every other write. Watch it with --write-back off, and have your producer get the tags from "
    "POST /api/extract before it sends a document to the stream."
)


@dataclass(frozen=True)
class Dialect:
    is_opensearch: bool
    version: str
    """The version that the cluster reports. OpenSearch before 3.0 can be set to report 7.10.2."""

    @classmethod
    def of(cls, root: dict[str, Any]) -> Self:
        """Read the dialect from the reply to `GET /`."""
        version = root.get("version")
        if not isinstance(version, dict) or "number" not in version:
            raise Refused(
                "The search URL is not OpenSearch or Elasticsearch. Check host, port and path."
            )
        if version.get("build_flavor") == "serverless":
            raise Refused(SERVERLESS)
        # OpenSearch can be set to report itself as Elasticsearch 7.10; the tagline stays.
        if version.get("distribution") == "opensearch" or "OpenSearch" in root.get("tagline", ""):
            return cls(is_opensearch=True, version=version["number"])
        if tuple(map(int, version["number"].split(".")[:2])) < (7, 10):
            raise Refused(
                f"Elasticsearch {version['number']} is too old. Version 7.10 or later is needed."
            )
        return cls(is_opensearch=False, version=version["number"])

    @classmethod
    def of_nodes(cls, nodes: dict[str, Any]) -> Self:
        """Read the dialect from `GET /_nodes/_local`. Only Elasticsearch has build flavours."""
        node: dict[str, Any] = next(iter(nodes.get("nodes", {}).values()), {})
        flavor = (
            {"build_flavor": node["build_flavor"]}
            if "build_flavor" in node
            else {"distribution": "opensearch"}
        )
        return cls.of(
            {"version": {"number": node["version"], **flavor}} if "version" in node else {}
        )

    @property
    def release(self) -> tuple[int, ...]:
        return tuple(map(int, re.findall(r"\d+", self.version)[:3]))

    def derives_vectors(self, settings: dict[str, str]) -> bool:
        """Whether an index with these flat settings keeps its vectors out of the stored `_source`."""
        if self.is_opensearch:
            is_default = (3, 0) <= self.release < (7, 10) and settings.get("index.knn") == "true"
        else:
            is_default = self.release >= (9, 2)
        name = DERIVED_VECTORS if self.is_opensearch else "index.mapping.exclude_source_vectors"
        return settings[name] == "true" if name in settings else is_default


def is_pull_based(settings: dict[str, str]) -> bool:
    return settings.get("index.ingestion_source.type", "none").lower() not in ("none", "")


def unsupported_setting(settings: dict[str, str]) -> str | None:
    """Why an index with these flat settings cannot take our updates, on either engine."""

    def setting(name: str) -> str:
        return str(settings.get(f"index.{name}", "")).lower()

    if setting("xpack.ccr.following_index") == "true" or setting(
        "plugins.replication.follower.leader_index"
    ):
        return "is a cross-cluster follower, which takes no writes but its leader's"
    if setting("mode") in ("columnar", "logsdb_columnar"):
        return f"has the mode {setting('mode')} and so rebuilds `_source`, which an update could change"
    if setting("append_only.enabled") == "true" or setting("mode") == "time_series":
        return "takes no updates"
    synthetic = (
        setting("mapping.source.mode") == "synthetic" or setting("derived_source.enabled") == "true"
    )
    if synthetic or (setting("mode") == "logsdb" and setting("mapping.source.mode") != "stored"):
        return "rebuilds `_source` from its fields, so an update could change them"
    return None
