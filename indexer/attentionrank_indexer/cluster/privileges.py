"""The privileges that we need, in each engine's words, and how a refusal names them."""

import re
from dataclasses import dataclass
from typing import Literal

Use = Literal["search", "fetch", "record", "follow", "write"]
"""The uses of a role. In order: reading tags, reading documents by id, changing state records,
keeping document frequencies, and writing tags back.
"""

PREDICT = "cluster:admin/opensearch/ml/predict"
"""The privilege to call `serve`, which a pipeline does as the user who writes the document."""

WHOLE_WRITE = "indices:data/write/index*"
"""The privilege to write a whole document, which keeps a number that an update would change.

It can also add documents, so no role of ours has it.
"""

HIDDEN_DOCUMENTS = (
    "Document-level security hides documents from these credentials, so counts leave them out and "
    "they cannot be tagged. Use a role without it: `attentionrank privileges INDEX` prints one."
)
HIDDEN_FIELDS = (
    "The credentials are under field-level security, masked fields or document-level security, "
    "and the engine takes no updates from them. Use a role without these: "
    "`attentionrank privileges INDEX` prints one."
)


@dataclass(frozen=True)
class Privilege:
    opensearch: str
    """The name of the action in OpenSearch. Both engines use this name in a refusal."""
    elasticsearch: str | None
    needed_to: Use


CLUSTER = (
    Privilege("indices:data/read/mget", None, "search"),
    Privilege("cluster:monitor/main", "monitor", "follow"),
    Privilege("cluster:monitor/state", "monitor", "follow"),
    Privilege("indices:data/write/bulk", None, "record"),
    Privilege("cluster:monitor/tasks/lists", "monitor", "write"),
)
# Elasticsearch's `manage` could delete the index, and its `index` could add documents.
WATCHED_INDEX = (
    Privilege("indices:data/read/search*", "read", "search"),
    Privilege("indices:data/read/field_caps*", "read", "search"),
    Privilege("indices:data/read/mget*", "read", "fetch"),
    Privilege("indices:admin/mappings/get", "view_index_metadata", "follow"),
    Privilege("indices:admin/shards/search_shards", "view_index_metadata", "follow"),
    Privilege("indices:monitor/stats", "monitor", "follow"),
    Privilege("indices:admin/mapping/put", "indices:admin/mapping/put", "write"),
    Privilege("indices:admin/refresh*", "indices:admin/refresh*", "write"),
    Privilege("indices:data/write/bulk*", "indices:data/write/bulk*", "write"),
    Privilege("indices:data/write/update", "indices:data/write/update", "write"),
)
# Those of whoever may not make or delete the state index. A worker may do anything there.
STATE_INDEX = (
    Privilege("indices:data/read/mget*", "read", "search"),
    Privilege("indices:data/read/search*", "read", "search"),
    Privilege("indices:admin/mappings/get", "view_index_metadata", "record"),
    Privilege("indices:admin/refresh*", "indices:admin/refresh*", "record"),
    Privilege("indices:data/write/bulk*", "indices:data/write/bulk*", "record"),
    Privilege("indices:data/write/index", "indices:data/write/index*", "record"),
    Privilege("indices:data/write/delete", "indices:data/write/delete", "record"),
)

_ELASTICSEARCH_REFUSAL = re.compile(r"action \[([\w:/]+)(?:\[\w+\])*\] is unauthorized")
_OPENSEARCH_REFUSAL = re.compile(r"no permissions for \[(.*?)\] and User")


def restriction(reason: str) -> str | None:
    """Our message, if the engine's reason is that the role hides documents or fields."""
    if re.search(r"FLS or DLS|field or document level security", reason):
        return HIDDEN_FIELDS
    if re.search(r"when DLS is activated|if document level security is enabled", reason):
        return HIDDEN_DOCUMENTS
    return None


def missing_privilege(reason: str, request: str) -> str:
    """The message for status 403. The reason itself names the user and all their roles."""
    if refusal := _ELASTICSEARCH_REFUSAL.search(reason):
        names = [_in_elasticsearch(refusal[1])]
    elif refusal := _OPENSEARCH_REFUSAL.search(reason):
        names = [_in_opensearch(action) for action in re.findall(r"\w+:[\w/]+", refusal[1])]
    else:
        names = []
    return (
        f"The credentials do not allow {request}. Grant {' and '.join(names) or 'the privilege'}: "
        "`attentionrank privileges INDEX` prints the whole role."
    )


def _in_opensearch(action: str) -> str:
    return next((p.opensearch for p in WATCHED_INDEX if p.opensearch == f"{action}*"), action)


def _in_elasticsearch(action: str) -> str:
    if action.startswith("cluster:monitor/"):
        return f"the cluster privilege monitor ({action})"
    names = (p.elasticsearch for p in WATCHED_INDEX if p.opensearch.rstrip("*") == action)
    name = next(names, None) or action
    return name if name.startswith(action) else f"the index privilege {name} ({action})"
