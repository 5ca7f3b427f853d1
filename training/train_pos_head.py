"""Train the part-of-speech head of the other languages, and score it on the test files.

python -m training.train_pos_head TREEBANKS
"""

import argparse
import random
from dataclasses import dataclass
from itertools import accumulate
from pathlib import Path

import numpy as np
import torch

from attentionrank.model.encoder import Floats
from attentionrank.model.source import ModelSource, locate
from attentionrank.model.subwords import SubwordTokenizer
from training.hidden_layers import HiddenLayers
from training.treebanks import Sentence, as_given, as_written, read_treebank


@dataclass(frozen=True)
class Design:
    model: str
    layers: list[float]
    units: int = 128
    neighbours: bool = False
    dropout: float = 0.1
    epochs: int = 8
    rate: float = 3e-3
    """The highest learning rate of a head with context layers."""
    in_bfloat16: bool = False
    """Halves the time of training on a CPU that has instructions for it."""


MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
HEAD = Design(MULTILINGUAL, [2, 0, 4, 6], 512, neighbours=True, dropout=0.4, epochs=20)
SECOND_SHOWING = 12_000
"""Words a language: as many as the smallest treebanks have."""
DATA = Path(__file__).parent.parent / "attentionrank" / "data"
BATCH = 256
MASKS = 8192


def windows(sentences: list[Sentence], seed: int) -> list[Sentence]:
    """Join sentences to windows of all the lengths that the head will meet."""
    rng = random.Random(seed)
    joined: list[Sentence] = [[]]
    for sentence in sentences:
        if joined[-1] and len(joined[-1]) + len(sentence) > rng.choice((0, 60, 140, 140, 140)):
            joined.append([])
        joined[-1] += sentence
    return joined


class HiddenStates:
    """What the head sees of each word: its first and last piece, after each of some layers."""

    def __init__(self, source: ModelSource, design: Design) -> None:
        self._tokenizer, self._neighbours = SubwordTokenizer(source), design.neighbours
        self._layers = HiddenLayers(source, design.layers)

    def of(self, texts: list[Sentence]) -> Floats:
        return np.vstack([self._of_text(text) for text in texts])

    def _of_text(self, text: Sentence) -> Floats:
        window = self._tokenizer.window([word for word, _ in text])
        layers = self._layers.run(window.ids)
        ends = [vectors[end] for vectors in layers for end in (window.first, window.last)]
        if self._neighbours:
            ends += [layers[0][window.first - 1], layers[0][window.last + 1]]
        return np.hstack(ends)


def fit(features: Floats, labels: list[int], classes: int, design: Design) -> torch.nn.Sequential:
    torch.manual_seed(0)
    inputs, targets = torch.from_numpy(features), torch.tensor(labels)
    head = torch.nn.Sequential(
        torch.nn.Linear(features.shape[1], design.units),
        torch.nn.ReLU(),
        torch.nn.Dropout(0.2),
        torch.nn.Linear(design.units, classes),
    )
    optimizer = torch.optim.AdamW(head.parameters(), weight_decay=0.1, fused=True)
    steps = design.epochs * -(-len(labels) // BATCH)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, 2e-3, total_steps=steps)
    # Dropout on the inputs. Drawing a new mask for each batch would take most of the time.
    masks = torch.nn.functional.dropout(torch.ones(MASKS, features.shape[1]), design.dropout)
    for _ in range(design.epochs):
        for batch in torch.randperm(len(labels)).split(BATCH):
            optimizer.zero_grad()
            start = int(torch.randint(MASKS - BATCH, ()))
            scores = head(inputs[batch].mul_(masks[start : start + len(batch)]))
            torch.nn.functional.cross_entropy(
                scores, targets[batch], label_smoothing=0.05
            ).backward()
            optimizer.step()
            schedule.step()
    return head.eval()


def save(source: ModelSource, tags: list[str], head: torch.nn.Sequential) -> None:
    keys = ("hidden_weight", "hidden_bias", "output_weight", "output_bias")
    weights = (parameter.detach().half().numpy() for parameter in head.parameters())
    np.savez_compressed(
        DATA / "tagger-multilingual.npz",
        model=source.name,
        fingerprint=source.fingerprint,
        layers=HEAD.layers,
        neighbours=HEAD.neighbours,
        tags=tags,
        **dict(zip(keys, weights, strict=True)),
    )


def word_class(tag: str) -> str:
    return tag[:2] if tag[:2] in ("NN", "JJ") else "other"


def accuracies(
    head: torch.nn.Sequential, features: Floats, tags: list[str], texts: list[Sentence]
) -> str:
    guesses = (tags[number] for number in head(torch.from_numpy(features)).argmax(dim=1))
    pairs = list(zip(guesses, (tag for text in texts for _, tag in text), strict=True))
    exact = np.mean([guess == gold for guess, gold in pairs])
    coarse = np.mean([word_class(guess) == word_class(gold) for guess, gold in pairs])
    return f"{len(pairs):,} words; {len(tags)} tags: {exact:.1%}; noun / adjective / other: {coarse:.1%}"


def multilingual_texts(
    folder: Path, validate: bool
) -> tuple[list[Sentence], dict[str, list[Sentence]]]:
    """Each sentence in the treebank's words, and many again as written, in other company."""
    train, held_out = [], {}
    for test in sorted(folder.glob("*-ud-test.conllu.gz")):
        name = test.name.partition("-")[0]
        parts = ("dev",) if name == "en_ewt" else ("train", "dev")
        paths = [
            path for part in parts if (path := folder / f"{name}-ud-{part}.conllu.gz").exists()
        ]
        sentences = [sentence for path in paths for sentence in read_treebank(path)]
        cut = len(sentences) * 4 // 5 if validate else len(sentences)
        held_out[name] = windows(
            list(map(as_given, sentences[cut:] or read_treebank(test))), seed=0
        )
        train += windows(list(map(as_given, sentences[:cut])), seed=0)
        shuffled = random.Random(0).sample(sentences[:cut], cut)
        enough = sum(words <= SECOND_SHOWING for words in accumulate(map(len, shuffled)))
        train += windows(list(map(as_written, shuffled[:enough])), seed=1)
    return train, held_out


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("treebanks", type=Path)
    parser.add_argument(
        "--validate", action="store_true", help="score on a fifth of the training sentences"
    )
    arguments = parser.parse_args()
    torch.set_num_threads(1)  # For weights that repeat.
    design = HEAD
    source = locate(design.model)
    train, held_out = multilingual_texts(arguments.treebanks, arguments.validate)
    tags = sorted({tag for text in train for _, tag in text})
    labels = [tags.index(tag) for text in train for _, tag in text]
    states = HiddenStates(source, design)
    head = fit(states.of(train), labels, len(tags), design)
    if not arguments.validate:
        save(source, tags, head)
    for name, texts in held_out.items():
        print(name, accuracies(head, states.of(texts), tags, texts))


if __name__ == "__main__":
    main()
