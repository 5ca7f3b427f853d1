"""Teach an English head names in more kinds of text, and keep its parts of speech as they are.

python -m training.refine_word_head DATA labelled.jsonl english

It goes on from the weights that training.train_word_head has made, and replaces them.
"""

import argparse
import random
from dataclasses import replace
from pathlib import Path

import torch

from attentionrank.model.source import locate
from attentionrank.model.torch_head import WordNetwork
from attentionrank.model.word_head import NAME_COLUMNS, load_word_head
from training.labelled_text import LabelledSentence, read_lines, treebank, uner, wnut
from training.name_labels import allowed, name_loss
from training.name_styles import Names, with_other_names, written_texts
from training.named_text import from_teacher, uner_texts
from training.text_styles import in_other_styles
from training.train_pos_head import HiddenStates
from training.train_word_head import HEADS, Example, padded, save, scores_of, train_on, windows

EPOCHS, RATE = 6, 2e-3
SHOWINGS = {"uner": 2, "en": 2}
_KEEP_POS, _KEEP_NAMES = 4.0, 0.25
"""The weights of the earlier head's opinion, beside 2 for a label."""


def training_windows(data: Path, labelled: Path) -> list[list[LabelledSentence]]:
    rng = random.Random(0)
    lines = read_lines(labelled)
    taught = [from_teacher(s) for s in lines if s.source == "wikipedia"]
    web = [_without_silence(s) for s in lines if s.source == "web"]
    marked = [replace(text.as_we_split(), source="uner") for text in uner_texts(data, "en", "dev")]
    posts = [_without_silence(s) for s in wnut(data, "train") if set(s.names) != {"O"}]
    # The Portuguese news has many people from other countries than the English text has.
    people = [
        text.text[a:b]
        for text in uner_texts(data, "pt", "train")
        for a, b, kind in text.names
        if kind == "person"
    ]
    names = Names(taught + uner(data, "dev"), people)
    swapped = [
        replace(with_other_names(s, names), source="swapped")
        for s in uner(data, "dev") * 3 + rng.sample(taught, 500)
        if any(label[2:] in ("person", "place", "organization") for label in s.names)
    ]
    # Text without labels holds the head to what it did before.
    plain = [replace(s, names=["O"] * len(s.words)) for s in treebank(data, "train")]
    styled = [s for s in in_other_styles(plain) if rng.random() < 0.2]
    kept = [replace(s, names=["?"] * len(s.words)) for s in plain[::6] + styled]
    sentences = [
        s
        for s in taught + web + marked + posts + list(map(_without_silence, swapped)) + kept
        if s.words
    ]
    return [*windows(sentences), *(text.sentences() for text in written_texts(names, rounds=45))]


def _without_silence(sentence: LabelledSentence) -> LabelledSentence:
    """A word with a capital that nobody marked may be a name of another kind."""
    pairs = zip(sentence.words, sentence.names, strict=True)
    return replace(
        sentence,
        names=["O?" if label == "O" and word[0].isupper() else label for word, label in pairs],
    )


def refine(name: str, train: list[Example]) -> WordNetwork:
    torch.manual_seed(0)
    head, rng = load_word_head(name), random.Random(0)
    earlier, network = WordNetwork.of(head), WordNetwork.of(head)
    for example in train:  # To change a sentence's letter case takes its parts of speech.
        pos = head.parts_of_speech(scores_of(earlier, example))
        pairs = zip(example.sentences, example.spans, strict=True)
        example.sentences = [replace(sentence, pos=pos[a:b]) for sentence, (a, b) in pairs]
    targets = [
        torch.tensor([allowed(label) for s in example.sentences for label in s.names])
        for example in train
    ]

    def loss(batch: list[int], features: torch.Tensor) -> torch.Tensor:
        cases = padded([train[n].cases(rng) for n in batch])
        is_word = padded([torch.ones(len(targets[n])) for n in batch])
        wanted = padded([targets[n] for n in batch], 1)
        scores = network(features, cases, is_word).float()
        with torch.no_grad():
            before = earlier(padded([train[n].features for n in batch]).float(), cases, is_word)

        def drift(columns: slice) -> torch.Tensor:
            chances = before[..., columns].float().softmax(-1)
            return -(chances * scores[..., columns].log_softmax(-1)).sum(-1) * is_word

        in_name = 1 - before[..., -NAME_COLUMNS:][..., :3].softmax(-1)[..., 0]
        names = drift(slice(-NAME_COLUMNS, 3 - NAME_COLUMNS)) + in_name * drift(
            slice(3 - NAME_COLUMNS, None)
        )
        return (
            2 * name_loss(scores[..., -NAME_COLUMNS:], wanted)
            + _KEEP_POS * drift(slice(-NAME_COLUMNS)).sum()
            + (names * torch.where(wanted.all(-1), 2.0, _KEEP_NAMES)).sum()
        )

    design = replace(HEADS[name], epochs=EPOCHS, rate=RATE, in_bfloat16=True)
    return train_on(network, train, loss, design, SHOWINGS)


def encoded(name: str, texts: list[list[LabelledSentence]]) -> list[Example]:
    states = HiddenStates(locate(HEADS[name].model), HEADS[name])
    return [Example.of(window, states) for window in texts if window]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("labelled", type=Path)
    parser.add_argument("name", choices=HEADS)
    arguments = parser.parse_args()
    torch.set_num_threads(1)  # For weights that repeat.
    name = arguments.name
    network = refine(name, encoded(name, training_windows(arguments.data, arguments.labelled)))
    save(name, HEADS[name], list(load_word_head(name).classes), network)


if __name__ == "__main__":
    main()
