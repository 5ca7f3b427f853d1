"""A list of topics, and examples. The texts are model-written."""

import json
from dataclasses import replace

import pytest

from attentionrank import AttentionRankError, CorpusStats, Topic
from attentionrank.corpus import Corpus
from attentionrank.topics import labels, weights
from attentionrank.topics.annotations import Annotations
from attentionrank.topics.assignment import Limits
from attentionrank.topics.fitting import Sampled, TopicRequest
from attentionrank.topics.model import TopicModel
from attentionrank.topics.stems import word_stems
from tests.support.forum import forum
from tests.support.news import SENTENCES

POSTS = forum()
TEXTS = [text for text, _ in POSTS]
MATCH = "The striker scored twice in the second half, and the goalkeeper saved a late penalty in the cup final."
LOAF = "Knead the dough and bake the loaf in a hot oven."
SUBJECTS = [
    Topic("Sport"),
    Topic("Football", ("soccer",), parents=("Sport",)),
    Topic("Tennis", parents=("Sport",)),
    Topic("cooking & BAKING"),
    Topic("Project Heron", description="Our new payroll software for salaries and tax."),
]


def topics_of(extractor, text, stats, top=10):
    return [topic.label for topic in next(extractor.results([text], top, stats)).topics]


@pytest.fixture(scope="module")
def sample(extractor):
    return extractor.read_sample(TEXTS, TopicRequest(["Visa"])).sample


def fitted(extractor, topics, sample=(), **options):
    return CorpusStats(topics=extractor.fit_topics(TopicRequest(topics, **options), sample))


@pytest.mark.parametrize("size", [0, 5, len(TEXTS)])
def test_a_list_is_assigned_by_meaning_whatever_the_sample(extractor, sample, size):
    stats = fitted(extractor, SUBJECTS, sample[:size])
    assert topics_of(extractor, MATCH, stats) == ["Sport", "Football"]
    assert topics_of(extractor, LOAF, stats) == ["cooking & BAKING"]
    payroll = "The payroll software got the tax on my salary wrong."
    assert topics_of(extractor, payroll, stats) == ["Project Heron"]
    assert topics_of(extractor, "The comet's tail points away from the sun.", stats) == []


def test_a_broad_label_needs_no_sample(extractor):
    stats = fitted(extractor, ["Business", "Sport", "Entertainment", "Science", "Politics"])
    report = " ".join(SENTENCES["football"][:5])
    assert topics_of(extractor, report, stats) == ["Sport"]


def test_a_topic_comes_with_its_id_and_all_its_ancestors(extractor):
    (result,) = extractor.results([MATCH], 1, fitted(extractor, SUBJECTS))
    found = [(topic.id, topic.parents) for topic in result.topics]
    assert found == [("sport", ()), ("football", ("Sport",))]


def test_limits_count_before_ancestors(extractor):
    def topics(**limits):
        stats = fitted(extractor, SUBJECTS, limits=Limits(**limits))
        return topics_of(extractor, "Football and tennis: we play soccer, then tennis.", stats)

    assert set(topics()) == {"Sport", "Football", "Tennis"}
    assert topics(most=1) in (["Sport", "Football"], ["Sport", "Tennis"])
    assert topics(least_score=1) == []


@pytest.mark.parametrize(
    ("text", "right", "wrong"),
    [
        ("Oranges are rich in vitamin C. A lack of vitamin C causes scurvy.", ["Vitamin C"], ["Vitamin A", "Vitamin K"]),
        ("Type 2 diabetes often starts late in life, and diet helps.", ["Type 2 diabetes"], ["Type 1 diabetes"]),
        ("The World War II memorial lists those who fell in 1944.", ["World War II"], ["World War I"]),
        ("Our non-smoking rooms have fresh air and a view.", ["Non-smoking rooms"], ["Smoking rooms"]),
        ("A non-profit runs the shelter, and lives on gifts.", ["Charity"], ["Profit"]),
        ("The shepherd keeps one ram with his sheep on the hill farm.", ["Farming"], ["RAM"]),
        ("This laptop has 16 GB of RAM, and the RAM can be upgraded.", ["RAM"], ["Farming"]),
        ("A python swallowed a goat. The snake lives in the jungle.", ["Wildlife"], ["Python (programming language)"]),
        ("The script is written in Python, and calls a library function.", ["Python (programming language)"], ["Python (snake)"]),
        ("Red wine goes well with steak, and this red wine is dry.", ["Red wine"], ["White wine"]),
    ],
)  # fmt: skip
def test_a_label_does_not_bring_its_lookalike(extractor, text, right, wrong):
    stats = fitted(extractor, [*right, *wrong, "Opera", "Taxes"])
    assert topics_of(extractor, text, stats) == right


def test_the_sample_shows_which_words_go_with_a_label(extractor, sample):
    prior = fitted(extractor, ["Visa", "Luggage"], sample).topics.by_language["en"].prior
    typical = prior.vocabulary.stems[prior.calibration.words]
    for word, topic in [("consulate", 0), ("suitcase", 1)]:
        (stem,) = word_stems(word, "en")
        weights = (prior.calibration.word_weights * (typical == stem)).sum(axis=1)
        assert weights[topic] > 0 >= weights[1 - topic]


def test_the_owners_labels_are_learnt(extractor):
    """No label here says what it means."""
    codes = {"visa": "K1", "train": "K2", "luggage": "K2"}
    given = [[codes.get(subject, "K3")] if n < 110 else [] for n, (_, subject) in enumerate(POSTS)]
    given[0] = ["K3", "Rare"]
    stats = extractor.corpus_stats(TEXTS, labels=given)
    found = [topics_of(extractor, text, stats) for text in TEXTS[110:]]
    assert found == [[codes.get(subject, "K3")] for _, subject in POSTS[110:]]
    assert "with each: Rare." in " ".join(stats.topics.advice)


def test_a_list_and_a_few_examples_work_together(extractor):
    """The examples put fridges under Hotels. They do not mention France, which keeps its posts."""
    listed, meant = ["Visa", "Hotels", "France", "Food"], {"visa": "Visa", "fridge": "Hotels"}
    taught = [[meant[s]] if s in meant and n < 42 else [] for n, (_, s) in enumerate(POSTS)]
    fridge = "Can I rent a refrigerator? My food must stay cold in a refrigerator."
    assert topics_of(extractor, fridge, extractor.corpus_stats(TEXTS, listed)) == ["Food"]
    stats = extractor.corpus_stats(TEXTS, listed, labels=taught)
    assert topics_of(extractor, fridge, stats)[0] == "Hotels"
    assert topics_of(extractor, "What should I see in France?", stats) == ["France"]


def test_a_pin_teaches_only_its_own_topic(extractor, sample):
    listed = ["Visa", "Luggage", "Desk 7"]
    pinned = [
        Sampled(
            sampled.summary, Annotations(pinned=["desk 7"] * (subject == "luggage" and n < 120))
        )
        for n, (sampled, (_, subject)) in enumerate(zip(sample, POSTS, strict=True))
    ]
    text = next(text for text, subject in POSTS[120:] if subject == "luggage")
    before, after = (
        {topic.id: topic.score for topic in next(extractor.results([text], 10, stats)).topics}
        for stats in (fitted(extractor, listed, s, limits=Limits(3, 0)) for s in (sample, pinned))
    )
    assert after["desk 7"] > 1.5 * before["desk 7"] and after["luggage"] > 0.9 > after["visa"]


def test_thousands_of_labels_are_learnt(extractor, sample):
    labelled = [
        Sampled(sampled.summary, Annotations(labels=[f"{n}-{m}" for m in range(32)]))
        for n, sampled in enumerate(sample)
    ]
    assert len(extractor.fit_topics(TopicRequest("labels"), labelled).topics) == 5120


def test_a_new_label_or_parent_moves_no_document(extractor, sample):
    model = fitted(extractor, ["Visa", "Luggage", "Train"], sample).topics
    renamed = [
        Topic("Papers", id="visa"),
        Topic("Luggage", parents=("Train",)),
        Topic("Train"),
    ]
    stats = CorpusStats(topics=replace(model, owners_list=renamed))
    assert topics_of(extractor, TEXTS[1], stats) == ["Papers"]
    assert topics_of(extractor, "The airline lost my luggage.", stats) == ["Train", "Luggage"]


def test_topics_depend_on_the_text_and_the_stored_model_alone(extractor):
    annotations = [Annotations(labels=[subject] * (n < 30)) for n, (_, subject) in enumerate(POSTS)]
    with Corpus(
        extractor, TEXTS, TopicRequest(["Visa", "Train", "Luggage"]), annotations
    ) as corpus:
        first = [outcome.result for outcome in corpus.outcomes(10)][40:48]
    stored = json.loads(json.dumps(corpus.stats.topics.as_json()))
    stats = CorpusStats(corpus.stats.by_language, TopicModel.from_json(stored, extractor.embedder))
    assert list(extractor.results(TEXTS[47:39:-1], stats=stats)) == first[::-1]


def test_another_encoder_gets_a_method_without_fitted_weights(extractor, sample, monkeypatch):
    stored = weights._stored() | {"fitted_for": []}
    monkeypatch.setattr(weights, "_stored", lambda: stored)
    weights.weights_for.cache_clear()
    try:
        stats = fitted(extractor, ["Visa", "Luggage", "Train", "Fridge"], sample)
    finally:
        weights.weights_for.cache_clear()
    assert "not fitted for this encoder" in " ".join(stats.topics.advice)
    assert topics_of(extractor, TEXTS[1], stats) == ["Visa"]


def test_weights_for_other_signals_are_refused():
    with pytest.raises(AttentionRankError, match=r"other signals \(gone\)"):
        weights.weighted_sum({"gone": 1.0}, {})


def test_a_long_list_is_embedded_once(extractor, monkeypatch, tmp_path):
    embed = labels.LabelEmbedder(extractor.embedder("en"), "en")
    monkeypatch.setenv("ATTENTIONRANK_CACHE_DIR", str(tmp_path))
    monkeypatch.setattr(labels, "_CACHED_FROM", len(SUBJECTS))
    first = labels.embed_topics(SUBJECTS, embed)
    monkeypatch.setattr(embed.embedder, "of_label", lambda _: pytest.fail("Embedded again."))
    assert (labels.embed_topics(SUBJECTS, embed) == first).all()


@pytest.mark.parametrize(
    ("topics", "message"),
    [("all", "must be"), (["a", "A"], "repeated"), ([Topic("a", parents=("b",))], "not a topic")],
)
def test_bad_topics_are_refused_before_any_text_is_read(extractor, topics, message):
    with pytest.raises(AttentionRankError, match=message):
        extractor.corpus_stats(map(pytest.fail, ["A text was read."]), topics)


def test_extract_and_evaluate_take_topics(offline, tmp_path):
    posts, listed = tmp_path / "posts.jsonl", tmp_path / "topics.txt"
    posts.write_text(
        "".join(json.dumps({"text": text, "keyphrases": [key]}) + "\n" for text, key in POSTS[:30])
    )
    listed.write_text("Visa\nTrain\nLuggage\nFrance\nGermany\nFridge\n")
    topic = offline("extract", posts, "--json", "--topics", listed).lines[1]["topics"][0]
    assert (topic["label"], topic["id"], topic["parents"]) == ("Visa", "visa", [])
    assert "wait for 100 documents" in offline("extract", posts, "--topics", "auto").err
    examples = ("--topics-from", "keyphrases")
    for flags in (("--topics", listed), examples, ("--topics", listed, *examples)):
        clicks = json.loads(offline("evaluate", posts, "--json", *flags).out)["clicks"]
        assert clicks["topics"]["f1"] > 85 and clicks["word_match"]["precision"] == 100


def test_a_long_tail_of_rare_labels_takes_nothing_from_the_common_ones(extractor, sample):
    """Each post has a label that no other has. Those are in the list only because of that post."""
    labelled = [
        Sampled(sampled.summary, Annotations(labels=[subject, f"{subject} {n}"] * (n < 120)))
        for n, (sampled, (_, subject)) in enumerate(zip(sample, POSTS, strict=True))
    ]
    stats = fitted(extractor, "labels", labelled)
    assert [topics_of(extractor, text, stats) for text in TEXTS[120:]] == [
        [s] for _, s in POSTS[120:]
    ]
