"""No rule reads across the end of a sentence or a passage. The texts are model-written."""

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from attentionrank import Document, Profile
from attentionrank.candidates.grammar import Grammar
from attentionrank.candidates.phrases import Phrases
from attentionrank.text.languages import load_language
from attentionrank.text.pos import NameSpan
from attentionrank.text.prose import cleaned, split

# Words that some rule looks at, each with a part of speech and perhaps a kind of name.
WORDS = [
    *((word, "NN", None) for word in ("valve", "type", "kg", "vol")),
    *(("A", "DT", None), ("the", "DT", None), ("WHO", "PRP", None), ("at", "IN", None)),
    *(("2", "CD", None), ("9001", "CD", None), ("cups", "NNS", None), ("will", "MD", None)),
    *(("red", "JJ", None), ("other", "JJ", None), ("and", "CC", None), ("Inc", "NNP", None)),
    *((",", "X", None), ("/", "X", None), (".", "X", None), ("'s", "POS", None)),
    *(("Capt", "NNP", None), ("F", "NNP", "person"), ("Merkels", "NNP", "person")),
    *(("ISO", "NNP", "organization"), ("Trinidad", "NNP", "place"), ("Tobago", "NNP", "place")),
]
MEANINGS = {word: (pos, kind) for word, pos, kind in WORDS}
PASSAGES = st.lists(st.sampled_from(list(MEANINGS)), min_size=1, max_size=4, unique=True)


def decisions(passages, code):
    """What the rules make of each word, and the phrases that they find."""
    prose = split(cleaned(Document([" ".join(words) for words in passages])), code)
    embedder = [MEANINGS.get(word, ("X", None)) for word in prose.words]
    names = [NameSpan(n, n + 1, kind) for n, (_, kind) in enumerate(embedder) if kind]
    phrases = Phrases(prose, [pos for pos, _ in embedder], names)
    grammar = Grammar(load_language(code).grammar or Profile.load("fast").grammar, 4)
    spans = [place[:2] for place in [*grammar.places(phrases.pos, prose.sentences), *phrases.names]]
    found = [(phrases.wording.normal_form(*s), phrases.wording.neighbours(*s)) for s in spans]
    return phrases.pos, found


@settings(max_examples=300, deadline=None)
@given(PASSAGES, PASSAGES, st.sampled_from(["en", "en", "en", "de"]))
@example(["valve"], ["A", "type"], "en")
@example(["ISO"], ["9001"], "en")
@example(["Trinidad"], ["and", "Tobago"], "en")
@example(["Merkels"], ["valve"], "de")
def test_two_passages_give_what_each_gives_alone(title, text, code):
    # Only what a whole text repeats may join names, so the two share none.
    text = [word for word in text if not (word in title and MEANINGS[word][1])] or ["valve"]
    (pos, found), first, second = (decisions(p, code) for p in ([title, text], [title], [text]))
    assert pos == first[0] + second[0]
    assert sorted(found) == sorted(first[1] + second[1])


@pytest.mark.parametrize(
    ("title", "text", "tags"),
    [
        ("Plumbing", "A ball valve stops the leak.", {"plumbing", "ball valve"}),
        ("Garden", "2 hedge trimmers are for sale.", {"garden", "hedge trimmer"}),
        ("Door locks", "A brass cylinder resists drilling.", {"door lock", "brass cylinder"}),
        ("Train delays", "The signal failed at noon.", {"train delay", "signal"}),
        ("Top 10", "Kitchen knife sets for a small budget.", {"kitchen knife set"}),
    ],
)
def test_a_title_and_its_text_keep_their_subjects(extractor, title, text, tags):
    assert tags <= {phrase.tag for phrase in extractor.extract(Document([title, text]))}
