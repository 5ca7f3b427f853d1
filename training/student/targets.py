"""Have the teacher read the texts, and keep what it says of each word and of each window."""

import pickle
import random
from collections.abc import Callable, Iterator
from functools import partial
from itertools import accumulate, pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from attentionrank import Extractor
from attentionrank.model.encoder import Floats, Window
from attentionrank.model.letter_case import letter_cases
from attentionrank.model.word_head import NAME_COLUMNS
from training.labelled_text import LabelledSentence
from training.name_labels import allowed
from training.student import texts
from training.train_word_head import windows

STATE_COLUMNS = 96
"""The teacher's word vectors are kept in so many principal components."""
MOST_PIECES = 194
_READ_WHOLE = 12
PARTS = 8
"""The documents are dealt into so many parts, and a run may take only some."""


class Lesson(NamedTuple):
    """One window. Each array but the last has a row a word."""

    window: Window
    scores: NDArray[np.float16]
    """Of the word head."""
    attention: NDArray[np.float16]
    """Its part of a word's log odds as a keyphrase, with the usual weights and the forum's."""
    wording: NDArray[np.float16]
    """The same of the word's vector, as the first and as the last word of a phrase."""
    states: NDArray[np.float16]
    meaning: NDArray[np.float16]


class Teacher:
    def __init__(self, data: Path) -> None:
        self.data, self.extractor = data, Extractor(language="en", device="cpu")
        pipeline = self.extractor.pipeline
        self._reader, self._embedder = pipeline.reader, pipeline.embedder
        both = [pipeline.scorer.weights_at(share) for share in (0, 1)]
        self._attention = np.stack([weights["attention"] for weights in both], axis=1)
        self._wording = np.concatenate([weights["wording"].reshape(2, -1) for weights in both]).T
        some = [*texts.documents(data, "kpcrowd", slice(60))]
        some += texts.documents(data, "inspec-train", slice(150))
        vectors = np.concatenate([reading.vectors for reading in pipeline.read(some)])
        self._average = vectors.mean(axis=0)
        _, sizes, axes = np.linalg.svd(vectors - self._average, full_matrices=False)
        # Halfway to equal variances, or the first few components would be all that is learnt.
        spreads = sizes[:STATE_COLUMNS] / np.sqrt(len(vectors))
        self._components = axes[:STATE_COLUMNS].T / np.sqrt(spreads * spreads.mean())

    def parts(self, count: int) -> dict[str, Callable[[], Iterator[Lesson]]]:
        """Each is made and stored on its own, so that a run can go on where it stopped."""
        return {
            "hard": lambda: self._of_sentences(texts.hard_cases(self.data, self.extractor)),
            "phrases": lambda: self._of_sentences(texts.phrases(self.data, self.extractor)),
        } | {
            f"{Path(name).name}-{part}": partial(self._of_documents, name, part)
            for part in range(count)
            for name in texts.DOCUMENTS
        }

    def _of_documents(self, name: str, part: int) -> Iterator[Lesson]:
        """Most are cut as the reader cuts them, and some into short texts."""
        rng = random.Random(part)
        for prose in texts.documents(self.data, name, slice(part, None, PARTS)):
            if rng.random() < 0.2:
                sentences = (prose.words[start:end] for start, end in prose.sentences)
                plain = [LabelledSentence(name, words, [], []) for words in sentences]
                yield from self._of_sentences(list(windows(plain)))
                continue
            start = 0
            for window in self._reader.windows(prose):
                words, start = (
                    prose.words[start : start + len(window.first)],
                    start + len(window.first),
                )
                if len(window.ids) <= MOST_PIECES:
                    yield self._lesson(window, words)

    def _of_sentences(self, groups: list[list[LabelledSentence]]) -> Iterator[Lesson]:
        for group in groups:
            words = [word for sentence in group for word in sentence.words]
            spans = list(pairwise([0, *accumulate(len(sentence.words) for sentence in group)]))
            window = self._reader.tokenizer.window(words, letter_cases(words, spans))
            if len(window.ids) <= MOST_PIECES:
                known = [label for s in group for label in s.names or ["?"] * len(s.words)]
                yield self._lesson(window, words, known)

    def _lesson(self, window: Window, words: list[str], names: list[str] | None = None) -> Lesson:
        (encoding,) = self._reader.encoder.encode([window])
        centred = encoding.vectors - self._average
        arrays = (
            _corrected(encoding.scores, names) if names else encoding.scores,
            np.log(encoding.attention + 0.05) @ self._attention,
            centred @ self._wording,
            centred @ self._components,
            self._embedder.of_short_text(words)
            if len(words) <= _READ_WHOLE
            else self._embedder.of_words(encoding.vectors),
        )
        return Lesson(window, *(array.astype(np.float16) for array in arrays))


def _corrected(scores: Floats, names: list[str]) -> Floats:
    """Where a word's label is known, what it rules out becomes unlikely."""
    outcomes = np.array([allowed("?" if label == "O" else label) for label in names])
    outside, begins, goes_on = outcomes[:, :1], *np.split(outcomes[:, 1:], 2, axis=1)
    places = np.hstack([outside, begins.any(axis=1)[:, None], goes_on.any(axis=1)[:, None]])
    # "O?" allows a name of another kind. Which of the two it is, the teacher must say.
    is_unmarked = np.array([label == "O?" for label in names])[:, None]
    is_allowed = np.hstack([places, begins | goes_on | is_unmarked])
    is_allowed[np.array(names) == "O", 1:3] = False
    corrected = scores.copy()
    corrected[:, -NAME_COLUMNS:] -= 6 * ~is_allowed
    return corrected


def make_lessons(data: Path, folder: Path, parts: int) -> None:
    """Make the parts that the folder lacks. A part gets its name only once it is whole."""
    for name, make in Teacher(data).parts(parts).items():
        path, unfinished = folder / f"{name}.lessons", folder / f"{name}.partial"
        if not path.exists():
            unfinished.write_bytes(pickle.dumps(list(make())))
            unfinished.replace(path)


def load_lessons(folder: Path) -> dict[str, list[Lesson]]:
    return {path.stem: pickle.loads(path.read_bytes()) for path in sorted(folder.glob("*.lessons"))}
