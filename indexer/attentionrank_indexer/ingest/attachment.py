"""Make our pipeline the final one of an index, and put the owner's back."""

import json
from contextlib import suppress

from attentionrank_indexer.cluster.client import Engine, Json, path
from attentionrank_indexer.cluster.indices import Index
from attentionrank_indexer.errors import Missing, Refused

FINAL = "index.final_pipeline"
"""The setting for the pipeline that runs after all others, whatever pipeline a request names."""
_TEMPLATES = ("/_index_template", "/_component_template", "/_template")


def is_attached(index: Index, name: str) -> bool:
    return index.settings.get(FINAL, "").startswith(name)


def our_pipelines(engine: Engine, name: str) -> dict[str, Json]:
    with suppress(Missing):
        return engine.request("GET", path("_ingest", "pipeline", f"{name}*"))
    return {}


def wrapped(pipeline: Json) -> str | None:
    """The owner's pipeline that one of ours runs first."""
    first = pipeline["processors"][0]
    return str(first["pipeline"]["name"]) if "pipeline" in first else None


def owners_pipeline(index: Index, name: str, ours: dict[str, Json]) -> str | None:
    """The final pipeline that the index would have without us."""
    final = index.settings.get(FINAL)
    if final in ours:
        return wrapped(ours[final])
    return None if final == "_none" or is_attached(index, name) else final


def detach_everywhere(engine: Engine, name: str) -> None:
    """Detach our pipelines from every index, since a write fails if its pipeline is deleted."""
    _refuse_templates(engine, name)
    ours, finals = our_pipelines(engine, name), _final_pipelines(engine)
    for other, pipeline in our_pipelines(engine, "attentionrank-").items():
        if wrapped(pipeline) in ours:
            raise Refused(
                f"The pipeline {other} of another watch runs this one. Remove that one first."
            )
    for index, final in finals.items():
        if final.startswith(name):
            owners = wrapped(ours[final]) if final in ours else None
            engine.request("PUT", path(index, "_settings"), {FINAL: owners})


def _final_pipelines(engine: Engine) -> dict[str, str]:
    """The final pipeline of every index in the cluster: one may have left the watch's alias."""
    wanted = f"metadata.indices.*.settings.{FINAL}"
    reply = engine.request("GET", "/_cluster/state/metadata", filter_path=wanted)
    indices = reply.get("metadata", {}).get("indices", {})
    return {name: facts["settings"]["index"]["final_pipeline"] for name, facts in indices.items()}


def _refuse_templates(engine: Engine, name: str) -> None:
    for url in _TEMPLATES:
        with suppress(Missing):
            if f'"{name}' in json.dumps(engine.request("GET", url)):
                raise Refused(
                    f"A template under {url} names the pipeline {name}, and new indices would take "
                    "no writes without it. Take it out of the template first."
                )
