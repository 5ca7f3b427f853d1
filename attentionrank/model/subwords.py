"""Cut words into a model's word pieces."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import accumulate, chain

import numpy as np
from tokenizers import Tokenizer

from attentionrank.cache import cached_file
from attentionrank.errors import ModelError
from attentionrank.model.encoder import Ints, Window
from attentionrank.model.source import ModelSource

_MAX_WORD_PIECES = 16
_MAX_WORD_CHARACTERS = 100
_REMEMBERED_WORDS = 50_000


class SubwordTokenizer:
    def __init__(self, source: ModelSource) -> None:
        self._tokenizer = _load_tokenizer(source)
        self._tokenizer.no_padding()
        self._tokenizer.no_truncation()
        probe = self._tokenizer.encode("a")
        first = probe.special_tokens_mask.index(0)
        last = len(probe.ids) - probe.special_tokens_mask[::-1].index(0)
        self._opening, self._closing = probe.ids[:first], probe.ids[last:]
        self._placeholder = tuple(self._tokenizer.encode("?", add_special_tokens=False).ids)
        # RoBERTa spends two positions on padding.
        positions = int(source.config.get("max_position_embeddings", 512)) - 2
        self.max_pieces = positions - len(self._opening) - len(self._closing)
        self.cut = lru_cache(_REMEMBERED_WORDS)(self._cut)

    def window(self, words: Sequence[str], letter_cases: Ints | None = None) -> Window:
        pieces = list(map(self.cut, words))
        ids = np.array([*self._opening, *chain.from_iterable(pieces), *self._closing], np.int64)
        bounds = np.array([*accumulate(map(len, pieces), initial=len(self._opening))], np.int64)
        return Window(ids, first=bounds[:-1], last=bounds[1:] - 1, letter_cases=letter_cases)

    def _cut(self, word: str) -> tuple[int, ...]:
        # Byte-level vocabularies mark the start of a word with its space.
        encoding = self._tokenizer.encode(
            f" {word[:_MAX_WORD_CHARACTERS]}", add_special_tokens=False
        )
        # SentencePiece gives that mark a piece of its own before a word that it never follows.
        ids = encoding.ids[1:] if encoding.tokens[:1] == ["▁"] else encoding.ids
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
