"""The application that owns an index. It knows nothing of attentionrank."""

import json
import time
from contextlib import contextmanager
from pathlib import Path

from opensearchpy import OpenSearch, helpers

OURS = (
    "keyphrases",
    "keyphrases_meta",
    "keyphrases_topics",
    "keyphrases_paths",
    "keyphrases_names",
)
SAMPLE = list(map(json.loads, Path(__file__).with_name("sample.jsonl").read_text().splitlines()))
"""150 short, model-written texts."""
PUMP = "The heat pump warms the house in winter."
BREAD = "A sourdough starter makes the bread rise."


class Owner:
    def __init__(self, url):
        """Several nodes' URLs have commas between them."""
        self.client = OpenSearch(url.split(","), timeout=60, dead_timeout=5)

    def call(self, method, path, body=None, **params):
        return self.client.transport.perform_request(method, path, params=params, body=body)

    def create(self, index, shards=1, settings=None, **body):
        settings = {"number_of_shards": shards, "number_of_replicas": 0, **(settings or {})}
        self.call("PUT", f"/{index}", {"settings": settings, **body})

    def put(self, index, id_, source, **params):
        return self.call("PUT", f"/{index}/_doc/{id_}", source, **params)

    def fill(self, index, sources):
        """Sources by id."""
        actions = ({"_id": id_, "_source": source} for id_, source in sources.items())
        helpers.bulk(self.client, actions, chunk_size=1000, index=index)
        self.call("POST", f"/{index}/_refresh")

    @contextmanager
    def blocked(self, index, kind):
        self.call("PUT", f"/{index}/_settings", {f"index.blocks.{kind}": True})
        try:
            yield
        finally:
            self.call("PUT", f"/{index}/_settings", {f"index.blocks.{kind}": None})

    def resize(self, how, source, target, shards, keep_block=False, replicas=0):
        """Shrink or split. The source keeps the write block that this needs."""
        self.call("PUT", f"/{source}/_settings", {"index.blocks.write": True})
        settings = {
            "index.number_of_shards": shards,
            "index.number_of_replicas": replicas,
            "index.routing.allocation.require._name": None,
        }
        self.call("POST", f"/{source}/_{how}/{target}", {"settings": settings})
        self.call("GET", f"/_cluster/health/{target}", wait_for_status="green")
        if not keep_block:
            self.call("PUT", f"/{target}/_settings", {"index.blocks.write": None})

    def get(self, index, id_, **params):
        return self.call("GET", f"/{index}/_doc/{id_}", **params)

    def tags(self, index, id_, **params):
        return self.get(index, id_, **params)["_source"].get("keyphrases") or []

    def topics(self, index, id_):
        return self.get(index, id_)["_source"].get("keyphrases_topics") or []

    def stamp(self, index, id_, **params):
        return self.get(index, id_, **params)["_source"].get("keyphrases_meta") or {}

    def sources(self, index):
        self.call("POST", f"/{index}/_refresh")
        return {hit["_id"]: hit["_source"] for hit in helpers.scan(self.client, index=index)}

    def stamps(self, index):
        return {id_: s.get("keyphrases_meta") or {} for id_, s in self.sources(index).items()}

    def writes(self, index):
        """How many writes the index has ever taken."""
        stats = self.call("GET", f"/{index}/_stats/docs", level="shards")["indices"].values()
        return sum(c[0]["seq_no"]["max_seq_no"] + 1 for s in stats for c in s["shards"].values())

    def facets(self, index, size=10, field="keyphrases"):
        self.call("POST", f"/{index}/_refresh")
        body = {"size": 0, "aggs": {"tags": {"terms": {"field": field, "size": size}}}}
        reply = self.call("POST", f"/{index}/_search", body)
        assert not reply["_shards"]["failed"]
        return {b["key"]: b["doc_count"] for b in reply["aggregations"]["tags"]["buckets"]}


def own_fields(source):
    return {name: value for name, value in source.items() if name not in OURS}


def sample(count, start=0):
    rows = ((n, SAMPLE[n % len(SAMPLE)]) for n in range(start, start + count))
    return {str(n): {"title": row["title"], "text": row["text"]} for n, row in rows}


def eventually(condition, patience=180):
    deadline = time.monotonic() + patience
    while True:
        asked = time.monotonic()
        if value := condition():
            return value
        assert asked < deadline, "it did not happen in time"
        # A costly question must not take the cores from the work that it waits for.
        time.sleep(min(0.5, 0.03 + 3 * (time.monotonic() - asked)))
