"""Which documents a lesson asks about, and what it says of quality. The texts are model-written."""

from itertools import islice

import pytest

from attentionrank.taxonomy import Taxonomy
from attentionrank.topics.fitting import TopicRequest
from attentionrank.topics.marks import Marks
from attentionrank.topics.teaching import gaps, quality
from attentionrank.topics.teaching.lesson import Lesson
from tests.support.news import SENTENCES, stories

NEWS = stories(25)
LISTED = ["Football", "Tennis", "Markets", "Health", "Cooking", "Knitting"]
"""It lacks Space, and no story is about knitting."""


@pytest.fixture(scope="module")
def tally(extractor):
    return extractor.read_sample([text for text, _ in NEWS], TopicRequest(LISTED))


@pytest.fixture
def lesson(extractor, tally):
    model = tally.stats.topics
    return Lesson(model, Taxonomy(model.topics), tally.sample, extractor.meanings)


def answer(lesson, numbers, **meant):
    for number in numbers:
        section = NEWS[number][1]
        lesson.mark(number, Marks(ids=meant.get(section, [section] * (section != "space"))))


def test_the_first_questions_cover_every_kind_of_document(lesson):
    first = list(islice(lesson.choose(), len(SENTENCES)))
    assert {NEWS[number][1] for number in first} == SENTENCES.keys()
    answer(lesson, first[:2])
    following = list(islice(lesson.choose(taken=first[2:4], barred=first[4:5]), 20))
    assert not set(following) & set(first[:5])


def test_answers_count_in_the_next_proposal_and_can_be_taken_back(lesson):
    last, others = len(NEWS) - 1, range(5, 36, 6)
    assert {NEWS[number][1] for number in (last, *others)} == {"space"}
    before = lesson.proposal(last)
    answer(lesson, others, space=["knitting"])
    assert [topic.label for topic in lesson.proposal(last).topics] == ["Knitting"]
    for number in others:
        lesson.mark(number, Marks())
    assert lesson.proposal(last) == before != lesson.proposal(0)


def test_an_estimate_needs_examples_and_narrows_with_more(lesson):
    widths = []
    for count in (quality.LEAST_EXAMPLES - 1, 12, 90):
        answer(lesson, range(count))
        overall = quality.overall(quality.judged_examples(lesson))
        widths.append(overall and overall.f1.high - overall.f1.low)
    assert widths[0] is None and widths[1] > widths[2] > 0
    assert overall.f1.low < overall.f1.value > 90


def test_an_example_is_not_judged_by_itself(lesson):
    """Answers that follow no rule cannot be predicted, however well they are remembered."""
    for number in range(60):
        lesson.mark(number, Marks(ids=[LISTED[number // 6 % 5].lower()]))
    assert quality.overall(quality.judged_examples(lesson)).f1.value < 35


def test_the_report_names_what_is_confused_and_what_is_missing(lesson):
    assert gaps.new_topics(lesson)[0].label.lower() in " ".join(SENTENCES["space"]).lower()
    answer(lesson, range(18), tennis=["knitting"])
    untaught = quality.judged_examples(lesson, is_taught=False)
    assert quality.confusions(untaught)[0] == quality.Confusion("Tennis", "Knitting", 3)
    assert {topic.label for topic in quality.by_topic(untaught)[:2]} == {"Tennis", "Knitting"}
