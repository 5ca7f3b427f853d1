"""Train an English head for parts of speech and names, and score it on the test files.

python -m training.train_word_head DATA labelled.jsonl english

labelled.jsonl comes from training.teacher.
"""

import argparse
import random
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import accumulate, groupby, pairwise
from pathlib import Path

import numpy as np
import torch
from torch.nn.functional import cross_entropy

from attentionrank.model.letter_case import letter_cases
from attentionrank.model.source import locate
from attentionrank.model.torch_head import WordNetwork
from attentionrank.model.word_head import NAME_COLUMNS, decode_names
from attentionrank.results import NAME_KINDS
from training.labelled_text import LabelledSentence, name_spans, read_lines, treebank, uner
from training.text_styles import in_letter_case, in_other_styles
from training.train_pos_head import DATA, Design, HiddenStates, word_class

MODEL = "sentence-transformers/all-MiniLM-L6-v2"
HEADS = {
    "english": Design(MODEL, [1, 3], units=176, epochs=7),
    "english-shallow": Design(MODEL, [0, 1.5], units=128, epochs=4),
}
CONTEXT_LAYERS = 2
BATCH_WORDS = 768
IGNORED = -100
SHOWINGS = {"uner": 3}
"""People's labels are few and better than the teacher's, so an epoch shows them more often."""
CASES = {"": 0.8, "lower": 0.14, "title": 0.03, "upper": 0.03}
TITLE_CASES = {"sentence": 0.4, "lower": 0.08, "title": 0.35, "start": 0.12, "upper": 0.05}


@dataclass
class Example:
    """One window. The encoder sees no capitals, so its states serve every letter case."""

    sentences: list[LabelledSentence]
    features: torch.Tensor

    @classmethod
    def of(cls, window: list[LabelledSentence], states: HiddenStates) -> "Example":
        text = [(word, "") for sentence in window for word in sentence.words]
        return cls(window, torch.from_numpy(states.of([text])).half())

    @property
    def spans(self) -> list[tuple[int, int]]:
        return list(pairwise([0, *accumulate(len(sentence.words) for sentence in self.sentences)]))

    def cases(self, rng: random.Random | None = None) -> torch.Tensor:
        words: list[str] = []
        shared = rng.choices(list(CASES), list(CASES.values()))[0] if rng else ""
        for sentence in self.sentences:
            case = shared
            if rng and case != "lower" and sentence.source in ("headline", "heading", "product"):
                case = rng.choices(list(TITLE_CASES), list(TITLE_CASES.values()))[0]
            elif sentence.source == "command":
                case = case or "sentence"
            words += in_letter_case(sentence.words, sentence.pos, case) if case else sentence.words
        return torch.from_numpy(letter_cases(words, self.spans))

    def targets(self, classes: list[str]) -> torch.Tensor:
        """A row a word: its part of speech, its place in a name, and that name's kind."""
        rows = []
        for sentence in self.sentences:
            # People marked fewer kinds than we find, so their silence on a proper noun proves little.
            unknown = {"uner": [IGNORED, NAME_KINDS.index("other")], "wnut": [IGNORED, IGNORED]}
            proper = unknown.get(sentence.source, [0, IGNORED])
            marks = [proper if pos.startswith("NNP") else [0, IGNORED] for pos in sentence.pos]
            for start, end, kind in name_spans(sentence):
                marks[start:end] = [
                    [1 + (n > start), NAME_KINDS.index(kind)] for n in range(start, end)
                ]
            rows += [
                [classes.index(pos), *mark] for pos, mark in zip(sentence.pos, marks, strict=True)
            ]
        return torch.tensor(rows)


def windows(sentences: list[LabelledSentence]) -> Iterator[list[LabelledSentence]]:
    """Of all the lengths that the head will meet. A title often leads other text."""
    rng = random.Random(0)
    is_title = [sentence.source in ("headline", "heading", "product") for sentence in sentences]
    titles = [sentence for sentence, title in zip(sentences, is_title, strict=True) if title]
    others = [sentence for sentence, title in zip(sentences, is_title, strict=True) if not title]
    rng.shuffle(titles)
    for _, same_source in groupby(others, lambda sentence: sentence.source):
        window: list[LabelledSentence] = []
        for sentence in same_source:
            words = sum(len(sentence.words) for sentence in [*window, sentence])
            if window and words > rng.choice((0, 20, 60, 110, 110, 110)):
                yield window
                window = [titles.pop()] if titles and rng.random() < 0.4 else []
            window.append(sentence)
        yield window
    yield from ([title] for title in titles)


def examples(states: HiddenStates, sentences: list[LabelledSentence]) -> list[Example]:
    return [Example.of(window, states) for window in windows(sentences)]


def batches(train: list[Example], showings: dict[str, int], rng: random.Random) -> list[list[int]]:
    """Windows of like length, so that little is padding."""
    shown = [
        n
        for n, example in enumerate(train)
        for _ in range(showings.get(example.sentences[-1].source, 1))
    ]
    found: list[list[int]] = [[]]
    for number in sorted(shown, key=lambda n: len(train[n].features) + 3 * rng.random()):
        if len(found[-1]) * len(train[number].features) > BATCH_WORDS:
            found.append([])
        found[-1].append(number)
    return rng.sample(found, len(found))


def padded(rows: list[torch.Tensor], value: int = 0) -> torch.Tensor:
    return torch.nn.utils.rnn.pad_sequence(rows, batch_first=True, padding_value=value)


def train_on(
    network: WordNetwork,
    train: list[Example],
    loss: Callable[[list[int], torch.Tensor], torch.Tensor],
    design: Design,
    showings: dict[str, int],
) -> WordNetwork:
    """`loss` takes a batch's numbers and features, and sums over its words."""
    rng, width = random.Random(0), train[0].features.shape[1]
    plan = [batch for _ in range(design.epochs) for batch in batches(train, showings, rng)]
    optimizer = torch.optim.AdamW(network.train().parameters(), weight_decay=0.1, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimizer, design.rate, total_steps=len(plan), pct_start=0.1
    )
    # Dropout on the inputs. Drawing a new mask for each batch would take most of the time.
    masks = torch.nn.functional.dropout(torch.ones(8 * BATCH_WORDS, width), design.dropout)
    for batch in plan:
        features = padded([train[n].features for n in batch]).float()
        start, words = rng.randrange(4 * BATCH_WORDS), features.shape[0] * features.shape[1]
        features *= masks[start : start + words].view(features.shape)
        optimizer.zero_grad()
        with torch.autocast("cpu", enabled=design.in_bfloat16):
            total = loss(batch, features)
        (total / words).backward()
        torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0)
        optimizer.step()
        schedule.step()
    return network.eval()


def fit(train: list[Example], classes: list[str], design: Design) -> WordNetwork:
    torch.manual_seed(0)
    rng, width = random.Random(0), train[0].features.shape[1]
    network = WordNetwork(width, design.units, CONTEXT_LAYERS, len(classes) + NAME_COLUMNS)
    network.letter_case.data.normal_(0, 0.3)
    targets = [example.targets(classes) for example in train]

    def loss(batch: list[int], features: torch.Tensor) -> torch.Tensor:
        wanted = padded([targets[n] for n in batch], IGNORED)
        cases = padded([train[n].cases(rng) for n in batch])
        scores = network(features, cases, wanted[..., 0] != IGNORED).flatten(0, 1)
        parts = zip(
            scores.split([len(classes), 3, len(NAME_KINDS)], dim=1),
            wanted.flatten(0, 1).T,
            strict=True,
        )
        pos, place, kind = (cross_entropy(part, right, reduction="sum") for part, right in parts)
        return pos + 2 * place + 2 * kind

    return train_on(network, train, loss, design, SHOWINGS)


def save(name: str, design: Design, classes: list[str], network: WordNetwork) -> None:
    layers = {"hidden": network.hidden, "output": network.output}
    layers |= {f"context{n}": layer for n, layer in enumerate(network.context, 1)}
    weights = {"letter_case": network.letter_case} | {
        f"{layer}_{part}": value
        for layer in layers
        for part, value in layers[layer].named_parameters()
    }
    np.savez_compressed(
        DATA / f"tagger-{name}.npz",
        model=design.model,
        fingerprint=locate(design.model).fingerprint,
        layers=design.layers,
        tags=classes,
        **{key: value.detach().half().numpy() for key, value in weights.items()},
    )


def scores_of(network: WordNetwork, example: Example) -> np.ndarray:
    cases = example.cases()[None]
    return (
        network(example.features[None].float(), cases, torch.ones_like(cases))[0].detach().numpy()
    )


def pos_accuracy(network: WordNetwork, classes: list[str], test: list[Example]) -> str:
    guesses = [
        classes[n]
        for example in test
        for n in scores_of(network, example)[:, : len(classes)].argmax(1)
    ]
    gold = [pos for example in test for sentence in example.sentences for pos in sentence.pos]
    pairs = list(zip(guesses, gold, strict=True))
    exact = np.mean([guess == right for guess, right in pairs])
    coarse = np.mean([word_class(guess) == word_class(right) for guess, right in pairs])
    return f"parts of speech: {exact:.1%}; noun / adjective / other: {coarse:.1%}"


def name_f1(network: WordNetwork, test: list[Example]) -> str:
    found, gold = set(), set()
    for number, example in enumerate(test):
        names = decode_names(scores_of(network, example)[:, -NAME_COLUMNS:], example.spans)
        found |= {(number, *name[:3]) for name in names if name.is_sure and name.kind != "other"}
        for (at, _), sentence in zip(example.spans, example.sentences, strict=True):
            gold |= {(number, at + a, at + b, kind) for a, b, kind in name_spans(sentence)}
    right = len(found & gold)
    return (
        f"names: typed span F1 {200 * right / (len(found) + len(gold)):.1f} "
        f"(precision {right / len(found):.1%}, recall {right / len(gold):.1%})"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("labelled", type=Path)
    parser.add_argument("name", choices=HEADS)
    arguments = parser.parse_args()
    torch.set_num_threads(1)  # For weights that repeat.
    design = HEADS[arguments.name]
    # The other sources are for training.refine_word_head.
    labelled = [s for s in read_lines(arguments.labelled) if s.source not in ("wikipedia", "web")]
    edited = [sentence for sentence in labelled if sentence.source not in ("wnut", "uner")]
    labelled += in_other_styles(random.Random(0).sample(edited, len(edited)))
    classes = sorted({pos for sentence in labelled for pos in sentence.pos})
    states = HiddenStates(locate(MODEL), design)
    network = fit(examples(states, labelled), classes, design)
    save(arguments.name, design, classes, network)
    print(pos_accuracy(network, classes, examples(states, treebank(arguments.data, "test"))))
    print(name_f1(network, examples(states, uner(arguments.data, "test"))))


if __name__ == "__main__":
    main()
