"""Make an index, and put new documents into it."""

from collections.abc import Iterable, Iterator
from contextlib import suppress

from attentionrank_indexer.cluster.client import Engine, Json, judge, path
from attentionrank_indexer.cluster.sizes import REQUEST_BYTES, in_groups, json_bytes
from attentionrank_indexer.errors import IndexerError, Refused

_BULK_DOCUMENTS = 500
_STEMMERS = {
    "de": "light_german", "en": "porter2", "es": "light_spanish", "fr": "light_french",
    "it": "light_italian", "nl": "dutch", "pt": "light_portuguese", "ru": "light_russian",
}  # fmt: skip


def create_index(engine: Engine, index: str, language: str) -> None:
    """Make an index whose searches ignore accents, and the inflections of this language.

    An index that exists, or that one of the owner's templates defines, is left to the owner.
    """
    # Each word is indexed beside its stem, so that the form which was typed ranks first.
    stemming = ["keyword_repeat", "stem", "remove_duplicates"] if language in _STEMMERS else []
    elision = ["elision"] if language in ("fr", "it") else []
    filters = ["lowercase", *elision, "asciifolding", *stemming]
    analysis = {
        "analyzer": {"default": {"tokenizer": "standard", "filter": filters}},
        "filter": {"stem": {"type": "stemmer", "language": _STEMMERS.get(language, "porter2")}},
    }
    with suppress(Refused):  # If the name or the role is at fault, the first write says so.
        if not engine.request("POST", path("_index_template", "_simulate_index", index)):
            engine.request("PUT", path(index), {"settings": {"analysis": analysis}})


def load(
    engine: Engine, index: str, documents: Iterable[tuple[str, Json]], replace: bool
) -> Iterator[tuple[str, IndexerError | None]]:
    """Index the documents, and yield each id with its error or None.

    The error is a `Conflict` if the document exists and is not to be replaced.
    """
    action = "index" if replace else "create"
    for bulk in in_groups(documents, _share_of_bulk):
        lines = (line for id_, source in bulk for line in ({action: {"_id": id_}}, source))
        for (id_, _), item in zip(bulk, engine.bulk(index, lines), strict=True):
            error = item.get("error")
            yield id_, judge(item["status"], error, "the document") if error else None


def _share_of_bulk(document: tuple[str, Json]) -> int:
    return max(json_bytes(document), REQUEST_BYTES // _BULK_DOCUMENTS)
