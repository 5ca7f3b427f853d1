"""LemmInflect's English words. Its own table takes over a second to load, so we keep a plainer copy."""

import json
from functools import cache
from importlib.metadata import version

from attentionrank.cache import cached_file


def is_known(word: str) -> bool:
    return word in lemmas_by_word()


def noun_lemmas(word: str) -> list[str]:
    """The lemmas that a word in lower case has as a noun."""
    return lemmas_by_word().get(word, "").split()


@cache
def lemmas_by_word() -> dict[str, str]:
    """Every word, with its lemmas as a noun if it can be one."""
    path = cached_file(f"lexicon/english-2-{version('lemminflect')}.json", _copy_table)
    return dict(json.loads(path.read_bytes()))


def _copy_table() -> bytes:
    from lemminflect import config, getAllLemmas
    from lemminflect.codecs.LemmaLUCodec import LemmaLUCodec

    def as_noun(word: str) -> tuple[str, ...]:
        # It has some plurals only as verbs ("logs", "pans"), which drop their s in the same way.
        lemmas = getAllLemmas(word)
        return tuple(lemmas.get("NOUN") or lemmas.get("VERB", ()) * word.endswith("s"))

    words = filter(str.islower, LemmaLUCodec.load(config.lemma_lu_fn))
    return json.dumps({word: " ".join(as_noun(word)) for word in words}).encode()
