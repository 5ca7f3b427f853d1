import pytest

from attentionrank_worker.demo.process import free_port
from harness.owner import PUMP
from harness.proxy import Proxy, error


@pytest.mark.parametrize(
    ("mappings", "source", "cause"),
    [
        ({"_source": {"enabled": False}}, {}, "`_source` disabled"),
        ({"_source": {"excludes": ["vector"]}}, {}, "filters its `_source`"),
        ({"_source": {"includes": ["text"]}}, {}, "filters its `_source`"),
        ({}, {"keyphrases": "mine"}, "mapped as text"),
        ({}, {"keyphrases_meta": {"by": "me"}}, "not mapped as our stamp"),
        ({"properties": {"keyphrases": {"type": "keyword"}}}, {"keyphrases": ["mine"]}, "not ours"),
        ({"dynamic": False}, {"keyphrases": ["mine"]}, "not ours"),
    ],
)
def test_an_index_that_we_would_harm_is_refused_untouched(
    idle, owner, index, mappings, source, cause
):
    owner.create(index, mappings=mappings)
    owner.fill(index, {"1": {"text": PUMP, **source}})
    mapping = owner.call("GET", f"/{index}/_mapping")
    assert cause in idle.refusal("watch", index, "--fields", "text")
    assert owner.call("GET", f"/{index}/_mapping") == mapping
    assert idle("status", "--json").json["watches"] == []


def test_wrong_names_each_give_one_line(idle, owner, index):
    owner.fill(index, {"1": {"body": PUMP, "author": {"name": "x"}}})
    assert "no index" in idle.refusal("watch", f"{index}-nope", "--fields", "body")
    assert "choose from: body" in idle.refusal("watch", index, "--fields", "bodi")
    assert "author.name" in idle.refusal("watch", index, "--fields", "author")
    assert "no text field" in idle.refusal("watch", index, "--fields", "body.keyword")
    assert "cannot be a source" in idle.refusal("watch", index, "--fields", "keyphrases")
    assert "weights above 0" in idle.refusal("watch", index, "--fields", "body^x")
    assert "--fields" in idle.refusal("watch", index)
    assert "JSON" in idle.refusal("watch", index, "--fields", "body", "--query", "a:b")
    assert "rejects" in idle.refusal("watch", index, "--fields", "body", "--query", '{"trem": {}}')
    assert "does not exist" in idle.refusal(
        "watch", index, "--fields", "body", "--model", "./nowhere"
    )
    assert "own state index" in idle.refusal("watch", f"{index}.state", "--fields", "key")
    for command in (
        "backfill",
        "status",
        "search",
        "pause",
        "resume",
        "retag",
        "unwatch",
        "failures",
    ):
        assert "is not watched" in idle.refusal(command, index)


@pytest.mark.parametrize("command", [["status"], ["worker"], ["backfill", "x", "--wait"]])
def test_unreachable_servers_give_one_line_without_secrets(idle, command):
    for flag, scheme, name in (
        ("--search-url", "http", "cluster"),
        ("--broker-url", "redis", "broker"),
    ):
        line = idle.refusal(*command, flag, f"{scheme}://me:s3cret@127.0.0.1:{free_port()}")
        assert f"Cannot reach the {name}" in line
        assert "s3cret" not in line
        assert "s3cret" not in idle.refusal(*command, flag, f"{scheme}://me:s3cret/x@127.0.0.1")


def test_bad_settings_are_named(offline):
    assert "ATTENTIONRANK_TIMEOUT" in offline.but(timeout="soon").refusal("status")
    assert "PASSWORD_FILE" in offline.but(password_file="/no/such").refusal("status")


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        ((200, {"version": {"number": "8.11.0", "build_flavor": "serverless"}}), "serverless"),
        (error(404, "not_found"), "serverless"),
        ((200, {"version": {"number": "7.9.3"}}), "7.10 or later"),
        ((200, {"hello": "world"}), "not OpenSearch"),
    ],
)
def test_a_service_that_lacks_what_we_need_is_named(idle, search, reply, cause):
    with Proxy(search.url) as proxy:
        proxy.rule = lambda *_: reply
        assert cause in idle.but(search_url=proxy.url).refusal("watch", "x", "--fields", "text")


def test_a_pull_based_index_is_refused_with_the_cure(idle, search, owner, index):
    """A real one needs Kafka or Kinesis, so the proxy adds its setting."""

    def pull_based(request, forward):
        status, reply = forward()
        for facts in reply.get("metadata", {}).get("indices", {}).values():
            facts["settings"]["index"]["ingestion_source"] = {"type": "kafka"}
        return status, reply

    owner.fill(index, {"1": {"text": PUMP}})
    with Proxy(search.url) as proxy:
        proxy.rule, cli = pull_based, idle.but(search_url=proxy.url)
        line = cli.refusal("backfill", index, "--fields", "text")
        assert "pull-based" in line and "--write-back off" in line and "/api/extract" in line
        cli("watch", index, "--fields", "text", "--write-back", "off")
        assert "pull-based" in cli.refusal("pipeline", index, "--url", "http://tagger")
    assert owner.writes(index) == 1


def test_external_versions_are_refused_until_acknowledged(cli, owner, index):
    owner.put(
        index, "1", {"text": PUMP}, version=1_700_000, version_type="external", refresh="true"
    )
    assert "--allow-external-versions" in cli.refusal("watch", index, "--fields", "text")
    cli("backfill", index, "--fields", "text", "--allow-external-versions", "--wait")
    assert "heat pump" in owner.tags(index, "1")


def test_two_watches_never_share_a_field(idle, owner, index):
    owner.create(index, aliases={f"{index}-alias": {}})
    idle("watch", index, "--fields", "text")
    assert "already writes keyphrases" in idle.refusal(
        "watch", f"{index}-alias", "--fields", "text"
    )
    idle("watch", f"{index}-alias", "--fields", "text", "--target", "topics")
    assert "Unwatch it" in idle.refusal("watch", index, "--target", "other")
    idle("unwatch", index)
    idle("watch", f"{index}*", "--fields", "text")
