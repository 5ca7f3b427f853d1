"""The further servers that the tests run: Elasticsearch, and OpenSearch with its plugins."""

from functools import partial

from harness.engines.elasticsearch import elasticsearch
from harness.engines.opensearch import with_knn, with_ml_inference, with_security

ENGINES = {
    "elasticsearch-8": partial(elasticsearch, "8.19.4"),
    "elasticsearch-7": partial(elasticsearch, "7.17.28"),
    "opensearch-security": with_security,
    "opensearch-ml": with_ml_inference,
    "opensearch-knn": with_knn,
}
"""By the name that TEST_ENGINE takes: a context manager that starts the server."""


def modules_of(owner):
    """The names of a server's modules, as Elasticsearch 8 has them."""
    node = next(iter(owner.call("GET", "/_nodes/plugins")["nodes"].values()))
    names = {module["name"].removeprefix("x-pack-") for module in node["modules"]}
    is_opensearch = "build_flavor" not in node
    return names | {"data-streams"} if is_opensearch else names
