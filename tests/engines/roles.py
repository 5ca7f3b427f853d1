"""Roles, and what else differs on Elasticsearch and on OpenSearch with its security plugin.

The test module of each of the two imports these tests, so that it starts its server only once.
"""

import copy
import re
from uuid import uuid4

import pytest
from opensearchpy import AuthorizationException

from attentionrank_indexer.cluster.client import Engine, raise_if_forbidden
from attentionrank_indexer.cluster.connection import Connection
from attentionrank_indexer.cluster.privileges import WHOLE_WRITE
from attentionrank_indexer.errors import Forbidden, IndexerError
from attentionrank_indexer.watches.store import State
from attentionrank_indexer.watches.watch import Recipe
from harness.owner import BREAD, PUMP, Owner, eventually, sample
from tests.support.raw import get_raw, put_raw
from tests.support.site import serving
from tests.support.steps import Steps, watch

# The first run also fetches the servers.
pytestmark = [pytest.mark.slow, pytest.mark.timeout(900)]
# The lists of a role, in Elasticsearch's words and in OpenSearch's.
ON_CLUSTER = ("cluster", "cluster_permissions")
ENTRIES = ("indices", "index_permissions")
ON_INDEX = ("privileges", "allowed_actions")


@pytest.fixture
def is_opensearch(engine_name):
    return engine_name.startswith("opensearch")


@pytest.fixture
def holder(search, idle):
    """The command line of a new user who has this role and nothing more."""
    return lambda role: idle.but(search_url=search.add_user(f"user{uuid4().hex[:8]}", role))


@pytest.fixture
def alias(owner, index):
    owner.create(f"{index}-000001", shards=2, aliases={index: {"is_write_index": True}})
    owner.fill(index, {"pump": {"text": PUMP, "public": True}, "bread": {"text": BREAD}})
    return index


def state_of(user):
    """For a test that needs no model, which the command line would load."""
    return State(Engine(Connection(user.settings["search_url"])), user.settings["state_index"])


def part(of, names):
    return next(of[name] for name in names if name in of)


def lesser_roles(role):
    """Each privilege, with the role that lacks only it."""
    lists = [lambda role: part(role, ON_CLUSTER)] + [
        lambda role, n=n: part(part(role, ENTRIES)[n], ON_INDEX) for n in range(2)
    ]
    for privileges_of in lists:
        for privilege in privileges_of(role):
            lesser = copy.deepcopy(role)
            privileges_of(lesser).remove(privilege)
            entries = part(lesser, ENTRIES)
            entries[:] = [entry for entry in entries if part(entry, ON_INDEX)]
            yield privilege, lesser


def restricted(role, **restrictions):
    role = copy.deepcopy(role)
    part(role, ENTRIES)[0].update(restrictions)
    return role


def hiding_documents(role, is_opensearch):
    query = '{"term": {"public": true}}'
    return restricted(role, **{"dls" if is_opensearch else "query": query})


def hiding_text(role, is_opensearch):
    if is_opensearch:
        return restricted(role, fls=["~text"])
    return restricted(role, field_security={"grant": ["*"], "except": ["text"]})


def assert_untouched(owner, index, writes):
    assert owner.writes(index) == writes
    for member in owner.call("GET", f"/{index}/_mapping").values():
        assert "keyphrases" not in member["mappings"]["properties"]
    assert not owner.call("GET", f"/{index}.state*/_alias", expand_wildcards="all")


def assert_only_the_teacher_teaches(reader, teacher, owner, alias):
    topic = next(t["label"] for t in reader("topics", alias, "--json").lines if not t["parents"])
    given = {"index": alias, "examples": [{"id": "bread", "topics": [topic]}], "apply": True}
    with serving(**reader.settings) as reading, serving(**teacher.settings) as teaching:

        def stored():
            reply = reading.get("/api/examples", params={"index": alias}).json()
            return [(example["id"], example["topics"]) for example in reply["examples"]]

        refusal = reading.post("/api/examples", json=given)
        assert refusal.status_code == 403 and "--for teacher" in refusal.text and not stored()
        assert "This page is read-only" in reading.get("/teach").text
        assert reading.get("/teach/next", params={"index": alias, "editor": "a"}).json()["document"]
        assert 'id="read-only"' not in teaching.get("/teach").text
        assert teaching.post("/api/examples", json=given).json() == {"stored": 1}
        assert stored() == [("bread", [topic])]
        eventually(lambda: owner.topics(f"{alias}-000001", "bread") == [topic])

        # A deeper list needs a new field, which the worker must map, since a teacher may not.
        address, above = f"/topics/edit?index={alias}", ""
        assert reading.post(address, data={"action": "add", "label": "A"}).status_code == 403
        for label in "ABCD":
            teaching.post(address, data={"action": "add", "label": label, "to": above})
            above = label
        teaching.post(address, data={"action": "move", "label": topic, "to": above})
        checked = teaching.get(f"/topics/apply?index={alias}").text
        seen = re.search(r'name="seen" value="(\w+)"', checked)[1]
        assert 'id="forecast"' in checked
        applied = teaching.post(f"/topics/apply?index={alias}", data={"seen": seen})
        assert teaching.get(applied.headers["location"]).status_code == 200
    query = {"query": {"term": {"keyphrases_paths.lvl4": f"A > B > C > D > {topic}"}}}
    eventually(lambda: owner.call("POST", f"/{alias}/_count", query)["count"])


def test_the_printed_roles_do_the_whole_job(idle, holder, owner, alias, is_opensearch, tmp_path):
    owner.fill(alias, sample(110))
    before = owner.sources(alias)
    tagger = holder(idle("privileges", alias).json)
    reader_role = idle("privileges", alias, "--for", "reader").json
    with tagger.worker(tmp_path, concurrency=1):
        tagger("backfill", alias, "--fields", "text", "--wait")
        status = tagger.status(alias)
        assert (status["stamped"], status["blocking"], status["advice"]) == (112, [], [])
        assert status["df"]["in_use"]

        owner.call("POST", f"/{alias}/_rollover")
        owner.put(alias, "new", {"text": PUMP})
        eventually(lambda: "heat pump" in owner.tags(f"{alias}-000002", "new"))

        reader = holder(reader_role)
        assert reader("search", alias, "--tag", "heat pump", "--json").json["total"] >= 1
        assert reader("phrases", alias).out
        with serving(**reader.settings) as web:
            assert "heat pump" in web.get("/", params={"query": "pump"}).text
            assert 'class="examples"' in web.get("/topics").text
        teacher = holder(idle("privileges", alias, "--for", "teacher").json)
        assert_only_the_teacher_teaches(reader, teacher, owner, alias)
        # The manual warns of this: a role must hide our fields along with their source.
        blinkered = holder(hiding_text(reader_role, is_opensearch))
        assert "sourdough starter" in blinkered("search", alias, "--tag", "sourdough starter").out

        if is_opensearch:
            tagger("unwatch", alias, "--remove-tags")
            assert owner.sources(alias) == before | {"new": {"text": PUMP}}
        else:  # This build has no Painless.
            assert "inline Painless scripts" in tagger.refusal("unwatch", alias, "--remove-tags")
            assert not tagger.status(alias)["paused"]
            assert tagger.status(alias)["stamped"] >= 112
            tagger("unwatch", alias)


def test_the_role_cannot_delete_or_add(idle, holder, owner, alias):
    intruder = Owner(holder(idle("privileges", alias).json).settings["search_url"])
    member = f"/{alias}-000001"
    for request in (
        ("DELETE", member),
        ("DELETE", f"{member}/_doc/pump"),
        ("PUT", f"{member}/_doc/other", {}),
        ("POST", f"{member}/_close"),
    ):
        with pytest.raises(AuthorizationException):
            intruder.call(*request)
    assert set(owner.sources(alias)) == {"pump", "bread"}


def test_a_number_at_risk_needs_a_role_that_may_write_whole(
    idle, holder, owner, alias, is_opensearch
):
    member, text = f"{alias}-000001", f'{{"text":"{PUMP}","amount":12345678901.123456789012}}'
    put_raw(owner, member, {"exact": text, "plain": f'{{"text":"{PUMP}","amount":19.90}}'})
    role = idle("privileges", alias).json
    tagger = state_of(holder(role))
    watch(tagger, alias, backfill=True)
    Steps(tagger, alias).run_all()
    assert get_raw(owner, member, "exact") == text and owner.tags(member, "plain") == ["tag"]
    said = " ".join(idle("failures", alias).out.split())
    assert "exact" in said and "field amount" in said and f"Grant {WHOLE_WRITE}" in said

    part(part(role, ENTRIES)[0], ON_INDEX).append(WHOLE_WRITE)
    idle("retag", alias, "--failed")
    with pytest.raises(Forbidden):  # It would write the document back without its text.
        Steps(state_of(holder(hiding_text(role, is_opensearch))), alias).run_all()
    assert get_raw(owner, member, "exact") == text
    Steps(state_of(holder(role)), alias).run_all()
    assert get_raw(owner, member, "exact").startswith(f'{text[:-1]},"keyphrases":["tag"]')


def test_a_source_field_without_text_search_fails_no_search(idle, owner, state, index):
    """Elasticsearch's `semantic_text` is such a field for `multi_match`, as `binary` is."""
    owner.create(index, mappings={"properties": {"scan": {"type": "binary"}}})
    owner.fill(index, {"pump": {"text": PUMP, "scan": "cHVtcA=="}})
    watch(state, index, fields={"text": 1, "scan": 1})
    for typed in ("winter pump", "winter zeppelin", '"heat pump"'):
        assert idle("search", index, typed, "--json").json["total"] == 1


def test_each_privilege_is_needed_and_named_before_any_write(idle, holder, owner, alias):
    for privilege, role in lesser_roles(idle("privileges", alias).json):
        if "field_caps" in privilege:
            continue  # Only a search needs it, as the next test shows.
        with pytest.raises(IndexerError, match="attentionrank privileges") as refusal:
            watch(state_of(holder(role)), alias)
        named = f"{alias}.state" if privilege in ("all", "indices_all") else privilege
        assert named in str(refusal.value)
        assert_untouched(owner, alias, writes=2)


def test_a_reader_is_told_what_they_lack(idle, holder, owner, alias):
    owner.fill(alias, {"notes": {"notes": {"text": PUMP}}})
    idle("watch", alias, "--fields", "text,notes.text")  # A dotted field may be a nested one.
    for privilege, role in lesser_roles(idle("privileges", alias, "--for", "reader").json):
        with serving(**holder(role).settings) as web:
            page = web.get("/", params={"query": "pump"})
        assert page.status_code == 503, privilege
        assert privilege.rstrip("*") in page.text.partition("Grant ")[2]
        assert "health" not in page.text


def test_a_teacher_changes_records_and_no_document(idle, holder, state, alias):
    watch(state, alias)
    role, member = idle("privileges", alias, "--for", "teacher").json, f"{alias}-000001"

    def teach(role):
        state = state_of(holder(role))
        engine, note = state.engine, Recipe(key="k", watch_id="w", settings={})
        found = engine.request("POST", f"/{member}/_mget", {"ids": ["pump"]})["docs"][0]
        raise_if_forbidden(found.get("error", {}), "reading by id")
        assert found["_source"]["text"] == PUMP
        state.put(note)
        state.update(Recipe, "k", lambda stored: stored.settings.update(n=1))
        engine.refresh(state.index)
        assert state.get_many(Recipe, state.keys(Recipe, "w"))["k"].settings == {"n": 1}
        state.delete(Recipe, ["k"])
        assert state.create(note)
        return engine

    engine = teach(role)
    for request in (
        ("POST", f"/{member}/_update/pump", {"doc": {"n": 1}}),
        ("DELETE", f"/{member}/_doc/pump"),
        ("DELETE", f"/{alias}.state"),
    ):
        with pytest.raises(Forbidden):
            engine.request(*request)
    with pytest.raises(Forbidden, match="attentionrank privileges"):
        teach(idle("privileges", alias, "--for", "reader").json)


def test_roles_that_hide_something_are_refused_by_name(idle, holder, owner, alias, is_opensearch):
    role = idle("privileges", alias).json
    causes = {
        "Document-level security": hiding_documents(role, is_opensearch),
        "ield-level security": hiding_text(role, is_opensearch),
    }
    if is_opensearch:
        causes["masked fields"] = restricted(role, masked_fields=["text"])
    users = {cause: holder(role) for cause, role in causes.items()}
    for cause, user in users.items():
        for write_back in ("on", "off"):
            with pytest.raises(IndexerError, match=cause):
                watch(state_of(user), alias, write_back=write_back)
    assert_untouched(owner, alias, writes=2)

    idle("watch", alias, "--fields", "text")
    for cause, user in users.items():
        assert cause in user.refusal("backfill", alias, "--wait")
    assert "Document-level security" in users["Document-level security"]("status", alias).out


def test_a_worker_that_cannot_see_a_document_does_not_pass_it(
    idle, holder, owner, alias, is_opensearch, tmp_path
):
    idle("watch", alias, "--fields", "text")
    owner.put(alias, "secret", {"text": BREAD})
    tagger = holder(hiding_documents(idle("privileges", alias).json, is_opensearch))
    with tagger.worker(tmp_path, concurrency=1):
        eventually(lambda: "Document-level security" in idle.blocking(alias))
    assert idle.status(alias)["waiting"]["live"] == 1


def test_without_write_back_the_role_only_reads(idle, holder, owner, alias):
    idle("watch", alias, "--fields", "text", "--write-back", "off")
    role = idle("privileges", alias).json
    idle("unwatch", alias)
    assert not [p for p in part(part(role, ENTRIES)[0], ON_INDEX) if "write" in p or "put" in p]
    owner.call("POST", f"/{alias}/_rollover")
    user = holder(role)
    assert "not mapped" in user("watch", alias, "--fields", "text", "--write-back", "off").err
    assert user.status(alias)["documents"] == 2
    assert "Grant" in user.refusal("watch", alias, "--write-back", "on")
    user("unwatch", alias)
