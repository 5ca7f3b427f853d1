"""Train a part-of-speech head on the int8 encoder's hidden states, and score it on the test file.

python -m training.train_tagger TREEBANKS english --layers 1 3
"""

import argparse
import random
from pathlib import Path

import numpy as np
import torch

from attentionrank.model.encoder import Depth, Floats
from attentionrank.model.pieces import PieceCutter
from attentionrank.model.runtime import Runtime
from attentionrank.model.source import ModelSource, locate
from training.treebanks import Sentence, as_we_split, read_treebank

MODEL = "sentence-transformers/all-MiniLM-L6-v2"
DATA = Path(__file__).parent.parent / "attentionrank" / "data"
UNITS, EPOCHS, BATCH = 128, 10, 256


def windows(sentences: list[Sentence], seed: int) -> list[Sentence]:
    """Join sentences to windows of all the lengths that the head will meet."""
    chance = random.Random(seed)
    joined: list[Sentence] = [[]]
    for sentence in sentences:
        if joined[-1] and len(joined[-1]) + len(sentence) > chance.choice((0, 60, 140, 140, 140)):
            joined.append([])
        joined[-1] += sentence[:140]
    return joined


def hidden_states(source: ModelSource, layers: list[int], texts: list[Sentence]) -> Floats:
    cutter = PieceCutter(source)
    inputs = [cutter.window([word for word, _ in text]) for text in texts]
    columns = []
    for layer in layers:
        encoder = Runtime("onnx").open(source, Depth(layer, max(layer, 1)))
        rows = []
        for window in inputs:
            vectors = encoder.encode([window])[0].vectors
            rows.append(np.hstack([vectors[window.first], vectors[window.last]]))
        columns.append(np.vstack(rows))
    return np.hstack(columns)


def fit(features: Floats, labels: list[int], classes: int) -> torch.nn.Sequential:
    torch.manual_seed(0)
    inputs, targets = torch.from_numpy(features), torch.tensor(labels)
    head = torch.nn.Sequential(
        torch.nn.Linear(features.shape[1], UNITS),
        torch.nn.ReLU(),
        torch.nn.Dropout(0.2),
        torch.nn.Linear(UNITS, classes),
    )
    optimizer = torch.optim.AdamW(head.parameters(), weight_decay=0.1)
    steps = EPOCHS * -(-len(labels) // BATCH)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, 2e-3, total_steps=steps)
    for _ in range(EPOCHS):
        for batch in torch.randperm(len(labels)).split(BATCH):
            optimizer.zero_grad()
            scores = head(inputs[batch])
            torch.nn.functional.cross_entropy(
                scores, targets[batch], label_smoothing=0.05
            ).backward()
            optimizer.step()
            schedule.step()
    return head.eval()


def save(
    name: str, source: ModelSource, layers: list[int], tags: list[str], head: torch.nn.Sequential
) -> None:
    keys = ("hidden_weight", "hidden_bias", "output_weight", "output_bias")
    weights = (parameter.detach().half().numpy() for parameter in head.parameters())
    np.savez_compressed(
        DATA / f"tagger-{name}.npz",
        model=source.name,
        fingerprint=source.fingerprint,
        layers=layers,
        tags=tags,
        **dict(zip(keys, weights, strict=True)),
    )


def word_class(tag: str) -> str:
    return tag[:2] if tag[:2] in ("NN", "JJ") else "other"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("treebanks", type=Path)
    parser.add_argument("name")
    parser.add_argument("--layers", type=int, nargs="+", required=True)
    arguments = parser.parse_args()

    def split(name: str) -> list[Sentence]:
        path = arguments.treebanks / f"en_ewt-ud-{name}.conllu.gz"
        return windows([as_we_split(tokens) for tokens in read_treebank(path)], seed=0)

    source, train, test = locate(MODEL), split("train") + split("dev"), split("test")
    tags = sorted({tag for text in train for _, tag in text})
    labels = [tags.index(tag) for text in train for _, tag in text]
    head = fit(hidden_states(source, arguments.layers, train), labels, len(tags))
    save(arguments.name, source, arguments.layers, tags, head)

    guesses = head(torch.from_numpy(hidden_states(source, arguments.layers, test))).argmax(dim=1)
    pairs = list(
        zip((tags[n] for n in guesses), (t for text in test for _, t in text), strict=True)
    )
    exact = np.mean([guess == gold for guess, gold in pairs])
    coarse = np.mean([word_class(guess) == word_class(gold) for guess, gold in pairs])
    print(f"{len(tags)} tags: {exact:.1%}; noun / adjective / other: {coarse:.1%}")


if __name__ == "__main__":
    main()
