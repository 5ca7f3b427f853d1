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
        version = {"number": node["version"]} if "version" in node else {}
        if "build_flavor" in node:
            return cls.of({"version": version | {"build_flavor": node["build_flavor"]}})
        return cls.of({"version": version | {"distribution": "opensearch"}})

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
