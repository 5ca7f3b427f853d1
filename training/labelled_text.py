"""English sentences with parts of speech and names, and the public files that hold some."""

import gzip
import json
import re
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from pathlib import Path

from attentionrank.text.segmentation import words as split_words
from training.treebanks import as_we_split, read_treebank

_KINDS = {
    "PER": "person", "LOC": "place", "ORG": "organization", "MISC": "other", "OTH": "other",
    "person": "person", "location": "place", "corporation": "organization", "group": "organization",
    "product": "other", "creative-work": "other",
}  # fmt: skip


@dataclass
class LabelledSentence:
    source: str
    words: list[str]
    pos: list[str]
    """Empty until someone has labelled them; so are the names."""
    names: list[str]
    """O, or B- or I- and the kind."""

    def as_line(self) -> str:
        return json.dumps(asdict(self)) + "\n"


def read_lines(path: Path) -> list[LabelledSentence]:
    with path.open(encoding="utf-8") as file:
        return [LabelledSentence(**json.loads(line)) for line in file]


def in_our_kinds(label: str) -> str:
    return label if label == "O" else label[:2] + _KINDS[label[2:]]


def name_spans(sentence: LabelledSentence) -> list[tuple[int, int, str]]:
    """Without the adjectives that the teacher takes for names, such as "French" or "London-based"."""
    spans: list[tuple[int, int, str]] = []
    for n, label in enumerate(sentence.names):
        goes_on = spans and spans[-1][1] == n and label[0] == "I" and spans[-1][2] == label[2:]
        if goes_on:
            spans[-1] = (spans[-1][0], n + 1, label[2:])
        elif label != "O":
            spans.append((n, n + 1, label[2:]))
    if sentence.source in ("uner", "wnut") or not sentence.pos:
        return spans
    return [
        span for span in spans if any(pos[:2] == "NN" for pos in sentence.pos[span[0] : span[1]])
    ]


def treebank(data: Path, part: str) -> list[LabelledSentence]:
    sentences = map(as_we_split, read_treebank(data / "treebanks" / f"en_ewt-ud-{part}.conllu.gz"))
    return [
        LabelledSentence("ewt", [word for word, _ in pairs], [pos for _, pos in pairs], [])
        for pairs in sentences
        if pairs
    ]


def uner(data: Path, part: str) -> list[LabelledSentence]:
    """The treebank's sentences with the names that people marked in them."""
    pos = {tuple(sentence.words): sentence.pos for sentence in treebank(data, part)}
    sentences = []
    for block in blocks(data / "names" / f"uner_en_ewt.{part}.iob2.gz"):
        text = next(line for line in block if line.startswith("# text = ")).removeprefix(
            "# text = "
        )
        rows = [line.split("\t") for line in block if not line.startswith("#")]
        words, names = _as_we_split(text, [(row[1], row[2]) for row in rows])
        sentences.append(LabelledSentence("uner", words, pos.get(tuple(words), []), names))
    return [sentence for sentence in sentences if sentence.words]


def wnut(data: Path, part: str) -> list[LabelledSentence]:
    """Posts. Handles, links and hashtags are left out, as cleaning leaves them out."""
    sentences = []
    for block in blocks(data / "names" / f"wnut17.{part}.conll.gz"):
        pairs = (line.split() for line in block)
        rows = [
            (p[0], p[1])
            for p in pairs
            if len(p) == 2 and not p[0].startswith(("@", "http", "#", "&"))
        ]
        text = re.sub(r" ?' ?(s|m|t|re|ve|ll|d)\b", r"'\1", " ".join(word for word, _ in rows))
        words, names = _as_we_split(text.replace(" n't", "n't"), rows)
        sentences.append(LabelledSentence("wnut", words, [], names))
    return [sentence for sentence in sentences if sentence.words]


def blocks(path: Path) -> Iterator[list[str]]:
    with gzip.open(path, "rt", encoding="utf-8") as file:
        lines = "\n".join(line.strip() for line in file)
    return (block.split("\n") for block in lines.strip().split("\n\n"))


def _as_we_split(text: str, tokens: list[tuple[str, str]]) -> tuple[list[str], list[str]]:
    """Carry the labels of another tokenizer's words over to ours."""
    labels, position = ["O"] * len(text), 0
    for token, label in tokens:
        if (start := text.find(token, position)) >= 0:
            position = start + len(token)
            inside = label.replace("B-", "I-")
            labels[start:position] = [label, *[inside] * (len(token) - 1)]
    text = text.replace("’", "'")
    spans = split_words(text, (0, len(text)))
    return [text[a:b] for a, b in spans], [in_our_kinds(labels[a]) for a, _ in spans]
