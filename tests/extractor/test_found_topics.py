"""The tree that `auto` finds, and how it follows a corpus. The texts are model-written."""

import csv
import json
from collections import Counter
from dataclasses import replace
from importlib.resources import files
from pathlib import Path

import numpy as np
import pytest

from attentionrank import CorpusStats, Document, Extractor, Rules, Topic
from attentionrank.corpus import Corpus
from attentionrank.taxonomy import Taxonomy
from attentionrank.text.languages import NAMES
from attentionrank.topics.annotations import Annotations
from attentionrank.topics.arrays import pack_array
from attentionrank.topics.assignment import Limits
from attentionrank.topics.fitting import Sampled, TopicRequest, fit_topics
from attentionrank.topics.model import TopicModel
from attentionrank.topics.sketch import restore, sketch_of
from attentionrank.topics.subjects import load_subjects
from tests.support.forum import forum
from tests.support.news import stories

NEWS, POSTS = stories(40), forum()


def topics_of(extractor, text, stats):
    return [topic.label for topic in next(extractor.results([text], stats=stats)).topics]


def roots_by_section(extractor, model, told):
    """The root that most stories of each section get, if nearly all get it."""
    counts, results = {}, extractor.results([text for text, _ in told], 10, CorpusStats({}, model))
    for (_, section), result in zip(told, results, strict=True):
        counts.setdefault(section, Counter()).update(
            t.label for t in result.topics if not t.parents
        )
    least = 0.8 * len(told) / len(counts)
    return {
        s: next((root for root, n in c.most_common(1) if n >= least), None)
        for s, c in counts.items()
    }


@pytest.fixture(scope="module")
def news(extractor):
    return extractor.read_sample([text for text, _ in NEWS], TopicRequest("auto"))


@pytest.fixture(scope="module")
def posts(extractor):
    with Corpus(extractor, [text for text, _ in POSTS], TopicRequest("auto")) as corpus:
        yield corpus


def without(news, *sections):
    return [s for s, (_, section) in zip(news.sample, NEWS, strict=True) if section not in sections]


def test_broad_roots_cover_the_corpus_and_open_into_narrower_topics(extractor, news):
    model = news.stats.topics
    roots = roots_by_section(extractor, model, stories(5, seed=1))
    assert roots["football"] == roots["tennis"] == "Sport"
    assert len(set(roots.values()) - {None}) == 5
    taxonomy = Taxonomy(model.topics)
    assert [topic.label for topic in taxonomy.lineage(taxonomy.find("Football"))] == [
        "Sport",
        "Football",
    ]
    assert max(taxonomy.levels.values()) <= 3


def test_the_tree_of_the_demo_is_true(extractor):
    """The table is model-labelled. It has the entries that pass, and the documents of each."""
    with Path(__file__).with_name("demo_topics.tsv").open() as file:
        passed = {row["topic"]: row for row in csv.DictReader(file, delimiter="\t")}
    lines = (files("attentionrank_worker.demo") / "sample.jsonl").read_text("utf-8").splitlines()
    rows = list(map(json.loads, lines))
    documents = [Document([row["title"], row["text"]]) for row in rows]
    with Corpus(extractor, documents, TopicRequest("auto")) as corpus:
        tree, given = corpus.stats.topics.topics, [o.result.topics for o in corpus.outcomes(10)]
    good = [t.label in passed and passed[t.label]["parent"] == "".join(t.parents) for t in tree]
    true = [
        topic.label in passed and row["id"][-3:] in passed[topic.label]["true of"].split()
        for row, topics in zip(rows, given, strict=True)
        for topic in topics
    ]
    assert 30 <= len(tree) <= 80 and np.mean(good) >= 0.95
    assert np.mean(true) >= 0.85 and np.mean(list(map(bool, given))) >= 0.8


def test_a_renewal_adds_a_new_subject_and_keeps_the_living(extractor, news):
    first = extractor.fit_topics(TopicRequest("auto"), without(news, "football", "tennis"))
    renewed = extractor.fit_topics(TopicRequest("auto", earlier=first), news.sample)
    before, after = (roots_by_section(extractor, m, stories(5, seed=1)) for m in (first, renewed))
    assert (before.pop("football"), before.pop("tennis")) == (None, None)
    assert after == before | {"football": "Sport", "tennis": "Sport"}


def test_a_renewal_drops_topics_without_documents_unless_they_have_examples(extractor, news):
    request, sample = (
        TopicRequest("auto", earlier=news.stats.topics),
        without(news, "football", "tennis"),
    )
    ids = {topic.id for topic in extractor.fit_topics(request, sample).topics}
    roots = {topic.id for topic in news.stats.topics.topics if not topic.parents}
    assert roots - ids == {"sport"} and "football" not in ids
    sample[0] = Sampled(sample[0].summary, Annotations(ids=["football"]))
    assert {"sport", "football"} <= {t.id for t in extractor.fit_topics(request, sample).topics}


def test_a_full_list_gains_new_subjects_and_loses_nothing(extractor, news):
    cooking = without(news, "football", "tennis", "markets", "space")
    cooking += cooking[:40]
    first = extractor.fit_topics(TopicRequest("auto", 8), cooking)
    renewed = extractor.fit_topics(TopicRequest("auto", 8, first), [*cooking, *news.sample])
    assert len(first.topics) == 8 and renewed.topics[:8] == first.topics
    assert {"Sport", "Business"} <= {topic.label for topic in renewed.topics}


def test_more_of_the_same_documents_leave_the_list_as_it_is(extractor, news):
    first = extractor.fit_topics(TopicRequest("auto"), news.sample[:200])
    renewed = extractor.fit_topics(TopicRequest("auto", earlier=first), news.sample)
    assert renewed.topics == first.topics


@pytest.mark.parametrize("size", [0, 5])
@pytest.mark.parametrize("has_scorers", [True, False])
def test_a_small_sample_keeps_the_list(extractor, news, size, has_scorers):
    model = news.stats.topics
    earlier = model if has_scorers else TopicModel(model.topics, is_found=True)
    renewed = extractor.fit_topics(TopicRequest("auto", earlier=earlier), news.sample[:size])
    assert renewed.topics == model.topics
    if size or has_scorers:
        assert "Football" in topics_of(extractor, NEWS[0][0], CorpusStats({}, renewed))


def test_a_language_that_has_shrunk_keeps_its_topics(extractor, news):
    model = news.stats.topics
    others = [
        Sampled(replace(s.summary, language="de")) for s in without(news, "football", "tennis")
    ]
    request, embedder = TopicRequest("auto", earlier=model), extractor.embedder("en")
    renewed = fit_topics(request, [*others, *news.sample[:5]], lambda _: embedder)
    assert renewed.topics[: len(model.topics)] == model.topics
    assert "Football" in topics_of(extractor, NEWS[0][0], CorpusStats({}, renewed))


def test_a_stored_tree_keeps_its_leaves_and_an_old_flat_list_stops_growing(extractor, news):
    def renewed(stored):
        earlier = TopicModel.from_json(stored, extractor.embedder)
        model = extractor.fit_topics(TopicRequest("auto", earlier=earlier), news.sample)
        return TopicModel.from_json(json.loads(json.dumps(model.as_json())), extractor.embedder)

    topics = [Topic("Sport"), Topic("Wimbledon", parents=("Sport",)), Topic("Goalkeeper")]
    stored = {"format": 2, "is_found": True, "topics": [topic.as_json() for topic in topics]}
    tree, flat = (
        renewed(stored | {"languages": {"en": {"homes": {"made_of": pack_array(made_of)}}}})
        for made_of in (np.eye(3, dtype=bool), np.zeros((3, 3), bool))
    )
    assert tree.topics[:3] == topics and "health" in {topic.id for topic in tree.topics}
    wimbledon = "Wimbledon is under way. Rain stopped the tennis final at Wimbledon."
    assert {"Sport", "Wimbledon"} <= set(topics_of(extractor, wimbledon, CorpusStats({}, tree)))
    assert flat.topics == renewed(flat.as_json()).topics == topics
    assert renewed({"format": 1, "origin": "found", "topics": stored["topics"]}).topics == topics


def test_an_edited_tree_keeps_its_documents(extractor, news):
    found = news.stats.topics
    edited = [topic for topic in found.topics if topic.label != "Cakes"]
    model = extractor.fit_topics(TopicRequest(edited, earlier=found), news.sample)
    for text, _ in stories(1, "football", "health", "space", seed=1):
        before = topics_of(extractor, text, news.stats)
        assert before and topics_of(extractor, text, CorpusStats({}, model)) == before


def test_a_moved_topic_keeps_its_documents_at_every_later_fit(extractor, news):
    def earned(model):
        summaries = [sampled.summary for sampled in news.sample]
        assigned = model.assign_all(summaries, extractor.embedder, extractor.rules)
        return [{assignment.topic.id for assignment in some} for some in assigned]

    model = found = news.stats.topics
    moved = [replace(t, parents=("Health",)) if t.label == "Football" else t for t in found.topics]
    assert moved != found.topics and any("football" in ids for ids in earned(found))
    for listed in (moved, moved, ["Knitting", "Law"], [*moved, Topic("Knitting")]):
        stored = TopicModel.from_json(json.loads(json.dumps(model.as_json())), extractor.embedder)
        model = extractor.fit_topics(TopicRequest(listed, earlier=stored), news.sample)
        assert "Law" in listed or earned(model) == earned(found)


def test_a_merge_changes_nothing_of_what_the_examples_teach(extractor, news):
    def scores(topics):
        model = extractor.fit_topics(TopicRequest(topics), sample)
        return model.by_language["en"].scores([s.summary for s in sample]).log_odds

    sample = [
        Sampled(sampled.summary, Annotations([section]) if n % 20 == 0 else Annotations())
        for n, (sampled, (_, section)) in enumerate(zip(news.sample, NEWS, strict=True))
    ]
    *others, last = (Topic(section.title()) for section in sorted({s for _, s in NEWS}))
    merged = [replace(others[0], merged=(last,)), *others[1:]]
    assert np.allclose(scores(merged), scores([*others, last]))


def test_a_topic_of_an_edited_tree_can_change_from_words_to_meaning(extractor, news):
    model = found = news.stats.topics
    for match in ("words", "meaning"):
        edited = [*found.topics, Topic("Rockets", match=match)]
        model = extractor.fit_topics(TopicRequest(edited, earlier=model), news.sample)
    assert "Rockets" in [topic.label for topic in model.by_language["en"].topics]


def test_a_tree_that_comes_back_after_another_list_gets_its_documents_again(extractor, news):
    model = found = news.stats.topics
    for listed in (["Knitting", "Law"], ["Knitting", "Law"], found.topics):
        stored = TopicModel.from_json(json.loads(json.dumps(model.as_json())), extractor.embedder)
        model = extractor.fit_topics(TopicRequest(listed, earlier=stored), news.sample)
    for text, _ in stories(1, seed=2):
        before = topics_of(extractor, text, news.stats)
        assert before and topics_of(extractor, text, CorpusStats({}, model)) == before


def test_each_language_of_an_edited_tree_keeps_its_own_topics(extractor, news):
    def fit(topics, earlier):
        request = TopicRequest(topics, earlier=earlier)
        model = fit_topics(request, sample, lambda _: extractor.embedder("en"))
        return model, {code: {t.id for t in s.topics} for code, s in model.by_language.items()}

    sport = without(news, *{section for _, section in NEWS} - {"football", "tennis", "cooking"})
    in_german = [Sampled(replace(s.summary, language="de")) for s in sport]
    sample = [*without(news, "football", "tennis", "cooking"), *in_german]
    found, ids = fit("auto", None)
    parents = {parent for topic in found.topics for parent in topic.parents}
    gone = next(t for t in found.topics if t.id in ids["de"] - ids["en"] and t.label not in parents)
    edited, fewer = fit([topic for topic in found.topics if topic != gone], found)
    assert fewer == ids | {"de": ids["de"] - {gone.id}}
    assert fit(found.topics, edited)[1] == ids


def test_a_text_unlike_the_sample_gets_no_topic(extractor, news):
    for text in (
        "We prove a lower bound for sorting networks, and cook up a recipe for their proofs.",
        "The tenant may end the lease with three months' notice to the landlord.",
    ):
        assert topics_of(extractor, text, news.stats) == []


def test_a_lower_score_gives_more_topics_and_a_higher_one_fewer(extractor, news):
    def count(score):
        model = replace(news.stats.topics, limits=Limits(least_score=score))
        summaries = [sampled.summary for sampled in news.sample]
        return sum(map(len, model.assign_all(summaries, extractor.embedder, extractor.rules)))

    assert count(0.3) > count(None) > count(0.9)


def test_sketches_hold_no_word_and_give_the_same_topics(extractor, news):
    stored = json.dumps([sketch_of(sampled.summary) for sampled in news.sample])
    assert not any(word in stored for word in ("striker", "vaccine", "Wimbledon"))
    restored = [
        Sampled(restore(sketch, Document([text])))
        for sketch, (text, _) in zip(json.loads(stored), NEWS, strict=True)
    ]
    assert extractor.fit_topics(TopicRequest("auto"), restored).topics == news.stats.topics.topics


def test_one_idea_is_one_topic_and_a_template_or_a_name_is_none(posts):
    taxonomy = Taxonomy(posts.stats.topics.topics)
    assert taxonomy.find("fridge") is taxonomy.find("refrigerator") is not None
    unfit = [
        "Example response",
        "Response",
        "Reuters",
        "France",
        "Germany",
        "Schengen visa",
        "Visa",
    ]
    assert not any(map(taxonomy.find, unfit))


def test_the_main_subject_is_a_topic_though_it_is_in_half_of_the_documents(posts):
    given = ([topic.label for topic in outcome.result.topics] for outcome in posts.outcomes(10))
    subjects = Counter(
        s for labels, (_, s) in zip(given, POSTS, strict=True) if "Visas and passports" in labels
    )
    assert subjects.keys() == {"visa"} and subjects["visa"] > len(POSTS) / 5


def test_lists_block_and_merge_found_topics(posts):
    listed = Extractor(rules=Rules(block=["*uggag*"], synonyms={"railways": "cars"}))
    lost = "Where is my luggage? The airline lost my suitcase."
    assert "Luggage" in topics_of(Extractor(), lost, posts.stats)
    assert "Luggage" not in topics_of(listed, lost, posts.stats)
    merged = topics_of(listed, "Are trains on time? My train left the station late.", posts.stats)
    assert "Cars" in merged and "Railways" not in merged


def test_a_pattern_blocks_a_topic_that_holds_its_word(posts):
    model = posts.stats.topics
    assert model.taxonomy(Rules()).find("Visas and passports")
    assert not model.taxonomy(Rules(block=["*passport*"])).find("Visas and passports")


def test_auto_waits_for_a_hundred_documents(extractor, news):
    assert extractor.fit_topics(TopicRequest("auto"), news.sample[:99]).topics == []


def test_each_general_subject_has_a_label_of_its_own_in_each_language():
    for code in NAMES:
        labels = Counter(subject.labels[code].casefold() for subject in load_subjects())
        assert "" not in labels and labels.most_common(1)[0][1] == 1, code
