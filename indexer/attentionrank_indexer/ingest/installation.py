"""Print, install and remove all that makes OpenSearch call `serve` for a watch."""

import json
from collections.abc import Iterator

from attentionrank_indexer.cluster.client import ML, Engine, Json, all_of, path
from attentionrank_indexer.cluster.indices import Index, read_metadata
from attentionrank_indexer.cluster.privileges import PREDICT
from attentionrank_indexer.cluster.survey import Member
from attentionrank_indexer.documents.facet_fields import facet_field
from attentionrank_indexer.documents.stamp import stamp_field
from attentionrank_indexer.errors import Forbidden, IndexerError, Refused
from attentionrank_indexer.ingest import attachment
from attentionrank_indexer.ingest.cluster_settings import (
    ClusterSettings,
    allow,
    disallow,
    url_pattern,
)
from attentionrank_indexer.ingest.definitions import Definitions, installation_name
from attentionrank_indexer.ingest.remote_model import (
    create_model,
    delete_models,
    find_ids,
    model_group,
)
from attentionrank_indexer.watches.field_ownership import owned_indices, take_field
from attentionrank_indexer.watches.index_modes import refuse_pull_based
from attentionrank_indexer.watches.preflight import LeftOut, Preflight
from attentionrank_indexer.watches.store import State
from attentionrank_indexer.watches.watch import Watch

_TOKEN = "<ATTENTIONRANK_TOKEN>"

Request = tuple[str, str, Json | None]
"""A method, a path and a body."""


def planned_requests(state: State, watch: Watch, url: str) -> Iterator[Request]:
    """The requests of `install`, for a person to send. Ids and the token are left to fill in."""
    engine, definitions = state.engine, _definitions(state, watch, url)
    indices = [member.index for member in covered_members(state, watch)]
    yield "PUT", "/_cluster/settings", ClusterSettings(engine).allowing(definitions.name, url)
    yield "POST", f"{ML}/model_groups/_register", model_group(engine, definitions.name)
    yield "POST", f"{ML}/models/_register", definitions.model("<model_group_id>", _TOKEN)
    yield "POST", f"{ML}/models/<model_id>/_deploy", None
    yield from _pipeline_requests(engine, definitions, "<model_id>", indices)


def install(state: State, watch: Watch, url: str, token: str | None) -> list[str]:
    """Install the model and the pipelines, and return warnings.

    No index is attached until a trial document has come back tagged.
    """
    engine, definitions = state.engine, _definitions(state, watch, url)
    if not ClusterSettings(engine).has_plugin:
        raise Refused(
            "The cluster has no ML Commons plugin, which `ml_inference` is part of. Install "
            "opensearch-ml, or call POST /api/extract before you write."
        )
    members = covered_members(state, watch)
    ready = [m for m in members if not m.read_obstacle and m.index.takes_mappings]
    owned = owned_indices(state, watch, [member.index.uuid for member in ready])
    for member in ready:
        preflight, is_owned = Preflight(engine, watch, member), member.index.uuid in owned
        preflight.check_target(all_of() if is_owned else None)
        _require_all(watch, preflight.check_facet_fields(watch.facet_fields if is_owned else ()))
    model_id = _connect(state, definitions, token)
    for member in ready:
        take_field(state, watch, member.index)
        preflight = Preflight(engine, watch, member)
        preflight.map_target()
        _require_all(watch, preflight.map_facet_fields())
    for request in _pipeline_requests(engine, definitions, model_id, [m.index for m in ready]):
        engine.request(*request)
    delete_models(engine, definitions.name, keep={model_id})
    disallow(state, definitions.name, but=url_pattern(definitions.name, url))
    warnings = [
        f"{m.index.name} is closed or blocked, and was left out." for m in members if m not in ready
    ]
    if [member.index.name for member in members] != [watch.name]:
        warnings.append(
            f"Indices that join {watch.name} later do not get the pipeline. Run this again then, or "
            f"give their template our mapping and {attachment.FINAL}, as these indices have them."
        )
    return warnings


def remove(state: State, watch_name: str) -> None:
    """Remove a watch's pipelines and model. The watch, or any part, may be gone already."""
    engine, name = state.engine, installation_name(state.index, watch_name)
    attachment.detach_everywhere(engine, name)
    for pipeline in attachment.our_pipelines(engine, name):
        engine.request("DELETE", path("_ingest", "pipeline", pipeline))
    if ClusterSettings(engine).has_plugin:
        delete_models(engine, name, keep=set())
        disallow(state, name)


def is_installed(state: State, watch: Watch) -> bool:
    name = installation_name(state.index, watch.name)
    indices = read_metadata(state.engine, watch.name.split(","))
    finals = (facts["settings"]["index"].get("final_pipeline", "") for facts in indices.values())
    return any(final.startswith(name) for final in finals)


def untagged_advice(state: State, watch: Watch, members: list[Member], untagged: int) -> list[str]:
    """Advice for `status` on what the pipeline missed, which no worker tags without write-back."""
    name = installation_name(state.index, watch.name)
    is_attached = any(attachment.is_attached(member.index, name) for member in members)
    if watch.writes_back or not (is_attached and untagged):
        return []
    return [
        f"Documents that the pipeline did not tag: {untagged:,}. They have no text, came before it "
        f"or while `serve` did not answer, or their writer lacks {PREDICT}. Write them again."
    ]


def _definitions(state: State, watch: Watch, url: str) -> Definitions:
    return Definitions(installation_name(state.index, watch.name), watch, url)


def covered_members(state: State, watch: Watch) -> list[Member]:
    """The watch's indices. Raises if it covers only a part of them, or if one takes no writes."""
    members = state.members(watch.name)
    for member in members:
        refuse_pull_based(member.index)
    is_part = any(
        m.index.filter or len(m.index.terms) < int(m.index.settings["index.number_of_shards"])
        for m in members
    )
    if watch.query or is_part:
        raise Refused(
            f"The watch {watch.name} covers only some documents, and a pipeline sees all writes to "
            "an index. Watch the whole index, without --query or an alias that limits it."
        )
    return members


def _require_all(watch: Watch, left_out: LeftOut) -> None:
    """Refuse if a field was left out: the pipeline replaces every field of the watch."""
    for field, cause in left_out.items():
        raise Refused(
            f"The pipeline cannot write {facet_field(field).path(watch.target)}: {cause}. Run "
            f"`attentionrank watch {watch.name}` with that field turned off first."
        )


def _connect(state: State, definitions: Definitions, token: str | None) -> str:
    """Create a model, try it and return its id. If it gives no tags, put all back as it was."""
    engine, name = state.engine, definitions.name
    before = find_ids(engine, "models", name)
    trusted_before = ClusterSettings(engine).trusted_pattern(name)
    try:
        allow(state, name, definitions.url)
        model_id = create_model(engine, definitions, token)
        _try_out(engine, definitions, model_id)
    except IndexerError as error:
        # The engine's reason may quote the request.
        cause = str(error).replace(token, _TOKEN) if token else str(error)
        try:
            disallow(state, name, but=trusted_before)
            delete_models(engine, name, keep=before)
        except IndexerError:
            raise type(error)(
                f"{cause} Parts named {name} may be left in the cluster. The next --install or "
                "--remove takes them out."
            ) from None
        raise type(error)(f"{cause} Nothing was changed.") from None
    return model_id


def _try_out(engine: Engine, definitions: Definitions, model_id: str) -> None:
    watch = definitions.watch
    body = {
        "pipeline": {"processors": definitions.processors(model_id, ignore_failure=False)},
        "docs": [{"_source": {next(iter(watch.fields)): "The heat pump warms the house."}}],
    }
    try:
        (outcome,) = engine.request("POST", "/_ingest/pipeline/_simulate", body)["docs"]
    except Forbidden:
        raise
    except Refused as error:
        raise Refused(
            f"{error} The pipeline needs inline Painless scripts, and an OpenSearch that has the "
            "`ml_inference` processor."
        ) from error
    if stamp_field(watch.target) not in outcome.get("doc", {}).get("_source", {}):
        # The document is ours, so the reason quotes nobody's text.
        reason = json.dumps(outcome.get("error", {}).get("reason"))[:300]
        raise Refused(
            f"The engine gets no tags from {definitions.url}: {reason}. Check that `serve` runs "
            "there with the same ATTENTIONRANK_TOKEN, and has that name in "
            "ATTENTIONRANK_ALLOWED_HOSTS."
        )


def _pipeline_requests(
    engine: Engine, definitions: Definitions, model_id: str, indices: list[Index]
) -> Iterator[Request]:
    """The requests that wrap each final pipeline in one of ours. Earlier ones get the new model."""
    ours = attachment.our_pipelines(engine, definitions.name)
    owners = {i.name: attachment.owners_pipeline(i, definitions.name, ours) for i in indices}
    for first in dict.fromkeys([*owners.values(), *map(attachment.wrapped, ours.values())]):
        url = path("_ingest", "pipeline", definitions.pipeline_name(first))
        yield "PUT", url, definitions.pipeline(model_id, first)
    for index, first in owners.items():
        yield "PUT", path(index, "_settings"), {attachment.FINAL: definitions.pipeline_name(first)}
