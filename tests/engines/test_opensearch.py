"""OpenSearch with security and ML Commons: the real ingest pipeline calls the real `serve`."""

import json
import re
from contextlib import contextmanager

import pytest
from opensearchpy import helpers

from attentionrank_indexer.ingest.definitions import own_fields
from attentionrank_indexer.watches.watch import find_watch
from attentionrank_worker.demo.process import free_port
from harness.owner import BREAD, PUMP, Owner, eventually, sample
from harness.proxy import Proxy, error
from tests.engines.roles import *  # noqa: F403 - its tests run on this module's engine
from tests.support import steps
from tests.support.site import serving
from tests.support.steps import Steps, watch

# The first run also fetches the server.
pytestmark = [pytest.mark.slow, pytest.mark.timeout(900)]
TOKEN = "a-token-of-this-test"
TRUSTED = "plugins.ml_commons.trusted_connector_endpoints_regex"
ACCESS_CONTROL = "plugins.ml_commons.model_access_control_enabled"


@pytest.fixture(scope="module")
def engine_name():
    return "opensearch-ml"


@pytest.fixture
def cli(idle, index):
    commands = idle.but(token=TOKEN)
    yield commands
    commands("pipeline", index, "--remove")


@contextmanager
def tagger(cli):
    """The URL of a running `serve`."""
    with serving(**cli.settings) as client:
        yield str(client.base_url)


def is_current(state, index, source):
    return steps.is_current(find_watch(state, index), source)


def everything(owner, index):
    """All that installing may change."""
    ml = {
        kind: owner.call("POST", f"/_plugins/_ml/{kind}/_search", {}, ignore=404)
        .get("hits", {})
        .get("hits", [])
        for kind in ("models", "connectors", "model_groups")
    }
    pipelines = owner.call("GET", "/_ingest/pipeline", ignore=404)
    return (
        ml,
        pipelines,
        owner.call("GET", "/_cluster/settings"),
        owner.call("GET", f"/{index}/_settings"),
    )


def count_parts(owner, index):
    return {kind: len(hits) for kind, hits in everything(owner, index)[0].items() if hits}


def test_a_bulk_is_written_once_with_a_workers_own_fields(cli, owner, state, index, tmp_path):
    twin, topics = f"{index}-twin", tmp_path / "topics.txt"
    topics.write_text("Home > Heating\nHome > Baking\nMedicine\nSoftware\n")
    facets = tmp_path / "facets.csv"
    facets.write_text("label,match\nCity,words\nCity > Berlin,\n")
    sources = sample(60) | {"pump": {"text": f"{PUMP} Heating is cheap in Berlin."}}
    with cli.worker(tmp_path, concurrency=1):
        for name in (index, twin):
            owner.create(name)
            cli(
                "watch",
                name,
                "--fields",
                "title^2,text",
                "--topics",
                topics,
                "--facet-list",
                facets,
            )
        eventually(lambda: all(find_watch(state, name).topics for name in (index, twin)), 120)
        with tagger(cli) as url:
            cli("pipeline", index, "--url", url, "--install")
            owner.fill(index, sources)
        tagged = owner.sources(index)
        assert all(is_current(state, index, source) for source in tagged.values())
        assert "heat pump" in owner.facets(index, 1000)
        assert "Heating" in owner.facets(index, 1000, "keyphrases_topics")
        assert "Berlin" in owner.facets(index, 1000, "keyphrases_names.place")
        assert tagged["pump"]["keyphrases_paths"] == {"lvl0": ["Home"], "lvl1": ["Home > Heating"]}
        assert tagged["pump"]["keyphrases_facets"] == {"city": ["Berlin"]}

        owner.fill(twin, sample(10) | {"pump": sources["pump"]})
        cli("pause", index)
        # `serve` is down now, and no tag or path of the older text may stay.
        owner.put(index, "late", tagged["pump"] | {"text": PUMP})
        assert owner.get(index, "late")["_source"] == {"text": PUMP}
        cli("resume", index)
        cli("backfill", twin, "--wait")
        cli("backfill", index, "--wait")
    assert "heat pump" in owner.tags(index, "late")
    assert owner.writes(index) == len(sources) + 2
    both = find_watch(state, twin), find_watch(state, index)
    # Each watch has a fit of its own, and names it in its stamps.
    own = [(w.mark, f"fit_{w.topics.number}", w.wanted.fingerprints["topics"]) for w in both]
    for id_, by_worker in owner.sources(twin).items():
        as_json = json.dumps(by_worker, sort_keys=True)  # 1.0 is not 1 here.
        for twins, ours in zip(*own, strict=True):
            as_json = as_json.replace(twins, ours)
        assert as_json == json.dumps(tagged[id_], sort_keys=True)


def test_text_stays_text_and_old_tags_never_stay(cli, owner, state, index, tmp_path):
    odd = [
        "${parameters.request} ${parameters.x} ${credential.token} ${HOME} %24 100%25 $",
        '"quoted" \\ \\" {"a": [1]} {{text}} {{{_id}}} \n\t é 字 😀 </b>',
    ]
    sources = {
        **{f"odd{n}": {"text": f"{PUMP} {text}"} for n, text in enumerate(odd)},
        "json": {"text": json.dumps({"note": PUMP})},
        "dotted": {"notes.text": PUMP},
        "nested": {"notes": [{"text": PUMP, "${parameters.x}": 1}, {"text": [BREAD, None]}]},
        "number": {"text": 7, "title": "Seven"},
    }
    owner.create(index, mappings={"dynamic": False, "_source": {"excludes": ["vector"]}})
    tag = "{{_id}} ${parameters.x} {{{"
    (tmp_path / "synonyms.txt").write_text(f"heat pump => {tag}\n")
    cli(
        "watch",
        index,
        "--fields",
        "text,notes.text",
        "--write-back",
        "off",
        "--language",
        "en",
        "--synonyms",
        tmp_path / "synonyms.txt",
    )
    ours = own_fields(find_watch(state, index))
    with tagger(cli) as url:
        cli("pipeline", index, "--url", url, "--install")
        owner.fill(index, sources)
        stored = owner.sources(index)
        for id_, source in stored.items():
            assert {key: source[key] for key in source if key not in ours} == sources[id_]
            assert is_current(state, index, source), id_
        assert tag in stored["dotted"]["keyphrases"]

        # An upsert of another field brings no text, and leaves the tags alone.
        upsert = {"_op_type": "update", "_id": "dotted", "doc": {"n": 1}, "doc_as_upsert": True}
        helpers.bulk(owner.client, [upsert], index=index)
        assert tag in owner.tags(index, "dotted")

        edited = stored["odd0"] | {"text": BREAD}
        owner.put(index, "odd0", edited, version=500, version_type="external")
        assert "sourdough starter" in owner.tags(index, "odd0")
        assert owner.get(index, "odd0")["_version"] == 500

        # The pipeline does not send the title.
        assert "--install" in cli("watch", index, "--fields", "text,title").out
        owner.put(index, "odd0", edited)
        assert owner.get(index, "odd0")["_source"] == {"text": BREAD}


def refusing_first_deletions():
    """As the plugin does while a model's change of state is still on its way."""
    refused = set()

    def rule(request, forward):
        if request.method != "DELETE" or "/_ml/" not in request.path or request.path in refused:
            return forward()
        refused.add(request.path)
        return error(400, "status_exception")

    return rule


def test_it_keeps_what_the_owner_has_and_takes_all_out_again(cli, search, owner, index):
    for name, field in (("default", "seen"), ("final", "text")):
        steps = [{"set": {"field": field, "value": BREAD}}]
        owner.call("PUT", f"/_ingest/pipeline/{index}-{name}", {"processors": steps})
    owner.create(index, settings={f"{n}_pipeline": f"{index}-{n}" for n in ("default", "final")})
    owner.call("PUT", "/_cluster/settings", {"persistent": {TRUSTED: ["^https://mine/.*$"]}})
    cli("watch", index, "--fields", "text")
    before = everything(owner, index)

    printed = cli("pipeline", index, "--url", "http://tagger:8000").out
    assert "ml_inference" in printed
    assert TOKEN not in printed
    nobody = f"http://127.0.0.1:{free_port()}"
    with Proxy(search.url) as proxy:
        proxy.rule = refusing_first_deletions()
        said = cli.but(search_url=proxy.url).refusal(
            "pipeline", index, "--url", nobody, "--install"
        )
    assert "gets no tags" in said
    assert "Nothing was changed" in said
    eventually(lambda: everything(owner, index) == before)

    with tagger(cli) as url:
        for _ in range(2):
            cli("pipeline", index, "--url", url, "--install")
        eventually(lambda: count_parts(owner, index) == {"models": 1, "model_groups": 1})
        installed = everything(owner, index)
        assert "https://mine/" in json.dumps(installed[2])
        assert "gets no tags" in cli.but(token="wrong").refusal(
            "pipeline", index, "--url", url, "--install"
        )
        owner.put(index, "1", {"text": PUMP}, pipeline="_none")
        assert "sourdough starter" in owner.tags(index, "1")
        owner.put(index, "2", {"text": PUMP})
        assert owner.get(index, "2")["_source"]["seen"] == BREAD

    assert "--remove" in cli.refusal("unwatch", index)
    final = installed[3][index]["settings"]["index"]["final_pipeline"]
    template = {
        "index_patterns": [f"{index}-x*"],
        "template": {"settings": {"final_pipeline": final}},
    }
    owner.call("PUT", f"/_index_template/{index}", template)
    assert "template" in cli.refusal("pipeline", index, "--remove")
    owner.call("DELETE", f"/_index_template/{index}")
    cli("pipeline", index, "--remove")
    eventually(lambda: everything(owner, index) == before)


@pytest.fixture
def model_access_control(owner):
    owner.call("PUT", "/_cluster/settings", {"persistent": {ACCESS_CONTROL: True}})
    yield
    owner.call("PUT", "/_cluster/settings", {"persistent": {ACCESS_CONTROL: None}})


def application(search, index, name, further_role=None):
    """A user who may only write documents."""
    actions = ["indices:data/write/index", "indices:data/write/bulk*"]
    role = {
        "cluster_permissions": [
            "indices:data/write/bulk",
            *(further_role or {}).get("cluster_permissions", []),
        ],
        "index_permissions": [{"index_patterns": [index], "allowed_actions": actions}],
    }
    return Owner(search.add_user(f"{index}-{name}", role))


def test_an_ordinary_writer_needs_the_printed_role_and_status_says_so(
    model_access_control, cli, search, owner, state, index
):
    owner.create(index, mappings={"properties": {"text": {"type": "text"}}})
    cli("watch", index, "--fields", "text", "--write-back", "off")
    role = cli("privileges", index, "--for", "writer").json
    lacking, allowed = application(search, index, "a"), application(search, index, "b", role)
    with tagger(cli) as url:
        assert json.dumps(role) in cli("pipeline", index, "--url", url, "--install").err
        lacking.put(index, "1", {"text": PUMP}, refresh="true")
        source = owner.get(index, "1")["_source"]
        assert source.keys() == {"text", "keyphrases_meta"} and source["text"] == PUMP
        assert not is_current(state, index, source)
        assert cli.status(index)["reasons"] == {"failed": {"writer_forbidden": 1}}
        said = cli("status", index).out
        assert "needs attention" in said and role["cluster_permissions"][0] in said

        allowed.put(index, "1", source, refresh="true")
        assert "heat pump" in owner.tags(index, "1")
        assert cli.status(index)["reasons"] == {}

        # As after a restart of the cluster: the writer's own call must deploy the model again.
        (model,), _, (group,) = everything(owner, index)[0].values()
        now = owner.call("GET", f"/_plugins/_ml/models/{model['_id']}")  # A search lags behind.
        assert now["model_state"] == "DEPLOYED" and TOKEN not in json.dumps([model, now])
        owner.call("POST", f"/_plugins/_ml/models/{model['_id']}/_undeploy")
        allowed.put(index, "2", {"text": PUMP})
        assert "heat pump" in owner.tags(index, "2")

        owner.call("PUT", f"/_plugins/_ml/model_groups/{group['_id']}", {"access_mode": "private"})
        allowed.put(index, "3", {"text": PUMP})
        assert owner.stamp(index, "3")["reason"] == "writer_forbidden"

    owner.put(index, "4", {"text": PUMP}, refresh="true")  # `serve` is down now.
    assert "the pipeline did not tag: 1." in cli("status", index).out
    watch(state, index, write_back="on")
    Steps(state, index).run_all()
    assert owner.tags(index, "3") == ["tag"]


def test_a_pattern_passes_the_plugins_rule_and_its_refusal_is_shown(
    cli, search, owner, state, index
):
    """From OpenSearch 3.1 a name or a description may hold only these characters."""
    pattern = f"{index}-*"
    owner.create(f"{index}-1")
    watch(state, pattern)
    printed = cli("pipeline", pattern, "--url", "http://127.0.0.1:1").out
    sent_to_plugin = "".join(r for r in printed.split("\n\n") if r.startswith("POST /_plugins/_ml"))
    texts = re.findall(r'"(?:name|description)": "(.*)"', sent_to_plugin)
    assert texts and all(re.fullmatch(r"""[\w\s.,!?():@\-/'"]*""", text) for text in texts)

    def refusing(request, forward):
        reason = {"type": "action_request_validation_exception", "reason": f"Not so: {TOKEN}"}
        return (400, {"error": reason}) if "/models/_register" in request.path else forward()

    with Proxy(search.url) as proxy:
        proxy.rule = refusing
        through = cli.but(search_url=proxy.url)
        said = through.refusal("pipeline", pattern, "--url", proxy.url, "--install")
    assert "Not so: <ATTENTIONRANK_TOKEN>" in said and "Nothing was changed" in said
