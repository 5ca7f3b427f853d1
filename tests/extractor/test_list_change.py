"""The test of which texts an edit of a list can affect must never miss one."""

import pytest

from attentionrank import Extractor, Rules
from attentionrank.candidates.list_change import ListChange
from attentionrank.text.document import Document
from attentionrank.text.prose import cleaned, split
from harness.languages import TEXTS
from harness.owner import SAMPLE

ODD = "<p>Mice &amp; knives: the U.S. e mail of AT&T's Heat-\nPumps, in caf&eacute;s.</p>"


def affects(before, after, text, language="en"):
    words = split(cleaned(Document([text])), language).words
    return ListChange(Rules(**before), Rules(**after), language).affects(words)


@pytest.mark.parametrize("code", TEXTS)
def test_a_text_is_affected_by_blocking_any_of_its_phrases(code):
    extractor = Extractor(languages=code, language=code)
    texts = TEXTS[code][1] + [ODD, *(row["text"] for row in SAMPLE[::25])] * (code == "en")
    for text in texts:
        ((_, analysis),) = extractor.analyse([text])
        assert analysis.candidates
        for tag in (candidate.tag for candidate in analysis.candidates):
            for entry in (tag, tag.upper(), f"{tag} *", f"*{tag[1:]}"):
                change = ListChange(Rules(), Rules(block=[entry]), code)
                assert change.affects(analysis.prose.words), entry


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        ({}, {"block": ["heat wave", "pumpkin", "response *"]}, False),
        ({"block": ["heat pump"]}, {"block": ["heat pump", "roof"]}, False),
        ({"block": ["heat pumps"]}, {}, True),
        ({"synonyms": {"k8s": "cluster"}}, {"synonyms": {"k8s": "kubernetes"}}, True),
        ({"synonyms": {"k8s": "kube"}}, {"synonyms": {"k8s": "kube"}, "block": ["ku*"]}, True),
        ({}, {"vocabulary": ["roof"]}, True),
        ({"vocabulary": ["roof"]}, {"vocabulary": ["roof", "wall"]}, False),
    ],
)
def test_only_the_changed_entries_count(before, after, expected):
    assert affects(before, after, "K8s runs the heat pump.") == expected


def test_marks_in_a_text_do_not_make_it_affected():
    change = ListChange(Rules(), Rules(block=["heat pump"]), "en")
    assert not change.affects(["Bread", ",", "butter", "."])
