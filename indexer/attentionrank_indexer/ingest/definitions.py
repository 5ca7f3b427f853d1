"""The connector, the model and the ingest pipeline of one watch, as OpenSearch takes them."""

import json
from dataclasses import dataclass
from urllib.parse import urlsplit

from attentionrank_indexer.cluster.client import Json
from attentionrank_indexer.documents.content import short_hash
from attentionrank_indexer.documents.further import FURTHER, top_key
from attentionrank_indexer.documents.stamp import Verdict, label, stamp_field
from attentionrank_indexer.errors import Refused
from attentionrank_indexer.ingest.protocol import MOST_WAITING, ROUTE, WAIT_SECONDS, source_keys
from attentionrank_indexer.watches.tagged_fields import tagged_fields
from attentionrank_indexer.watches.watch import Watch

# The pipeline works in these two fields, and removes them again.
_REQUEST, _REPLY = "_attentionrank_request", "_attentionrank_reply"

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
  for (def field : params.further.entrySet()) {
    if (stamp.labels.contains(field.getKey())) { ctx.remove(field.getValue()); }
  }
}
for (def field : params.ours) { ctx.remove(field); }
if (!source.isEmpty()) {
  ctx[params.request] = [
    'index': escaped(params.index), 'keys': escaped(params.keys), 'source': escaped(source)
  ];
}
"""


def installation_name(state_index: str, watch_name: str) -> str:
    """Of the connector and the model, and the start of the pipelines' names."""
    return f"attentionrank-{short_hash([state_index, watch_name], length=10)}"


def route_url(url: str) -> str:
    """From the address at which the engine reaches `serve`."""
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
    """All that a worker writes for this watch."""
    return list(tagged_fields(watch, Verdict("empty"), digest=""))


@dataclass(frozen=True)
class Definitions:
    name: str
    watch: Watch
    url: str
    """Of the route."""

    def connector(self, token: str | None) -> Json:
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
            "description": f"attentionrank tags for {self.watch.name}",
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

    def model_group(self) -> Json:
        return {"name": self.name}

    def model(self, connector_id: str, group_id: str) -> Json:
        return {
            "name": self.name,
            "function_name": "remote",
            "connector_id": connector_id,
            "model_group_id": group_id,
        }

    def pipeline_name(self, owners: str | None) -> str:
        return f"{self.name}-after-{short_hash(owners, length=6)}" if owners else self.name

    def pipeline(self, model_id: str, owners: str | None = None) -> Json:
        """`owners` is the final pipeline that the index had. It runs first, and may edit the text."""
        first = [{"pipeline": {"name": owners}}] if owners else []
        return {
            "description": f"Tags for {self.watch.name}. Made by `attentionrank pipeline`.",
            "processors": [*first, *self.processors(model_id)],
        }

    def processors(self, model_id: str, ignore_failure: bool = True) -> list[Json]:
        """Our fields go first, so that after a failure the document has no stamp."""
        target = self.watch.target
        params = {
            "index": self.watch.name,
            "keys": source_keys(self.watch),
            "ours": [target, stamp_field(target), _REQUEST, _REPLY],
            # The watch may give up a further field later, so only a stamp can say that it is ours.
            "stamp": stamp_field(target),
            "further": {label("field", name): top_key(target, name) for name in FURTHER},
            "request": _REQUEST,
        }
        # An upsert of other fields comes without any text, and must not be stamped as empty.
        lenient = {
            "if": f"ctx.containsKey({json.dumps(_REQUEST)})",
            "ignore_failure": ignore_failure,
        }
        call = {
            "model_id": model_id,
            "input_map": [{"request": _REQUEST}],
            "output_map": [{_REPLY: "fields"}],
        }
        return [
            {
                "script": {
                    "source": " ".join(_COLLECT.split()),
                    "params": params,
                    "ignore_failure": ignore_failure,
                }
            },
            {"ml_inference": call | lenient},
            {"json": {"field": _REPLY, "add_to_root": True} | lenient},
            {"remove": {"field": [_REQUEST, _REPLY], "ignore_missing": True}},
        ]
