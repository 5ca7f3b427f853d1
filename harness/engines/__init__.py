"""The further servers that the tests run: Elasticsearch, and OpenSearch with its plugins."""

from functools import partial

from harness.engines.elasticsearch import elasticsearch
from harness.engines.opensearch import with_ml_inference, with_security

ENGINES = {
    "elasticsearch-8": partial(elasticsearch, "8.19.4"),
    "elasticsearch-7": partial(elasticsearch, "7.17.28"),
    "opensearch-security": with_security,
    "opensearch-ml": with_ml_inference,
}
"""By the name that TEST_ENGINE takes: a context manager that starts the server."""
