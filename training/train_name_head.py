"""Train the name head of the other languages. `benchmarks.names` scores it.

python -m training.train_name_head DATA labelled.jsonl

labelled.jsonl comes from training.teacher.
"""

import argparse
import random
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import torch

from attentionrank.model.source import locate
from attentionrank.model.torch_head import WordNetwork
from attentionrank.model.word_head import NAME_COLUMNS
from training.labelled_text import LabelledSentence, read_lines
from training.name_labels import allowed, name_loss
from training.named_text import (
    from_teacher,
    japanese_texts,
    treebank_texts,
    uner_texts,
    with_contractions,
)
from training.train_pos_head import MULTILINGUAL, Design, HiddenStates
from training.train_word_head import CONTEXT_LAYERS, Example, padded, save, train_on

HEAD = Design(MULTILINGUAL, [2, 4, 6], units=192, dropout=0.25, epochs=6, in_bfloat16=True)
SHOWINGS = {"de": 3, "ru": 4, "nl": 2}
"""These have little text."""
_WITHOUT_NAMES = 0.3
"""The share of the sentences without a name that are kept, in the large sets."""
_LOWER_CASE = 0.03


def training_sets(data: Path, labelled: Path) -> Iterator[list[LabelledSentence]]:
    rng = random.Random(0)

    def thinned(sentences: list[LabelledSentence]) -> list[LabelledSentence]:
        return [
            sentence
            for sentence in sentences
            if any("-" in label for label in sentence.names) or rng.random() < _WITHOUT_NAMES
        ]

    portuguese = thinned([text.as_we_split() for text in uner_texts(data, "pt", "train")])
    yield [with_contractions(s) if n % 100 < 60 else s for n, s in enumerate(portuguese)]
    yield thinned([text.as_we_split() for text in uner_texts(data, "zh", "train")])
    yield [text.as_we_split() for text in japanese_texts(data, "train")]
    yield thinned([text.as_we_split() for text in uner_texts(data, "en", "dev")])
    yield [from_teacher(s) for s in read_lines(labelled) if s.source == "wikipedia"]
    for path in sorted((data / "treebanks").glob("*-ud-[td][re][av]*")):
        if (language := path.name[:2]) in ("de", "ru", "nl", "es", "fr", "it"):
            sentences = [text.as_we_split() for text in treebank_texts(path)]
            yield sentences if language in SHOWINGS else thinned(sentences)
        if language == "nl":  # German has too little text to show that a capital makes no name.
            texts = treebank_texts(path, capitalise_nouns=True)
            yield [replace(text.as_we_split(), source="nl-de") for text in texts]


def examples(states: HiddenStates, sentences: list[LabelledSentence]) -> Iterator[Example]:
    rng, windows = random.Random(0), list[list[LabelledSentence]]()
    for sentence in (sentence for sentence in sentences if 0 < len(sentence.words) < 120):
        longest = rng.choice((0, 0, 50, 90, 90))
        if not windows or sum(len(s.words) for s in [*windows[-1], sentence]) > longest:
            windows.append([])
        windows[-1].append(sentence)
    for window in windows:
        if rng.random() < _LOWER_CASE:  # This encoder sees capitals.
            window = [replace(s, words=[word.lower() for word in s.words]) for s in window]
        yield Example.of(window, states)


def fit(train: list[Example], design: Design) -> WordNetwork:
    torch.manual_seed(0)
    network = WordNetwork(train[0].features.shape[1], design.units, CONTEXT_LAYERS, NAME_COLUMNS)
    network.letter_case.data.normal_(0, 0.3)
    cases = [example.cases() for example in train]
    targets = [
        torch.tensor([allowed(label) for s in example.sentences for label in s.names])
        for example in train
    ]

    def loss(batch: list[int], features: torch.Tensor) -> torch.Tensor:
        is_word = padded([torch.ones_like(cases[n]) for n in batch])
        scores = network(features, padded([cases[n] for n in batch]), is_word)
        return 2 * name_loss(scores, padded([targets[n] for n in batch], 1))

    return train_on(network, train, loss, design, SHOWINGS)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("labelled", type=Path)
    arguments = parser.parse_args()
    torch.set_num_threads(1)  # For weights that repeat.
    states = HiddenStates(locate(HEAD.model), HEAD)
    sets = training_sets(arguments.data, arguments.labelled)
    train = [example for sentences in sets for example in examples(states, sentences)]
    save("multilingual-names", HEAD, [], fit(train, HEAD))


if __name__ == "__main__":
    main()
