"""The remote model and the ingest pipeline of one watch, as OpenSearch takes them."""

import json
from dataclasses import dataclass
from urllib.parse import urlsplit

from attentionrank_indexer.cluster.client import Json
from attentionrank_indexer.cluster.privileges import PREDICT
from attentionrank_indexer.documents.content import short_hash
from attentionrank_indexer.documents.facet_fields import optional_keys
from attentionrank_indexer.documents.stamp import (
    NO_SNAPSHOT,
    DocumentResult,
    label,
    make_stamp,
    stamp_field,
)
from attentionrank_indexer.errors import Refused
from attentionrank_indexer.ingest.protocol import (
    MOST_WAITING,
    ROUTE,
    WAIT_SECONDS,
    WRITER_FORBIDDEN,
    packed_fields,
    source_keys,
)
from attentionrank_indexer.watches.tagged_fields import tagged_fields
from attentionrank_indexer.watches.watch import Watch

# The pipeline works in these fields, and removes them again.
_REQUEST, _REPLY, _ERROR = "_attentionrank_request", "_attentionrank_reply", "_attentionrank_error"

# The connector would fill in a `${parameters.x}` in the text, so every `$` travels escaped.
# Numbers give no tags, and are left out: a vector can be larger than the text.
_COLLECT = """
def escaped(def value) {
  if (value instanceof String) { return value.replace('%', '%25').replace('$', '%24'); }
  if (value instanceof List) {
    List items = new ArrayList();
    for (def item : value) { def kept = escaped(item); if (kept != null) { items.add(kept); } }
    return items;
  }
  if (value instanceof Map) {
    Map entries = new HashMap();
    for (def entry : value.entrySet()) {
      entries.put(escaped(entry.getKey()), escaped(entry.getValue()));
    }
    return entries;
  }
  return null;
}
Map source = new HashMap();
for (def key : params.keys) { if (ctx.containsKey(key)) { source.put(key, ctx[key]); } }
def stamp = ctx[params.stamp];
if (stamp instanceof Map && stamp.labels instanceof List) {
  for (def field : params.optional.entrySet()) {
    for (def label : stamp.labels) {
      if (label instanceof String && label.startsWith(field.getKey())) {
        ctx.remove(field.getValue());
      }
    }
  }
}
for (def field : params.ours) { ctx.remove(field); }
if (!source.isEmpty()) {
  ctx[params.request] = [
    'index': escaped(params.index), 'keys': escaped(params.keys), 'source': escaped(source)
  ];
}
"""

_STAMP_IF_FORBIDDEN = """
String error = ctx[params.error].toLowerCase();
for (def sign : params.signs) { if (error.contains(sign)) { ctx[params.reply] = params.fields; } }
"""
# In the words of the security plugin, and of model access control.
_SIGNS_OF_FORBIDDEN = [f"no permissions for [{PREDICT}]", "user doesn't have privilege"]


def installation_name(state_index: str, watch_name: str) -> str:
    """The name of the model and its group, which also begins the pipelines' names."""
    return f"attentionrank-{short_hash([state_index, watch_name], length=10)}"


def route_url(url: str) -> str:
    """The URL of the ingest route, given the address at which the engine reaches `serve`."""
    try:
        parts = urlsplit(url)
        is_plain = parts.port != 0 and not set(url) & set("@?#$\\\"' {}") and url.isprintable()
        if is_plain and parts.scheme in ("http", "https") and parts.hostname:
            return url.rstrip("/") + ROUTE
    except ValueError:
        pass
    raise Refused(
        "--url must say where the engine reaches `serve`, such as http://tagger:8000, "
        "without credentials or a query. The token comes from ATTENTIONRANK_TOKEN."
    )


def own_fields(watch: Watch) -> list[str]:
    """The names of all fields that a worker writes for this watch."""
    return list(tagged_fields(watch, DocumentResult("empty"), digest=""))


@dataclass(frozen=True)
class Definitions:
    name: str
    watch: Watch
    url: str
    """The URL of the ingest route of `serve`."""

    def _connector(self, token: str | None) -> Json:
        action = {
            "action_type": "predict",
            "method": "POST",
            "url": self.url,
            "headers": {
                "Authorization": "Bearer ${credential.token}",
                "Content-Type": "application/json",
            },
            "request_body": '{"escaped": ${parameters.request}}',
        }
        return {
            "name": self.name,
            # Without the watch's name: OpenSearch 3.1 and later refuse a `*` or a `+` here.
            "description": "Asks attentionrank for the tags of a document.",
            "version": 1,
            "protocol": "http",
            "credential": {"token": token or "none"},  # The plugin refuses an empty one.
            "parameters": {},
            "actions": [action],
            # The time-outs are seconds. A call that waits 10 s for a connection fails, so a whole
            # bulk gets connections at once, and waits in the queue of `serve`.
            "client_config": {
                "max_connection": MOST_WAITING,
                "connection_timeout": 3,
                "read_timeout": WAIT_SECONDS + 5,
            },
        }

    def model(self, group_id: str, token: str | None) -> Json:
        """The model's definition. It holds its connector, so that one delete takes out both."""
        return {
            "name": self.name,
            "function_name": "remote",
            "model_group_id": group_id,
            "connector": self._connector(token),
        }

    def pipeline_name(self, owners: str | None) -> str:
        return f"{self.name}-after-{short_hash(owners, length=6)}" if owners else self.name

    def pipeline(self, model_id: str, owners: str | None = None) -> Json:
        """The pipeline's definition.

        `owners` is the final pipeline that the index had. It runs first, and may edit the text.
        """
        first = [{"pipeline": {"name": owners}}] if owners else []
        return {
            "description": f"Tags for {self.watch.name}. Made by `attentionrank pipeline`.",
            "processors": [*first, *self.processors(model_id)],
        }

    def processors(self, model_id: str, ignore_failure: bool = True) -> list[Json]:
        """The processors. Our fields are removed first, so a failure leaves no stale tags."""
        target = self.watch.target
        params = {
            "index": self.watch.name,
            "keys": source_keys(self.watch),
            "ours": [target, stamp_field(target), _REQUEST, _REPLY],
            # The watch may give up an optional field later, so only a stamp can say that it is ours.
            "stamp": stamp_field(target),
            "optional": {label("field", name): key for name, key in optional_keys(target).items()},
            "request": _REQUEST,
        }
        call: Json = {
            # An upsert of other fields comes without any text, and must not be stamped as empty.
            "if": _has(_REQUEST),
            "model_id": model_id,
            "input_map": [{"request": _REQUEST}],
            "output_map": [{_REPLY: "fields"}],
        }
        if ignore_failure:
            call["on_failure"] = self._after_a_failed_call()
        lenient = {"ignore_failure": ignore_failure}
        return [
            {"script": _script(_COLLECT, params) | lenient},
            {"ml_inference": call},
            {"json": {"if": _has(_REPLY), "field": _REPLY, "add_to_root": True} | lenient},
            {"remove": {"field": [_REQUEST, _REPLY, _ERROR], "ignore_missing": True}},
        ]

    def _after_a_failed_call(self) -> list[Json]:
        """The processors that let a write go on after a failed call.

        An outage passes, but a missing privilege does not, so that is stamped. No text has this
        stamp's digest and no watch its version, so a worker tags the document.
        """
        result, mark = DocumentResult("failed", reason=WRITER_FORBIDDEN), self.watch.mark
        stamp = make_stamp(result, version="none", snapshot=NO_SNAPSHOT, digest="", watch=mark)
        params = {
            "error": _ERROR,
            "signs": _SIGNS_OF_FORBIDDEN,
            "reply": _REPLY,
            "fields": packed_fields({stamp_field(self.watch.target): stamp}),
        }
        lenient = {"ignore_failure": True}
        return [
            {"set": {"field": _ERROR, "value": "{{{_ingest.on_failure_message}}}"} | lenient},
            {"script": _script(_STAMP_IF_FORBIDDEN, params) | lenient},
        ]


def _has(field: str) -> str:
    return f"ctx.containsKey({json.dumps(field)})"


def _script(source: str, params: Json) -> Json:
    return {"source": " ".join(source.split()), "params": params}
