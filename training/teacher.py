"""Label English text with a larger model, for our small head to learn from.

python -m training.teacher DATA labelled.jsonl

The teacher is bert-base-NER. It finds names by itself. For parts of speech it gets a head on its
middle layer, trained on the English treebank. Labels that people made are kept as they are.
"""

import argparse
import gzip
import json
import random
from collections.abc import Iterator
from itertools import chain
from pathlib import Path

import numpy as np
import torch
from safetensors import safe_open

from attentionrank.model.encoder import Depth, Floats, Window
from attentionrank.model.onnx_encoder import UpperLayers
from attentionrank.model.runtime import Runtime
from attentionrank.model.source import locate
from attentionrank.model.subwords import SubwordTokenizer
from attentionrank.text.document import Document
from attentionrank.text.prose import cleaned, split
from training.labelled_text import LabelledSentence, in_our_kinds, treebank, uner, wnut
from training.train_pos_head import Design, fit

TEACHER = "dslim/bert-base-NER"
POS_LAYER = 6
WINDOW_WORDS = 70
UNLABELLED = {
    "keyphrases/kpcrowd": (170_000, 600),
    "keyphrases/digitalgov": (45_000, 70),
    "keyphrases/18f-blog": (20_000, 70),
    "opensearch-docs": (25_000, 60),
    "keyphrases/inspec-train": (30_000, 60),
    "wikipedia": (60_000, 45),
}
"""How many words to take from each set, and from each of its documents."""


class Teacher:
    def __init__(self) -> None:
        source = locate(TEACHER)
        self._tokenizer = SubwordTokenizer(source)
        self._lower = Runtime("onnx").open(source, Depth(POS_LAYER, POS_LAYER))
        self._upper = UpperLayers(source, POS_LAYER, threads=1)
        with safe_open(source.folder / "model.safetensors", "numpy") as file:
            self._weight, self._bias = (
                file.get_tensor(f"classifier.{n}") for n in ("weight", "bias")
            )
        self._labels = {
            int(n): in_our_kinds(label) for n, label in source.config["id2label"].items()
        }

    def read(self, sentences: list[LabelledSentence]) -> Floats:
        """Fills in the names that are missing, and returns each word's features for its part of speech."""
        window = self._tokenizer.window([word for s in sentences for word in in_usual_case(s)])
        hidden = self._lower.encode([Window.of_pieces(window.ids)])[0].vectors
        if not all(sentence.names for sentence in sentences):
            scores = self._upper.run(hidden)[window.first] @ self._weight.T + self._bias
            names = iter(scores.argmax(axis=1).tolist())
            for sentence in sentences:
                sentence.names = [self._labels[next(names)] for _ in sentence.words]
        return np.hstack([hidden[window.first], hidden[window.last]])


def in_usual_case(sentence: LabelledSentence) -> list[str]:
    """The teacher finds names by their capitals, and a treebank knows which words should have one."""
    if sentence.names or not sentence.pos:
        return sentence.words
    is_shouted = " ".join(sentence.words).isupper()
    words = [word.lower() if is_shouted else word for word in sentence.words]
    return [
        word.capitalize() if pos.startswith("NNP") and word.islower() else word
        for word, pos in zip(words, sentence.pos, strict=True)
    ]


def windows(sentences: list[LabelledSentence]) -> Iterator[list[LabelledSentence]]:
    window: list[LabelledSentence] = []
    for sentence in (s for s in sentences if len(s.words) <= WINDOW_WORDS):
        if sum(len(other.words) for other in [*window, sentence]) > WINDOW_WORDS:
            yield window
            window = []
        window.append(sentence)
    yield window


def unlabelled(data: Path, name: str) -> list[LabelledSentence]:
    """The openings of random documents. Titles are left out: the teacher needs ordinary capitals."""
    total, each = UNLABELLED[name]
    with gzip.open(data / f"{name}.jsonl.gz") as file:
        texts = [json.loads(line)["text"] for line in file]
    random.Random(0).shuffle(texts)
    sentences = []
    for text in texts:
        prose = split(cleaned(Document([text[: 20 * each]])))
        for start, end in prose.sentences[:-1]:
            if start < each and total > 0 and end - start > 3:
                sentences.append(LabelledSentence(Path(name).name, prose.words[start:end], [], []))
                total -= end - start
    return sentences


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("output", type=Path)
    arguments = parser.parse_args()
    torch.set_num_threads(1)
    teacher, data = Teacher(), arguments.data
    gold = list(windows(treebank(data, "train")))
    features = np.vstack([teacher.read(window) for window in gold])
    pos = [label for window in gold for sentence in window for label in sentence.pos]
    classes = sorted(set(pos))
    head = fit(
        features, list(map(classes.index, pos)), len(classes), Design(TEACHER, [], 256, epochs=5)
    )
    others = [uner(data, "dev"), wnut(data, "train"), *(unlabelled(data, n) for n in UNLABELLED)]
    with arguments.output.open("w", encoding="utf-8") as file:
        file.writelines(sentence.as_line() for window in gold for sentence in window)
        for window in chain.from_iterable(map(windows, others)):
            guesses = iter(head(torch.from_numpy(teacher.read(window))).argmax(dim=1).tolist())
            for sentence in window:
                guessed = [classes[next(guesses)] for _ in sentence.words]
                sentence.pos = sentence.pos or guessed
                file.write(sentence.as_line())


if __name__ == "__main__":
    main()
