"""Label the English treebank's names as Universal NER would, and add them to the labelled text.

python -m training.web_teacher DATA labelled.jsonl

bert-base-NER learnt from news. Here it gets a new head, trained on people's labels for web text,
which also sees the treebank's parts of speech and so knows where the proper nouns are.
"""

import argparse
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch

from attentionrank.model.source import locate
from attentionrank.model.subwords import SubwordTokenizer
from attentionrank.model.word_head import decode_names
from training.hidden_layers import HiddenLayers
from training.labelled_text import LabelledSentence, treebank, uner
from training.teacher import TEACHER, in_usual_case, windows
from training.train_name_head import fit
from training.train_pos_head import Design
from training.train_word_head import Example, scores_of

HEAD = Design(TEACHER, [6, 9, 12], units=128, dropout=0.4, epochs=12, rate=2e-3, in_bfloat16=True)
_POS_SHOWN = ("NNP", "NNPS", "NN", "NNS", "JJ", "DT", "IN", "POS")
_POS_SCALE = 5.0
"""So that these few inputs are not lost among the encoder's."""


def with_proper_nouns(sentences: list[LabelledSentence]) -> list[LabelledSentence]:
    return [s for s in sentences if any(pos.startswith("NNP") for pos in s.pos)]


def encoded(sentences: list[LabelledSentence]) -> list[Example]:
    source, examples = locate(TEACHER), []
    tokenizer, layers = SubwordTokenizer(source), HiddenLayers(source, HEAD.layers)
    for window in filter(None, windows(sentences)):
        pieces = tokenizer.window([w for s in window for w in in_usual_case(replace(s, names=[]))])
        pos = np.array([[pos == shown for shown in _POS_SHOWN] for s in window for pos in s.pos])
        features = [*(states[pieces.first] for states in layers.run(pieces.ids)), _POS_SCALE * pos]
        examples.append(Example(window, torch.from_numpy(np.hstack(features)).half()))
    return examples


def labelled(marked: list[Example], unmarked: list[Example]) -> list[LabelledSentence]:
    network, sentences = fit(marked, HEAD), []
    for example in unmarked:
        names = ["O"] * len(example.features)
        for start, end, kind, is_sure in decode_names(scores_of(network, example), example.spans):
            labels = [f"B-{kind}", *[f"I-{kind}"] * (end - start - 1)]
            names[start:end] = labels if is_sure else ["?"] * (end - start)
        sentences += [
            replace(sentence, source="web", names=names[a:b])
            for sentence, (a, b) in zip(example.sentences, example.spans, strict=True)
        ]
    return sentences


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("labelled", type=Path)
    arguments = parser.parse_args()
    torch.set_num_threads(1)  # For weights that repeat.
    marked = encoded(with_proper_nouns(uner(arguments.data, "dev")))
    unmarked = encoded(with_proper_nouns(treebank(arguments.data, "train")))
    with arguments.labelled.open("a", encoding="utf-8") as file:
        file.writelines(sentence.as_line() for sentence in labelled(marked, unmarked))


if __name__ == "__main__":
    main()
