"""A watch that keeps df and never writes a document, and what `pipeline` prints for it."""

import pytest

from harness.owner import PUMP, eventually, sample

OFF = ("--fields", "text", "--write-back", "off")


def df_documents(cli, index):
    return (cli.status(index)["df"] or {}).get("documents")


def test_it_keeps_df_for_an_index_that_we_must_not_update(no_model, owner, index):
    owner.create(index, mappings={"_source": {"excludes": ["vector"]}})
    owner.put(index, "x", {"text": PUMP}, version=1_700_000, version_type="external")
    owner.fill(index, sample(100))
    assert "--write-back off" in no_model.refusal("watch", index, "--fields", "text")
    no_model("watch", index, *OFF)
    eventually(lambda: df_documents(no_model, index) == 101)
    owner.fill(index, sample(20, start=100))
    eventually(lambda: df_documents(no_model, index) == 121)

    for command in (["backfill"], ["retag"], ["unwatch", "--remove-tags"]):
        assert "Write-back is off" in no_model.refusal(*command, index)
    assert "filters its `_source`" in no_model.refusal("watch", index, "--write-back", "on")
    status = no_model.status(index)
    assert (status["write_back"], status["paused"], status["blocking"]) == (False, False, [])
    assert not any(status["waiting"].values())
    assert "write-back off" in no_model("status", index).out
    no_model("unwatch", index)
    assert owner.writes(index) == 121


def test_turning_it_on_tags_what_was_written_meanwhile(cli, owner, state, index):
    owner.create(index)
    cli("watch", index, "--fields", "text", "--topics", "off", "--names", "off")
    cli("watch", index, "--write-back", "off")
    owner.put(index, "1", {"text": PUMP})
    eventually(lambda: cli.status(index)["df"])
    assert not owner.stamp(index, "1")
    cli("watch", index, "--write-back", "on")
    eventually(lambda: "heat pump" in owner.tags(index, "1"))


@pytest.mark.parametrize(
    "source", [{"enabled": False}, {"excludes": ["te*"]}, {"includes": ["title"]}]
)
def test_text_that_cannot_be_read_is_refused_still(idle, owner, index, source):
    owner.create(index, mappings={"_source": source})
    owner.fill(index, {"1": {"text": PUMP}})
    assert "text cannot be read" in idle.refusal("watch", index, *OFF)


def test_printing_the_pipeline_needs_no_plugin_and_changes_nothing(idle, owner, state, index):
    owner.create(index)
    idle("watch", index, *OFF)
    settings = owner.call("GET", f"/{index}/_settings")
    printed = idle.but(token="s3cret")("pipeline", index, "--url", "http://tagger:8000/").out
    assert "http://tagger:8000/api/ingest" in printed
    assert ("ml_inference" if state.engine.dialect.is_opensearch else "Logstash") in printed
    assert "s3cret" not in printed
    assert owner.call("GET", f"/{index}/_settings") == settings
    for url in ("tagger:8000", "http://me:s3cret@tagger", "http://tagger/${x}", 'http://t/"'):
        assert "--url must" in idle.refusal("pipeline", index, "--url", url)
    idle("watch", index, "--query", '{"term": {"type": "news"}}')
    assert "only some documents" in idle.refusal("pipeline", index, "--url", "http://tagger")
