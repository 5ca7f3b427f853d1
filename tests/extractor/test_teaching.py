"""Which documents a teaching queue asks about, and what it says of quality. The texts are model-written."""

from dataclasses import replace
from itertools import islice

import numpy as np
import pytest

from attentionrank.taxonomy import Topic
from attentionrank.topics.annotations import Annotations
from attentionrank.topics.facet_models import facet_requests, fit_facet
from attentionrank.topics.facets import facets_of
from attentionrank.topics.fitting import Sampled, TopicRequest, fit_topics
from attentionrank.topics.teaching import gaps, quality
from attentionrank.topics.teaching.choosing import stands_for
from attentionrank.topics.teaching.joint_queue import TOPICS, JointQueue
from tests.support.news import SENTENCES, stories

NEWS = stories(25)
LISTED = ["Football", "Tennis", "Markets", "Health", "Cooking", "Knitting"]
"""It lacks Space, and no story is about knitting."""


@pytest.fixture(scope="module")
def tally(extractor):
    return extractor.read_sample([text for text, _ in NEWS], TopicRequest(LISTED))


@pytest.fixture
def queue(extractor, tally):
    return queue_for(extractor, tally.stats.topics, tally.sample)


def queue_for(extractor, model, sample):
    return JointQueue({TOPICS: model}, sample, extractor.embedder, extractor.rules)


def judged(queue, is_taught=True):
    return quality.judged_examples(queue.queues[TOPICS], is_taught)


def answer(queue, numbers, **meant):
    for number in numbers:
        section = NEWS[number][1]
        queue.annotate(
            number, Annotations(ids=meant.get(section, [section] * (section != "space")))
        )


def test_the_first_questions_cover_every_kind_of_document(queue):
    first = list(islice(queue.choose(), len(SENTENCES)))
    assert {NEWS[number][1] for number in first} == SENTENCES.keys()
    answer(queue, first[:2])
    following = list(islice(queue.choose(taken=first[2:4], barred=first[4:5]), 20))
    assert not set(following) & set(first[:5])


def test_answers_count_in_the_next_proposal_and_can_be_taken_back(queue):
    last, others = len(NEWS) - 1, range(5, 36, 6)
    assert {NEWS[number][1] for number in (last, *others)} == {"space"}
    before = queue.proposals(last)[TOPICS]
    answer(queue, others, space=["knitting"])
    assert [topic.label for topic in queue.proposals(last)[TOPICS].topics] == ["Knitting"]
    for number in others:
        queue.annotate(number, Annotations())
    assert queue.proposals(last)[TOPICS] == before != queue.proposals(0)[TOPICS]


def test_an_estimate_needs_examples_and_narrows_with_more(queue):
    widths = []
    for count in (quality.LEAST_EXAMPLES - 1, 12, 90):
        answer(queue, range(count))
        overall = quality.overall(judged(queue))
        widths.append(overall and overall.f1.high - overall.f1.low)
    assert widths[0] is None and widths[1] > widths[2] > 0
    assert overall.f1.low < overall.f1.value > 90


def test_sure_examples_do_not_stand_for_doubtful_documents():
    """Half of the documents are doubtful, but only two of the ten examples."""
    confidence, rows = np.repeat([0.9, 0.2], 50), [*range(8), 50, 51]
    weights = stands_for(np.full((100, 100), 0.5), confidence, rows)
    assert weights[8:].sum() == pytest.approx(50, abs=1)
    assert weights.sum() == pytest.approx(100)


def test_an_example_is_not_judged_by_itself(queue):
    """Answers that follow no rule cannot be predicted, however well they are remembered."""
    for number in range(60):
        queue.annotate(number, Annotations(ids=[LISTED[number // 6 % 5].lower()]))
    assert quality.overall(judged(queue)).f1.value < 35


def test_two_topics_with_the_same_documents_are_proposed_for_a_merge(extractor, queue):
    model = fit_topics(TopicRequest([*LISTED, "Tennis match"]), queue.sample, extractor.embedder)
    twice = queue_for(extractor, model, queue.sample).queues[TOPICS]
    (merge,) = gaps.overlaps(twice)
    assert merge.action == "merge" and merge.share >= 0.5
    assert {merge.about.value, merge.into.value} == {"Tennis", "Tennis match"}
    assert merge.key == replace(merge, about=merge.into, into=merge.about, count=1, why="").key
    assert merge.key != replace(merge, action="block", into=None).key


def test_the_report_names_what_is_confused_and_what_is_missing(extractor, queue):
    eruptions = [f"The volcano threw lava and ash {n} metres high." for n in range(5)]
    for sampled in extractor.read_sample(eruptions, TopicRequest(LISTED)).sample:
        queue.add(sampled)
    new = gaps.new_topics(queue.queues[TOPICS])[0]
    assert (new.action, new.count) == ("add", 5) and new.about.value in ("Volcano", "Lava")
    answer(queue, range(18), tennis=["knitting"])
    untaught = judged(queue, is_taught=False)
    assert quality.confusions(untaught)[0] == quality.Confusion("Tennis", "Knitting", 3)
    assert {topic.label for topic in quality.by_topic(untaught)[:2]} == {"Tennis", "Knitting"}


def scores_with(extractor, tally, listed, answers):
    """Each story's scores by label, after the stories with these numbers got these answers."""
    sample = [
        sampled._replace(annotations=Annotations(answers.get(number)))
        for number, sampled in enumerate(tally.sample)
    ]
    model = extractor.fit_topics(TopicRequest(listed), sample)
    earned = model.assign_all([s.summary for s in sample], extractor.embedder, extractor.rules)
    return [{topic.label: topic.score for topic in some} for some in earned]


def test_a_topic_without_an_example_keeps_what_its_label_earns(extractor, tally):
    answers = {n: [s] * (s != "space") for n, (_, s) in enumerate(NEWS[:36]) if s != "health"}
    before, after = (scores_with(extractor, tally, LISTED, some) for some in ({}, answers))
    earned = {n: scores["Health"] for n, scores in enumerate(before) if "Health" in scores}
    assert len(earned) >= 25 and all(after[n].get("Health", 0) >= earned[n] for n in earned)


def test_examples_of_one_topic_do_not_spread_it_over_the_others(extractor, tally):
    listed = ["Markets", "Health", "Cooking", "Other"]
    others = [n for n, (_, section) in enumerate(NEWS) if section.title() not in listed]
    scores = scores_with(extractor, tally, listed, {n: ["other"] for n in others[:10]})
    assert [n for n, labels in enumerate(scores) if "Other" in labels] == others


def test_a_rare_topic_is_seen_among_the_first_questions(extractor, tally):
    rare = extractor.read_sample(["Knit a scarf with wool and two needles."], TopicRequest(LISTED))
    queue = queue_for(extractor, tally.stats.topics, [*tally.sample, *rare.sample])
    assert len(NEWS) in islice(queue.choose(), 3 * len(LISTED))


def test_no_figure_rests_on_a_few_examples(queue):
    answer(queue, [*range(0, 60, 6), 1])
    figures = {t.label: t.recall for t in quality.by_topic(judged(queue))}
    assert (figures["Football"], figures["Tennis"]) == (100, None)
    nothing = quality.Judged(frozenset(), frozenset(), 1)
    assert quality.overall([*judged(queue)[:1], *[nothing] * 20]) is None


def test_one_queue_serves_all_lists_that_go_by_meaning(extractor, tally):
    facets = facets_of({"Desk": ["K1", "K2"], "Word": [Topic("Goal", match="words")]})
    models = {TOPICS: tally.stats.topics} | {
        name: fit_facet(name, request, tally.sample, extractor.embedder)
        for name, request in facet_requests(facets).items()
    }
    queue = JointQueue(models, tally.sample, extractor.embedder, extractor.rules)
    asked = list(islice(queue.choose(), 18))
    for number in asked:
        section = NEWS[number][1]
        desk = {"desk": ["k1" if section in ("football", "tennis") else "k2"]}
        queue.annotate(number, Annotations([section] * (section != "space"), facets=desk))
    unasked = next(n for n, (_, s) in enumerate(NEWS) if s == "tennis" and n not in asked)
    proposed = {name: p.topics[0].label for name, p in queue.proposals(unasked).items()}
    assert proposed == {TOPICS: "Tennis", "desk": "K1"}
    queue.annotate(asked[0], Annotations(["football"]))
    rest = set(queue.choose())
    assert [number for number in asked if number in rest] == asked[:1]


@pytest.mark.parametrize("is_found", [False, True])
def test_a_later_document_in_another_language_is_asked_about_if_the_list_serves_it(
    extractor, tally, is_found
):
    fitted = tally.stats.topics
    model = replace(fitted, by_language=dict(fitted.by_language), is_found=is_found)
    english = extractor.embedder("en")
    queue = JointQueue({TOPICS: model}, tally.sample[:20], lambda _: english, extractor.rules)
    queue.add(Sampled(replace(tally.sample[1].summary, language="de")))
    assert (20 in queue.choose()) == bool(queue.proposals(20)[TOPICS].topics) == (not is_found)
    queue.annotate(20, Annotations(ids=["tennis"]))
    assert sorted(queue.choose()) == list(range(20))
    assert len(judged(queue)) == (not is_found)
