"""LemmInflect's English words. Its own table takes over a second to load, so we keep a plainer copy."""

import json
from functools import cache
from importlib.metadata import version

from attentionrank.cache import cached_file


def is_known(word: str) -> bool:
    return word in _nouns()


def noun_lemmas(word: str) -> list[str]:
    """Of a word in lower case."""
    return _nouns().get(word, "").split()


@cache
def _nouns() -> dict[str, str]:
    """From every word to its lemmas as a noun, if it can be one."""
    path = cached_file(f"lexicon/english-{version('lemminflect')}.json", _copy_table)
    return dict(json.loads(path.read_bytes()))


def _copy_table() -> bytes:
    from lemminflect import config, getAllLemmas
    from lemminflect.codecs.LemmaLUCodec import LemmaLUCodec

    words = filter(str.islower, LemmaLUCodec.load(config.lemma_lu_fn))
    table = {word: " ".join(getAllLemmas(word).get("NOUN", ())) for word in words}
    return json.dumps(table).encode()
