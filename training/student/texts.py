"""The text that the student learns from. No row that a benchmark scores is among it."""

import random
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain
from pathlib import Path

from attentionrank import Document, Extractor
from attentionrank.evaluation.datasets import load_dataset
from attentionrank.model.reader import Reading
from attentionrank.text.prose import Prose, cleaned, split
from training.labelled_text import LabelledSentence, treebank, uner, wnut
from training.name_styles import Names, with_other_names, written_texts
from training.text_styles import in_letter_case, in_other_styles
from training.train_word_head import TITLE_CASES, windows

_ALL = slice(None)
DOCUMENTS = {
    "../wikipedia": _ALL,
    "inspec-train": _ALL,
    "kdd": _ALL,
    "kpcrowd": _ALL,
    "kpbiomed": _ALL,
    "se-mixed": _ALL,
    "18f-blog": _ALL,
    "digitalgov": slice(None, None, 3),
    "semeval2010": slice(None, None, 2),
    "../opensearch-docs": _ALL,
    "arxiv-cs": slice(800, None),
    "aws-datasets": slice(800, None),
    "banking77": slice(1500, None),
    "movies": slice(900, None),
}
_MOST_CHARACTERS = 6000
"""Of one document. The rest of a long one teaches little that is new."""
_SWAP_ROUNDS = 4


def documents(data: Path, name: str, rows: slice = _ALL) -> Iterator[Prose]:
    """Some are in lower case, as much text on the web is."""
    rng = random.Random(0)
    path = data / "keyphrases" / f"{name}.jsonl.gz"
    for example in load_dataset(path, ["id"]).examples[DOCUMENTS[name]][rows]:
        text = example.document.text[:_MOST_CHARACTERS]
        text = text.lower() if rng.random() < 0.08 else text
        if (prose := split(cleaned(Document(text.split("\n\n", 1))), "en")).words:
            yield prose


def sentences_of(reading: Reading, source: str) -> Iterator[LabelledSentence]:
    """With the teacher's labels."""
    words, names = reading.prose.words, ["O"] * len(reading.pos)
    for start, end, kind, _ in reading.names:
        names[start:end] = [f"B-{kind}", *[f"I-{kind}"] * (end - start - 1)]
    for start, end in reading.prose.sentences:
        yield LabelledSentence(source, words[start:end], reading.pos[start:end], names[start:end])


def hard_cases(data: Path, teacher: Extractor) -> list[list[LabelledSentence]]:
    """Windows of web text, headlines, commands, forms, and sentences with other names put in.

    Names that are known to be right stay with their sentence. The others are left to the teacher.
    """
    rng, reader = random.Random(0), teacher.pipeline.reader

    def taught(texts: list[Prose], source: str) -> list[LabelledSentence]:
        return [s for text in texts for s in sentences_of(reader.read([text])[0], source)]

    edited = taught([*documents(data, "../wikipedia", slice(None, None, 12))], "wikipedia")
    edited += taught([*documents(data, "kpcrowd", slice(None, None, 2))], "news")
    edited += taught([*documents(data, "inspec-train", slice(None, None, 4))], "abstracts")
    lines = [" ".join(s.words) for s in treebank(data, "train") + wnut(data, "train")]
    proses = (split(cleaned(Document(lines[n : n + 5])), "en") for n in range(0, len(lines), 5))
    web, marked = taught([prose for prose in proses if prose.words], "web"), uner(data, "dev")
    names = Names(edited + web + marked, [])
    with_names = [s for s in web + marked * 2 + edited[::6] if set(s.names) != {"O"}]
    swapped = [with_other_names(s, names) for s in with_names * _SWAP_ROUNDS]
    mixed = edited + web
    styled = [_in_a_title_case(s, rng) for s in in_other_styles(rng.sample(mixed, len(mixed)))]
    lower = [replace(s, words=[word.lower() for word in s.words], source="lower") for s in web[::2]]
    unmarked = [replace(s, names=[]) for s in web + lower + styled]
    known = [_silence_proves_nothing(s) for s in marked * 2 + swapped]
    written = (text.sentences() for text in written_texts(names, rounds=80))
    return [*windows(unmarked + known), *filter(None, written)]


def phrases(data: Path, teacher: Extractor) -> list[list[LabelledSentence]]:
    """Such as the label of a topic, or a query."""
    found: set[str] = set()
    for name in DOCUMENTS:
        for reading in teacher.pipeline.read([*documents(data, name, slice(None, None, 28))]):
            candidates = teacher.pipeline.phrases(
                reading.prose, reading.pos, reading.names
            ).by_tag.values()
            found.update(c.tag for c in candidates if c.whole and c.words <= 4)
    rng, ordered = random.Random(0), sorted(found)
    joined = (f"{rng.choice(ordered)} and {rng.choice(ordered)}" for _ in range(2500))
    return [[LabelledSentence("phrase", p.split(), [], [])] for p in chain(ordered, joined)]


def _in_a_title_case(sentence: LabelledSentence, rng: random.Random) -> LabelledSentence:
    drawn = rng.choices(list(TITLE_CASES), list(TITLE_CASES.values()))[0]
    case = "sentence" if sentence.source == "command" else drawn
    return replace(sentence, words=in_letter_case(sentence.words, sentence.pos, case))


def _silence_proves_nothing(sentence: LabelledSentence) -> LabelledSentence:
    return replace(sentence, names=["O?" if label == "O" else label for label in sentence.names])
