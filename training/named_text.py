"""Texts in other languages with their names, from the public files."""

import gzip
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from attentionrank.text.document import Document
from attentionrank.text.prose import cleaned, split
from training.labelled_text import LabelledSentence, blocks, in_our_kinds, name_spans
from training.treebanks import Token, as_written, read_treebank, sentence_text

UNER = {"pt": "pt_bosque", "zh": "zh_gsdsimp", "de": "de_pud", "ru": "ru_pud", "en": "en_ewt"}
_JAPANESE_KINDS = {
    "人名": "person", "地名": "place", "施設名": "place", "製品名": "other", "イベント名": "other",
    "法人名": "organization", "政治的組織名": "organization", "その他の組織名": "organization",
}  # fmt: skip
_RUSSIAN_KINDS = {"Name": "person", "Surn": "person", "Patr": "person", "Geox": "place"}
_RUSSIAN_KINDS |= {"Orgn": "organization"}


@dataclass
class NamedText:
    language: str
    text: str
    labels: list[tuple[int, int, str]]
    """Ranges of characters, each with a label of `training.name_labels`."""
    elsewhere: str = "O"

    @property
    def names(self) -> list[tuple[int, int, str]]:
        names: list[tuple[int, int, str]] = []
        for start, end, label in self.labels:
            if label[0] == "I" and names:
                names[-1] = (names[-1][0], end, names[-1][2])
            elif label[0] in "BI":
                names.append((start, end, label[2:]))
        return names

    def as_we_split(self) -> LabelledSentence:
        sentences = self.sentences()
        words = [word for sentence in sentences for word in sentence.words]
        names = [label for sentence in sentences for label in sentence.names]
        return LabelledSentence(self.language, words, [], names)

    def sentences(self) -> list[LabelledSentence]:
        prose = split(cleaned(Document([self.text])), self.language)
        by_character = [self.elsewhere] * (len(self.text) + 1)
        for start, end, label in self.labels:
            by_character[start:end] = [label, *[label.replace("B-", "I-")] * (end - start - 1)]
        names = [by_character[prose.span(n, n + 1)[0]] for n in range(len(prose.words))]
        # Where people marked no other kinds, a word without a capital is still in no name.
        names = [
            "O" if label == "O?" and (word.islower() or not word[0].isalpha()) else label
            for word, label in zip(prose.words, names, strict=True)
        ]
        return [
            LabelledSentence(self.language, prose.words[a:b], [], names[a:b])
            for a, b in prose.sentences
        ]


def uner_texts(data: Path, language: str, part: str) -> list[NamedText]:
    texts = []
    for block in blocks(data / "names" / f"uner_{UNER[language]}.{part}.iob2.gz"):
        text = next(line for line in block if line.startswith("# text = "))[len("# text = ") :]
        rows = [line.split("\t") for line in block if not line.startswith("#")]
        labels = _placed(text, [(row[1], in_our_kinds(row[2])) for row in rows])
        texts.append(NamedText(language, text, [x for x in labels if x[2] != "O"], "O?"))
    return texts


def japanese_texts(data: Path, part: str) -> list[NamedText]:
    """Every fifth sentence is for the test."""
    with gzip.open(data / "names" / "stockmark_ja.json.gz") as file:
        rows = json.load(file)
    return [
        NamedText(
            "ja",
            row["text"],
            [(*name["span"], f"B-{_JAPANESE_KINDS[name['type']]}") for name in row["entities"]],
        )
        for n, row in enumerate(rows)
        if (n % 5 == 0) == (part == "test")
    ]


def treebank_texts(path: Path, capitalise_nouns: bool = False) -> Iterator[NamedText]:
    """A treebank knows proper nouns, but neither their kind nor where a name ends."""
    language = path.name[:2]
    for tokens in read_treebank(path):
        if capitalise_nouns:
            tokens = list(map(_as_in_german, tokens))
        words, text = as_written(tokens), sentence_text(tokens).replace("’", "'")
        labels = _proper_noun_labels(words, capitalise_nouns or language == "de")
        if language in ("de", "ru"):
            labels = _with_adjectives(words, labels)
        if language == "ru":
            labels = [_with_russian_kind(w, x) for (w, _), x in zip(words, labels, strict=True)]
        pairs = [(word, label) for (word, _), label in zip(words, labels, strict=True)]
        yield NamedText(language, text, _placed(text, pairs))


def from_teacher(sentence: LabelledSentence) -> LabelledSentence:
    """It takes adjectives such as "French" for names, so its "other" on one word proves little."""
    names = ["O"] * len(sentence.words)
    for start, end, kind in name_spans(replace(sentence, source="uner")):
        names[start:end] = [f"B-{kind}", *[f"I-{kind}"] * (end - start - 1)]
        if kind == "other" and end - start == 1:
            names[start] = "O?"
    return replace(sentence, names=names)


def with_contractions(sentence: LabelledSentence) -> LabelledSentence:
    """The Portuguese file writes "de a" and "em o" where people write "da" and "no"."""
    stems = {"de": "d", "em": "n", "por": "pel", "a": "a"}
    words: list[str] = []
    names: list[str] = []
    for word, name in zip(sentence.words, sentence.names, strict=True):
        if words and words[-1] in stems and re.fullmatch("[oa]s?", word):
            words[-1] = (stems[words[-1]] + word).replace("aa", "à")
        else:
            words.append(word)
            names.append(name)
    return LabelledSentence(sentence.source, words, [], names)


def _as_in_german(token: Token) -> Token:
    if token.universal == "NOUN":
        token.form = token.form[0].upper() + token.form[1:]
    return token


def _proper_noun_labels(words: list[tuple[str, str]], nouns_have_capitals: bool) -> list[str]:
    stands_out = [
        pos == "NNP" or (n > 0 and word[0].isupper() and not (nouns_have_capitals and pos == "NN"))
        for n, (word, pos) in enumerate(words)
    ]
    labels = []
    for n, (word, pos) in enumerate(words):
        before, after = stands_out[max(n - 2, 0) : n], stands_out[n + 1 : n + 3]
        follows = before[-1:] == [True]
        if pos == "NNP":
            goes_on = follows and words[n - 1][1] == "NNP" and word[0].isupper()
            may_go_on = follows or (any(before) and words[n - 1][1] in ("IN", "DT", "X"))
            labels.append("I-?" if goes_on else "?-?" if may_go_on or n == 1 else "B-?")
        elif stands_out[n] or (n == 0 and pos in ("NN", "JJ") and not nouns_have_capitals):
            labels.append("?")
        elif follows and (pos == "JJ" or (pos == "NN" and words[n - 1][1] == "JJ")):
            labels.append("?")  # "Union européenne", "Deutsche Bank"
        else:
            is_link = any(before) and any(after) and (pos in ("IN", "DT") or word in "-.&")
            is_head = pos == "NN" and word[0].isupper() and after[:1] == [True]
            labels.append("?" if is_link or is_head else "O")
    return labels


def _with_adjectives(words: list[tuple[str, str]], labels: list[str]) -> list[str]:
    """Inside a sentence, an adjective's capital opens a name: "Чёрное море", "der Nahe Osten"."""
    labels = list(labels)
    for n, (word, pos) in enumerate(words[1:], 1):
        # "Berliner" has its capital anywhere.
        if pos == "JJ" and word.istitle() and words[n - 1][0].isalpha() and word[-2:] != "er":
            noun = next((m for m in range(n, len(words)) if words[m][1] != "JJ"), n)
            if words[noun][1] in ("NN", "NNP"):
                opening = "B-?" if labels[n - 1] == "O" else "?-?"
                labels[n : noun + 1] = [opening, *["I-?"] * (noun - n)]
    return labels


def _with_russian_kind(word: str, label: str) -> str:
    """Where every reading in pymorphy's dictionary agrees."""
    from attentionrank.text.languages.russian import ANALYZER

    if not label.endswith("-?") or not ANALYZER.word_is_known(word):
        return label
    kinds = {
        next((kind for mark, kind in _RUSSIAN_KINDS.items() if mark in tag), "?")
        for tag in ANALYZER.tag(word.lower())
    }
    return label[:2] + kinds.pop() if len(kinds) == 1 else label


def _placed(text: str, tokens: list[tuple[str, str]]) -> list[tuple[int, int, str]]:
    labels, position = [], 0
    for token, label in tokens:
        # A word that the text has only inside a contraction must not be found further on.
        if 0 <= (start := text.find(token, position)) <= position + 6:
            position = start + len(token)
            labels.append((start, position, label))
    return labels
