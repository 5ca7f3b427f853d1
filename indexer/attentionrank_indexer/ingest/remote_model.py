"""The connector and the remote model through which OpenSearch calls `serve`."""

import time
from contextlib import suppress

from attentionrank_indexer.cluster.client import Engine, path
from attentionrank_indexer.errors import Conflict, Forbidden, IndexerError, Missing
from attentionrank_indexer.ingest.definitions import Definitions

ML = "/_plugins/_ml"
_DELETE_PATIENCE_SECONDS = 20


def create_model(engine: Engine, definitions: Definitions, token: str | None) -> tuple[str, str]:
    """The ids of a new model and of its connector. An earlier pair goes on serving."""
    connector = engine.request("POST", f"{ML}/connectors/_create", definitions.connector(token))
    groups = _find(engine, "model_groups", definitions.name) or [
        engine.request("POST", f"{ML}/model_groups/_register", definitions.model_group())[
            "model_group_id"
        ]
    ]
    body = definitions.model(connector["connector_id"], groups[0])
    model = engine.request("POST", f"{ML}/models/_register", body)
    engine.request("POST", ML + path("models", model["model_id"], "_deploy"))
    return model["model_id"], connector["connector_id"]


def find_parts(engine: Engine, name: str) -> set[str]:
    """The ids of the models and connectors of this name."""
    return {*_find(engine, "models", name), *_find(engine, "connectors", name)}


def delete_parts(engine: Engine, name: str, keep: set[str]) -> list[str]:
    """Returns a warning for each connector that had to stay.

    The plugin answers before a model's state has changed, and refuses to delete it until then.
    """
    deadline = time.monotonic() + _DELETE_PATIENCE_SECONDS
    while True:
        try:
            return _delete_in_order(engine, name, keep)
        except IndexerError as error:
            if isinstance(error, Forbidden) or time.monotonic() > deadline:
                raise
        time.sleep(0.5)


def _delete_in_order(engine: Engine, name: str, keep: set[str]) -> list[str]:
    """Each kind can go only once nothing of the kind before it is left."""
    for model in set(_find(engine, "models", name)) - keep:
        engine.request("POST", ML + path("models", model, "_undeploy"))
        engine.request("DELETE", ML + path("models", model))
    warnings = []
    for connector in set(_find(engine, "connectors", name)) - keep:
        try:
            engine.request("DELETE", ML + path("connectors", connector))
        except Conflict:
            if set(_find(engine, "models", name)) - keep:
                raise
            # The plugin looks for a connector's models with a text search for its id. That also
            # finds a model whose connector's id merely shares a piece between two hyphens.
            warnings.append(
                f"The connector {connector} is no longer used by us, but OpenSearch takes it for "
                "another model's and will not delete it. Each --install or --remove tries again."
            )
    for group in [] if keep else _find(engine, "model_groups", name):
        engine.request("DELETE", ML + path("model_groups", group))
    return warnings


def _find(engine: Engine, kind: str, name: str) -> list[str]:
    body = {"query": {"term": {"name.keyword": name}}, "size": 1000}
    with suppress(Missing):  # The plugin makes its indices on first use.
        hits = engine.request("POST", f"{ML}/{kind}/_search", body)["hits"]["hits"]
        return [hit["_id"] for hit in hits]
    return []
