"""Cut words into a model's word pieces."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import accumulate, chain
from typing import NamedTuple

import numpy as np
from tokenizers import Tokenizer
from tokenizers.models import WordPiece

from attentionrank.cache import cached_file
from attentionrank.errors import ModelError
from attentionrank.model.encoder import Ints, Window
from attentionrank.model.source import ModelSource

_MAX_WORD_PIECES = 16
_MAX_WORD_CHARACTERS = 100
_REMEMBERED_WORDS = 50_000


class Pieces(NamedTuple):
    """The word pieces of a row of words."""

    ids: Ints
    bounds: Ints
    """Where in `ids` each word begins, and then where the last ends."""


class SubwordTokenizer:
    def __init__(self, source: ModelSource) -> None:
        self._tokenizer = _load_tokenizer(source)
        self._tokenizer.no_padding()
        self._tokenizer.no_truncation()
        probe = self._tokenizer.encode("a")
        first = probe.special_tokens_mask.index(0)
        last = len(probe.ids) - probe.special_tokens_mask[::-1].index(0)
        ids = np.array(probe.ids, np.int64)
        self._opening, self._closing = ids[:first], ids[last:]
        self._placeholder = tuple(self._tokenizer.encode("?", add_special_tokens=False).ids)
        self._lone_mark = [self._tokenizer.token_to_id("▁")]
        self._has_whole_words = isinstance(self._tokenizer.model, WordPiece)
        # RoBERTa spends two positions on padding.
        positions = int(source.config.get("max_position_embeddings", 512)) - 2
        self.max_pieces = positions - len(self._opening) - len(self._closing)
        self.cut = lru_cache(_REMEMBERED_WORDS)(self._cut)

    def pieces(self, words: Sequence[str]) -> Pieces:
        by_word = list(map(self.cut, words))
        bounds = np.fromiter(accumulate(map(len, by_word), initial=0), np.int64, len(words) + 1)
        return Pieces(np.fromiter(chain.from_iterable(by_word), np.int64, bounds[-1]), bounds)

    def window(self, words: Sequence[str], letter_cases: Ints | None = None) -> Window:
        cases = np.zeros(len(words), np.int64) if letter_cases is None else letter_cases
        return self.excerpt(self.pieces(words), 0, len(words), cases)

    def excerpt(self, pieces: Pieces, start: int, end: int, letter_cases: Ints) -> Window:
        """The window of the words from `start` up to `end`."""
        bounds = pieces.bounds[start : end + 1]
        ids = np.concatenate([self._opening, pieces.ids[bounds[0] : bounds[-1]], self._closing])
        places = bounds + (len(self._opening) - bounds[0])
        return Window(ids, first=places[:-1], last=places[1:] - 1, letter_cases=letter_cases)

    def _cut(self, word: str) -> tuple[int, ...]:
        # A word that is one piece is looked up, which is far faster than encoding it.
        is_plain = self._has_whole_words and word.isascii() and word.isalpha() and word.islower()
        if is_plain and (piece := self._tokenizer.token_to_id(word)) is not None:
            return (piece,)
        # Byte-level vocabularies mark the start of a word with its space.
        text = f" {word[:_MAX_WORD_CHARACTERS]}"
        ids = self._tokenizer.encode(text, add_special_tokens=False).ids
        # SentencePiece gives that mark a piece of its own before a word that it never follows.
        if ids[:1] == self._lone_mark:
            del ids[:1]
        return tuple(ids[:_MAX_WORD_PIECES]) or self._placeholder


def _load_tokenizer(source: ModelSource) -> Tokenizer:
    path = source.folder / "tokenizer.json"
    try:
        if not path.exists():
            path = cached_file(f"models/{source.fingerprint}.json", lambda: _convert(source))
        return Tokenizer.from_file(str(path))
    except ModelError:
        raise
    except Exception as error:  # tokenizers raises plain Exception.
        raise ModelError(f"Model {source.name} has no usable tokenizer. Fetch it again.") from error


def _convert(source: ModelSource) -> bytes:
    from transformers import AutoTokenizer

    return str(AutoTokenizer.from_pretrained(source.folder).backend_tokenizer.to_str()).encode()
