"""A Logstash filter that calls `serve`, for Elasticsearch, which has no `ml_inference`."""

import json
from base64 import b64encode

from attentionrank_indexer.ingest.definitions import own_fields
from attentionrank_indexer.ingest.protocol import WAIT_SECONDS, source_keys
from attentionrank_indexer.watches.watch import Watch

_FILTER = """\
# Tags for the watch %(name)s. This filter has not been run against Logstash.
# When it cannot reach `serve`, Logstash's http filter logs the request, and so the document's text.
filter {
  ruby {
    init => 'require "base64"; @watch = LogStash::Json.load(Base64.decode64("%(watch)s"))'
    code => '
      @watch["ours"].each { |field| event.remove(field) }
      source = event.to_hash.slice(*@watch["keys"])
      request = {"index" => @watch["index"], "keys" => @watch["keys"], "source" => source}
      event.set("[@metadata][attentionrank_request]", LogStash::Json.dump({"plain" => request}))
    '
  }
  # A failure must add nothing to the event's own `tags`.
  http {
    url => "%(url)s"
    verb => "POST"
    headers => {
      "Authorization" => "Bearer ${ATTENTIONRANK_TOKEN:none}"
      "Content-Type" => "application/json"
    }
    body => "%%{[@metadata][attentionrank_request]}"
    target_body => "[@metadata][attentionrank_reply]"
    target_headers => "[@metadata][attentionrank_headers]"
    socket_timeout => %(timeout)d
    automatic_retries => 0
    tag_on_request_failure => []
    tag_on_json_failure => []
  }
  if [@metadata][attentionrank_reply][fields] {
    json {
      source => "[@metadata][attentionrank_reply][fields]"
      tag_on_failure => []
    }
  }
}"""


def logstash_filter(watch: Watch, url: str) -> str:
    # Logstash has no dependable escapes in its strings, so the names travel as Base64.
    names = {"index": watch.name, "keys": source_keys(watch), "ours": own_fields(watch)}
    return _FILTER % {
        "name": json.dumps(watch.name),
        "watch": b64encode(json.dumps(names).encode()).decode(),
        "url": url,
        "timeout": WAIT_SECONDS + 5,
    }
