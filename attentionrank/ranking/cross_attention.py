"""Cross-attention relevance: equations 4 to 16 of Ding and Luo (2021).

Each function takes matrices in its last two axes, a row a word; earlier axes are a batch.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from attentionrank.model.encoder import Floats

# Batches this small stay in the processor's cache.
_SENTENCE_WORDS = 48
_CANDIDATE_WORDS = 12


def softmax(values: Floats, axis: int) -> Floats:
    # The floor keeps weights out of the denormal range, where products are a hundred times slower.
    powers = np.exp(np.maximum(values - values.max(axis=axis, keepdims=True), -40))
    return np.asarray(powers / powers.sum(axis=axis, keepdims=True))


def similarity(sentence: Floats, candidate: Floats) -> Floats:
    """S = Ei Ecᵀ: every word of the sentence against every word of the candidate."""
    return sentence @ candidate.swapaxes(-1, -2)


def mix(weights: Floats, rows: Floats) -> Floats:
    """The product of two matrices. With one row NumPy would leave BLAS for a far slower loop."""
    return weights * rows if rows.shape[-2] == 1 else weights @ rows


def sentence_to_candidate(similar: Floats, candidate: Floats) -> Floats:
    """A1 = R Ec, where R is the softmax of S along each row."""
    return mix(softmax(similar, axis=-1), candidate)


def candidate_to_sentence(similar: Floats, sentence: Floats) -> Floats:
    """A2 = R Cᵀ Ei, where C is the softmax of S along each column."""
    return mix(softmax(similar, axis=-1), softmax(similar, axis=-2).swapaxes(-1, -2) @ sentence)


def attended_words(sentence: Floats, candidate: Floats) -> Floats:
    """V: the mean of Ei, A1, Ei ⊙ A1 and Ei ⊙ A2."""
    similar = similarity(sentence, candidate)
    first = sentence_to_candidate(similar, candidate)
    # In place, since copies of these arrays would take more time than the products.
    total = candidate_to_sentence(similar, sentence)
    total += first
    total *= sentence
    total += first
    total += sentence
    total /= 4
    return total


def pool(rows: Floats) -> Floats:
    """The mean over rows of softmax(X Xᵀ) X."""
    weights = softmax(similarity(rows, rows), axis=-1).mean(axis=-2, keepdims=True)
    return np.asarray((weights @ rows).squeeze(-2))


def cosine(first: Floats, second: Floats) -> Floats:
    lengths = np.linalg.norm(first, axis=-1) * np.linalg.norm(second, axis=-1)
    return np.asarray((first * second).sum(axis=-1) / np.maximum(lengths, 1e-12))


def relevance(sentences: Sequence[Floats], candidates: Sequence[Floats]) -> Floats:
    """r = cosine(pool(Ed), pool(Ec)), where Ed has a row pool(V) for each sentence."""
    stacks = [stack for _, stack in _stacks_of_equal_length(sentences, _SENTENCE_WORDS)]
    result = np.empty(len(candidates), np.float32)
    for numbers, batch in _stacks_of_equal_length(candidates, _CANDIDATE_WORDS):
        # pool does not depend on the order of rows, so the sentences need not be put back in theirs.
        document = np.concatenate(
            [pool(attended_words(stack, batch[:, None])) for stack in stacks], axis=1
        )
        result[numbers] = cosine(pool(document), pool(batch))
    return result


def _stacks_of_equal_length(
    matrices: Sequence[Floats], most_rows: int
) -> Iterator[tuple[list[int], Floats]]:
    """Batches that need no padding."""
    by_length = defaultdict(list)
    for number, matrix in enumerate(matrices):
        by_length[len(matrix)].append(number)
    for length, numbers in by_length.items():
        size = max(1, most_rows // length)
        for start in range(0, len(numbers), size):
            batch = numbers[start : start + size]
            yield batch, np.stack([matrices[number] for number in batch])
