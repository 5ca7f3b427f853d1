"""Read Universal Dependencies treebanks as (word, tag) sentences."""

import gzip
import re
from dataclasses import dataclass
from pathlib import Path

from attentionrank.text.segmentation import words

Sentence = list[tuple[str, str]]

_PENN_TAGS = "NN NNS NNP NNPS JJ JJR JJS VB VBD VBG VBN VBP VBZ MD RB IN TO DT CD CC PRP POS RP UH"
_PENN_GROUPS = {"RBR": "RB", "RBS": "RB", "WRB": "RB", "PDT": "DT", "WDT": "DT", "PRP$": "DT"}
_PENN_GROUPS |= {"WP": "PRP", "WP$": "DT", "EX": "PRP"}


@dataclass
class Token:
    form: str
    universal: str
    penn: str
    space_after: bool
    contraction: str | None = None
    """As written, on the first word of a contraction; empty on its other words."""


def read_treebank(path: Path) -> list[list[Token]]:
    with gzip.open(path, "rt", encoding="utf-8") as file:
        blocks = file.read().strip().split("\n\n")
    return [_tokens(block) for block in blocks]


def _tokens(block: str) -> list[Token]:
    tokens, joined_until, space_after_join, written = [], 0, True, ""
    for row in (line.split("\t") for line in block.split("\n") if not line.startswith("#")):
        space_after = "SpaceAfter=No" not in row[9]
        if "-" in row[0]:
            joined_until, space_after_join, written = int(row[0].split("-")[1]), space_after, row[1]
        elif "." not in row[0]:
            contraction = None
            if int(row[0]) <= joined_until:
                contraction, written = written, ""
                space_after = int(row[0]) == joined_until and space_after_join
            tokens.append(Token(row[1], row[3], row[4], space_after, contraction))
    return tokens


def penn_tag(token: Token) -> str:
    tag = _PENN_GROUPS.get(token.penn, token.penn)
    return tag if tag in _PENN_TAGS.split() else "X"


def as_we_split(tokens: list[Token]) -> Sentence:
    """Split the sentence as the extractor would, and carry the treebank's tags over."""
    text, owners = "", []
    for token in tokens:
        written = token.form.replace("’", "'") + " " * token.space_after
        text += written
        owners += [penn_tag(token)] * len(written)
    return [
        (text[start:end], _joint_tag(text[start:end], owners[start], owners[end - 1]))
        for start, end in words(text, (0, len(text)))
    ]


def _joint_tag(word: str, first: str, last: str) -> str:
    """A hyphenated word is a noun if it ends in one, and else mostly modifies one."""
    if not re.search(r"\w-\w", word) or first == last:
        return first
    if last.startswith("NN"):
        return last
    return first if last == "CD" else "NN" if last == "RP" and first == "NN" else "JJ"


_UNIVERSAL_TAGS = {
    "NOUN": "NN",
    "PROPN": "NNP",
    "ADJ": "JJ",
    "VERB": "VB",
    "AUX": "VB",
    "ADP": "IN",
}
_UNIVERSAL_TAGS |= {
    "DET": "DT",
    "NUM": "CD",
    "ADV": "RB",
    "PRON": "PRP",
    "CCONJ": "CC",
    "SCONJ": "CC",
}


def as_given(tokens: list[Token]) -> Sentence:
    """The treebank's own words, with their universal tags under the names that grammars use."""
    return [(t.form.replace("’", "'"), _UNIVERSAL_TAGS.get(t.universal, "X")) for t in tokens]


def as_written(tokens: list[Token]) -> Sentence:
    """With contractions such as "du" and "im" whole again. One with an article is no bare link."""
    return [
        (token.contraction, "DT" if tag == "IN" else tag) if token.contraction else (word, tag)
        for token, (word, tag) in zip(tokens, as_given(tokens), strict=True)
        if token.contraction != ""
    ]


def sentence_text(tokens: list[Token]) -> str:
    forms = (token.form if token.contraction is None else token.contraction for token in tokens)
    return "".join(form + " " * t.space_after for form, t in zip(forms, tokens, strict=True))
