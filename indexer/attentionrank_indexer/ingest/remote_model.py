"""The remote model through which OpenSearch calls `serve`, and the group that holds it."""

import time
from contextlib import suppress

from attentionrank_indexer.cluster.client import ML, Engine, Json, path
from attentionrank_indexer.errors import Forbidden, IndexerError, Missing
from attentionrank_indexer.ingest.cluster_settings import ClusterSettings
from attentionrank_indexer.ingest.definitions import Definitions

_PATIENCE_SECONDS = 20
_ON_ITS_WAY = ("REGISTERING", "REGISTERED", "DEPLOYING")


def model_group(engine: Engine, name: str) -> Json:
    """The model group's definition, public if model access control is on.

    A group is otherwise its maker's alone, and no other writer gets tags. Without that control,
    the plugin refuses an access mode.
    """
    is_controlled = ClusterSettings(engine).controls_model_access
    return {"name": name} | ({"access_mode": "public"} if is_controlled else {})


def create_model(engine: Engine, definitions: Definitions, token: str | None) -> str:
    """The id of a new model. An earlier one goes on serving."""
    name = definitions.name
    group_id = next(iter(find_ids(engine, "model_groups", name)), None)
    if group_id is None:
        group = engine.request("POST", f"{ML}/model_groups/_register", model_group(engine, name))
        group_id = group["model_group_id"]
    body = definitions.model(group_id, token)
    model_id = str(engine.request("POST", f"{ML}/models/_register", body)["model_id"])
    _deploy(engine, ML + path("models", model_id))
    return model_id


def _deploy(engine: Engine, model: str) -> None:
    """Deploy the model, and wait until that is done.

    A call that comes too early starts a second deployment, and the two leave it marked as failed.
    """
    engine.request("POST", f"{model}/_deploy")
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while time.monotonic() < deadline:
        if engine.request("GET", model)["model_state"] not in _ON_ITS_WAY:
            return
        time.sleep(0.1)


def delete_models(engine: Engine, name: str, keep: set[str]) -> None:
    """Delete the models of this name except `keep`, and their group too if none is kept.

    The plugin answers before a model's state has changed, and refuses to delete it until then.
    """
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while True:
        try:
            for model in find_ids(engine, "models", name) - keep:
                engine.request("POST", ML + path("models", model, "_undeploy"))
                engine.request("DELETE", ML + path("models", model))
            for group in [] if keep else find_ids(engine, "model_groups", name):
                engine.request("DELETE", ML + path("model_groups", group))
            return
        except IndexerError as error:
            if isinstance(error, Forbidden) or time.monotonic() > deadline:
                raise
        time.sleep(0.5)


def find_ids(engine: Engine, kind: str, name: str) -> set[str]:
    """The ids of the models, or the groups, that have this name."""
    body = {"query": {"term": {"name.keyword": name}}, "size": 1000}
    with suppress(Missing):  # The plugin makes its indices on first use.
        hits = engine.request("POST", f"{ML}/{kind}/_search", body)["hits"]["hits"]
        return {hit["_id"] for hit in hits}
    return set()
