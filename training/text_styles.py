"""Rewrite labelled sentences in the styles that a treebank lacks. Their labels carry over."""

import random
from collections import Counter
from collections.abc import Iterator
from itertools import chain

from lemminflect import getAllLemmas, getInflection, getLemma

from training.labelled_text import LabelledSentence

Word = tuple[str, str, str]
"""As written, with its part of speech and its name label."""
_AUXILIARIES = {"is", "are", "was", "were", "has", "have", "had", "been", "be"}
_IN_A_NOUN_PHRASE = ("NN", "JJ")


def in_other_styles(sentences: list[LabelledSentence]) -> list[LabelledSentence]:
    rng = random.Random(0)
    texts = [list(zip(s.words, s.pos, s.names, strict=True)) for s in sentences]
    phrases = [phrase for text in texts for phrase in _noun_phrases(text)]
    long_phrases, verbs = [phrase for phrase in phrases if len(phrase) > 1], _verbs(texts)
    styles = {
        "headline": [line for text in texts if (line := _headline(text))][:7000],
        "command": [line for text in texts for line in _commands(text, verbs, rng)][:6000],
        "heading": rng.sample(long_phrases, 6000) + rng.sample(phrases, 1500),
        "product": [
            list(chain(*rng.sample(long_phrases, rng.choice((2, 3, 4))))) for _ in range(800)
        ],
    }
    return [
        LabelledSentence(style, *map(list, zip(*line, strict=True)))
        for style, lines in styles.items()
        for line in rng.sample(lines, len(lines))
    ]


def in_letter_case(words: list[str], pos: list[str], case: str) -> list[str]:
    if case == "lower":
        return [word.lower() for word in words]
    if case == "upper":
        return [word.upper() for word in words]
    is_small = [case == "title" and label in ("DT", "IN", "TO", "CC", "POS") for label in pos]
    last = 1 if case == "sentence" else len(words)
    return [
        word[0].upper() + word[1:] if n < last and not (n and is_small[n]) else word
        for n, word in enumerate(words)
    ]


def _noun_phrases(text: list[Word]) -> Iterator[list[Word]]:
    phrase: list[Word] = []
    for word in [*text, ("", "X", "O")]:
        if word[1].startswith(_IN_A_NOUN_PHRASE) or word[2] != "O":
            phrase.append(word)
            continue
        if phrase and phrase[-1][1].startswith("NN"):
            yield phrase
        phrase = []


def _headline(text: list[Word]) -> list[Word] | None:
    """The first clause without articles and auxiliaries, in the present tense."""
    line: list[Word] = []
    for word, pos, name in text:
        if pos in ("X", "PRP") and name == "O":
            break
        if name == "O" and (pos == "DT" or word in _AUXILIARIES):
            continue
        if pos in ("VBD", "VBN") and line and line[-1][1].startswith("NN") and word.islower():
            pos = "VBP" if line[-1][1].endswith("S") else "VBZ"
            word = next(iter(getInflection(getLemma(word, "VERB")[0], pos)), word)
        line.append((word, pos, name))
    del line[11:]
    while line and not line[-1][1].startswith("NN"):
        line.pop()
    return line if any(pos in ("VBZ", "VBP") for _, pos, _ in line[1:]) else None


def _verbs(texts: list[list[Word]]) -> list[str]:
    """Also rare ones, which the head must know by their place alone."""
    nouns = Counter(word for text in texts for word, pos, _ in text if pos == "NN")
    words = sorted(
        {word for text in texts for word, _, _ in text if word.isalpha() and word.islower()}
    )
    lemmas = {lemma for word in words for lemma in getAllLemmas(word, "VERB").get("VERB", ())}
    return sorted(lemma for lemma in lemmas if nouns[lemma] < 4)


def _commands(text: list[Word], verbs: list[str], rng: random.Random) -> Iterator[list[Word]]:
    """A verb with its object, as in a recipe: "Melt butter in pan." """
    for n, (word, pos, _) in enumerate(text[:-2]):
        if not pos.startswith("VB") or word.lower() in _AUXILIARIES or not word.isalpha():
            continue
        rest: list[Word] = []
        for other in text[n + 1 : n + rng.choice((3, 4, 8))]:
            if other[1] not in ("NN", "NNS", "JJ", "DT", "IN") or other[2] != "O":
                break
            rest += [other] if other[1] != "DT" or rng.random() < 0.2 else []
        while rest and not rest[-1][1].startswith("NN"):
            rest.pop()
        if rest and rest[0][1] != "IN":
            verb = rng.choice(verbs) if rng.random() < 0.5 else getLemma(word.lower(), "VERB")[0]
            yield [(verb, "VB", "O"), *rest, (".", "X", "O")]
