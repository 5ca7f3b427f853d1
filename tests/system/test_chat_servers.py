"""What the servers of language models do, played by a stand-in. These tests need no engine."""

import json

import jsonschema
import pytest

from attentionrank.taxonomy import Taxonomy, Topic
from attentionrank_indexer.documents.content import Address
from attentionrank_worker.teaching.chat_server import is_local, object_schema
from attentionrank_worker.teaching.language_model import LanguageModel, Prompt
from attentionrank_worker.teaching.model_labelling import AskedList, Labelling
from attentionrank_worker.teaching.watch_queue import Proposed, Question
from tests.support.chat_stand_in import KEY, completion, error, stand_in

SCHEMA = object_schema({"topics": {"type": "array", "items": {"enum": ["A", "B"]}, "maxItems": 2}})
ANSWER, DRAFT = {"topics": ["A"]}, '{"topics": ["B"]}'
GOOD = json.dumps(ANSWER)


@pytest.fixture
def server():
    with stand_in() as server:
        yield server


def ask(url, *texts):
    """The JSON of the replies that were handed on, and the tally."""
    replies, prompts = [], [Prompt(text, SCHEMA) for text in texts or ["Which?"]]
    tally = LanguageModel(url, "tiny", KEY).ask_each(prompts, lambda _, r: not replies.append(r))
    return replies, tally


@pytest.mark.parametrize(
    ("refusals", "sent"),
    [
        ({}, "temperature json_schema maxItems max_tokens"),
        ({"temperature": error("`temperature` is deprecated")}, "json_schema maxItems max_tokens"),
        ({"temperature": error("Bad request")}, "json_schema maxItems max_tokens"),
        ({"maxItems": error("maxItems is not supported")}, "temperature json_schema max_tokens"),
        ({"json_schema": error("Unknown response_format", 422)}, "temperature max_tokens"),
        ({"json_schema": error("JSON schema conversion failed", 500)}, "temperature max_tokens"),
        ({"json_schema": error("Bad request")}, "max_tokens"),
        (
            {"max_tokens": error("Use max_completion_tokens"), "temperature": error("temperature")},
            "json_schema maxItems max_completion_tokens",
        ),
        ({"_tokens": error("You requested too many tokens")}, "temperature json_schema maxItems"),
    ],
)
def test_only_what_a_server_refuses_is_left_out(server, refusals, sent):
    def answer(call):
        return next((no for word, no in refusals.items() if word in str(call.body)), GOOD)

    server.answer = answer
    assert ask(server.url, "first", "second")[0] == [ANSWER, ANSWER]
    [second] = [str(call.body) for call in server.calls if call.prompt == "second"]
    options = ["temperature", "json_schema", "maxItems", "max_tokens", "max_completion_tokens"]
    assert [option for option in options if option in second] == sent.split()


def test_a_refused_prompt_costs_the_next_no_option(server):
    too_long = error("The request exceeds the available context size")
    server.answer = lambda call: too_long if call.prompt == "long" else GOOD
    replies, tally = ask(server.url, "long", "short")
    assert replies == [ANSWER] and "too long for it" in tally.last_failure
    assert server.calls[-1].body.keys() == server.calls[0].body.keys()


def test_a_wrong_key_is_named_whatever_the_status(server):
    server.script = [(400, [error(f"Please pass a valid API key, not {KEY}")[1]])]
    stopped = ask(server.url)[1].stopped
    assert stopped.endswith("400. Check ATTENTIONRANK_LLM_KEY.") and KEY not in stopped


@pytest.mark.parametrize(
    "cut_off",
    [
        completion("", "length"),
        completion(f"Perhaps {DRAFT}, but", "length"),
        completion(DRAFT, "stop", completion_tokens=600),
    ],
)
def test_a_model_that_thinks_gets_more_tokens(server, cut_off):
    server.answer = lambda call: cut_off if call.body["max_tokens"] < 2000 else GOOD
    assert ask(server.url, "first", "second")[0] == [ANSWER, ANSWER]
    assert [call.body["max_tokens"] for call in server.calls] == [600, 8000, 8000]


def test_a_reply_that_never_ends_is_never_used(server):
    server.answer = lambda _: completion(DRAFT, "length")
    replies, tally = ask(server.url, *"abcde")
    assert (replies, tally.failed) == ([], 3) and "does not finish its reply" in tally.stopped


@pytest.mark.parametrize(
    ("content", "found"),
    [
        (f"<think>{DRAFT}", None),
        (f"{DRAFT}</think>{GOOD}", ANSWER),
        (f"<thought>{DRAFT}</thought>{GOOD}", ANSWER),
        (f"[THINK]{DRAFT}[/THINK]{GOOD}", ANSWER),
        ([{"type": "thinking", "thinking": DRAFT}, {"type": "text", "text": GOOD}], ANSWER),
    ],
)
def test_a_thought_is_no_answer(server, content, found):
    server.script = [completion(content)]
    assert ask(server.url)[0] == [found]


@pytest.mark.parametrize("kept", [4096, 2050])
def test_the_reply_to_a_prompt_that_was_cut_is_not_used(server, kept):
    """Ollama keeps as much as its context holds or, in later versions, half of that."""

    def answer(call):
        tokens = len(call.prompt.split())
        is_cut = tokens > 4096
        return completion(DRAFT if is_cut else GOOD, prompt_tokens=kept if is_cut else tokens)

    server.answer = answer
    whole = ["word " * n for n in (600, 610, 3000, 3100, 2990)]
    replies, tally = ask(server.url, *whole, "a " * 5000, "word " * 9000, whole[0])
    assert (replies, tally.failed) == ([ANSWER] * 6, 2)
    assert f"cuts the prompt to {kept:,} tokens" in tally.last_failure
    assert len(server.calls) == 8 + 4


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost"])
def test_the_environment_sends_nothing_elsewhere_and_adds_no_header(server, monkeypatch, host):
    with stand_in() as proxy:
        for name in ("no_proxy", "NO_PROXY"):
            monkeypatch.delenv(name, raising=False)
        for name in ("http_proxy", "HTTP_PROXY", "ALL_PROXY"):
            monkeypatch.setenv(name, proxy.url.removesuffix("/v1"))
        for name in ("API_KEY", "ADMIN_KEY", "ORG_ID", "PROJECT_ID"):
            monkeypatch.setenv(f"OPENAI_{name}", "foreign")
        monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "authorization: foreign\nX-Team: foreign")
        server.script = [GOOD]
        assert ask(server.url.replace("127.0.0.1", host))[0] == [ANSWER] and not proxy.calls
    headers = server.calls[0].headers
    assert headers["Authorization"] == f"Bearer {KEY}" and "foreign" not in str(headers)


def test_only_a_public_host_is_reached_through_a_proxy():
    assert all(map(is_local, ["::1", "0.0.0.0", "192.168.1.5", "ollama", "host.docker.internal"]))
    assert not any(map(is_local, ["llm.example.com", "localhost.example.com"]))


def test_a_redirect_is_not_followed(server):
    server.script = [307]
    assert "redirects to" in ask(server.url)[1].stopped and len(server.calls) == 1


def labelling(documents=1, **lists):
    guesses = {
        name: Proposed([], asked.taxonomy.topics[::-1][:80]) for name, asked in lists.items()
    }
    addresses = [Address("site", str(number), None) for number in range(documents)]
    return Labelling(
        lists, [Question(address, "Pie", "Bake it.", guesses) for address in addresses]
    )


def test_a_reply_teaches_the_lists_that_it_answers(server):
    topics = Taxonomy([Topic("Baking"), Topic("Egg", match="words")])
    course = AskedList("Course", Taxonomy([Topic("Dessert"), Topic("Soup")]), most=1)
    server.script = [
        '{"topics": ["Baking", "Baking"], "course": ["dessert"]}',
        '{"topics": [], "course": ["Nonsense"]}',
        '{"course": "Soup"}',
        '{"topics": null}',
    ]
    answers = []
    asked = labelling(4, topics=AskedList("Topics", topics), course=course)
    assert asked.run(LanguageModel(server.url, "tiny", None), answers.append).unusable == 1
    assert [(answer.topics, answer.facets) for answer in answers] == [
        (["Baking"], {"course": ["Dessert"]}),
        ([], {}),
        (None, {"course": ["Soup"]}),
    ]
    allows = jsonschema.Draft202012Validator(
        server.calls[0].body["response_format"]["json_schema"]["schema"]
    ).is_valid
    assert allows({"topics": ["Baking"], "course": []})
    assert not allows({"topics": ["Egg"], "course": []})
    assert not allows({"topics": [], "course": ["Dessert", "Soup"]})


def test_a_reply_over_the_owners_limit_teaches_nothing():
    values = [Topic("Dessert"), Topic("Cake", parents=("Dessert",)), Topic("Soup")]
    course = AskedList("Course", Taxonomy(values), most=1)
    assert course.labels_in(["Dessert", "Cake"]) == ["Dessert", "Cake"]
    assert course.labels_in(["Cake", "Soup"]) is None


def test_long_lists_share_one_prompt_with_their_likeliest_values():
    def listed(count):
        topics = [Topic(f"Value {n}", description="Much to say. " * 9) for n in range(count)]
        return AskedList("Title", Taxonomy(topics))

    [prompt] = labelling(a=listed(500), b=listed(3), c=listed(60)).prompts
    a, b, c = (rules["items"]["enum"] for rules in prompt.schema["properties"].values())
    assert len(prompt.text) < 8700 and len(b) == 3 and min(len(a), len(c)) > 25
    assert "Value 499" in a and "Value 59" in c
