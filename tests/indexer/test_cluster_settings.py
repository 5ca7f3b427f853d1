"""The settings of ML Commons 3.7, which no engine of the tests has. A proxy keeps them."""

import json

import pytest

from attentionrank_indexer.cluster.client import Engine
from attentionrank_indexer.cluster.connection import Connection
from attentionrank_indexer.ingest.cluster_settings import (
    TRUSTED,
    TRUSTED_PRIVATE,
    allow,
    disallow,
    url_pattern,
)
from attentionrank_indexer.watches.store import State
from harness.proxy import Proxy

OWNERS, URL = "^http://10.0.0.1/.*$", "http://tagger:8000/ingest"
FIRST, SECOND = "attentionrank-1", "attentionrank-2"


def keeping(layers):
    def rule(request, forward):
        if not request.path.startswith("/_cluster/settings"):
            return forward()
        for layer, values in json.loads(request.body or "{}").items():
            layers[layer] = {k: v for k, v in (layers[layer] | values).items() if v is not None}
        return 200, layers

    return rule


@pytest.mark.parametrize("set_in", ["persistent", "transient", "defaults", None])
def test_our_url_joins_the_private_list_only_where_the_owner_has_one(search, state, set_in):
    layers = {"persistent": {}, "transient": {}, "defaults": {TRUSTED: [], TRUSTED_PRIVATE: []}}
    if set_in:
        layers[set_in][TRUSTED_PRIVATE] = [OWNERS]
    before = json.dumps(layers)

    def private():
        return (layers["defaults"] | layers["persistent"] | layers["transient"])[TRUSTED_PRIVATE]

    state.ensure()
    with Proxy(search.url) as proxy:
        proxy.rule = keeping(layers)
        proxied = State(Engine(Connection(proxy.url)), state.index)
        for name in (FIRST, SECOND, SECOND):
            allow(proxied, name, URL)
        disallow(proxied, FIRST)
        assert private() == ([OWNERS, url_pattern(SECOND, URL)] if set_in else [])
        disallow(proxied, SECOND)
    assert json.dumps(layers) == before
