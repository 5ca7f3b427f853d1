from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Exit, Option

from attentionrank.files.fields import lookup
from attentionrank.files.records import BadRecord, Record
from attentionrank.text.languages.detection import detect
from attentionrank_indexer.cluster import loading
from attentionrank_indexer.documents.content import short_hash
from attentionrank_indexer.errors import Conflict, Forbidden, Unavailable
from attentionrank_indexer.operations.lifecycle import refresh
from attentionrank_indexer.watches.store import State
from attentionrank_worker.cli.flags.common import FileFields, IndexName, Servers
from attentionrank_worker.cli.output import complain, say
from attentionrank_worker.presentation.units import counted

_MAX_ID_BYTES = 512
_LANGUAGE_SAMPLE = 50


def load(
    index: IndexName,
    paths: Annotated[list[Path], Argument(metavar="PATH…", help="Files or folders.")],
    files: FileFields,
    servers: Servers,
    keep: Annotated[
        list[str] | None, Option(help="Another field of the records to store. May be repeated.")
    ] = None,
    replace: Annotated[
        bool, Option("--replace", help="Overwrite documents that have the same id.")
    ] = False,
) -> None:
    """Put files into an index, as documents with the fields title and text.

    Example: attentionrank load articles news.jsonl reports/
    """
    from attentionrank_worker.cli.inputs import given_records

    records = given_records(paths, files.columns())
    if load_records(servers.state(), index, records, keep or [], replace)["bad"]:
        raise Exit(1)


def load_records(
    state: State,
    index: str,
    records: Iterable[Record | BadRecord],
    keep: Iterable[str] = (),
    replace: bool = False,
) -> Counter[str]:
    """Index the records, and count how many were loaded, existing or bad."""
    counts: Counter[str] = Counter()

    def documents() -> Iterator[tuple[str, dict[str, Any]]]:
        for record in records:
            if isinstance(record, BadRecord):
                counts["bad"] += 1
                complain(str(record))
            else:
                fits = len(record.id.encode(errors="replace")) <= _MAX_ID_BYTES
                kept = {name: lookup(record.fields, name) for name in keep}
                id_ = record.id if fits else short_hash(record.id, 32)
                yield id_, {"title": record.title, "text": record.text, **kept}

    rest = documents()
    if first := list(islice(rest, _LANGUAGE_SAMPLE)):
        languages = Counter(detect(source["text"] or source["title"]) for _, source in first)
        loading.create_index(state.engine, index, languages.most_common(1)[0][0])
    for id_, error in loading.load(state.engine, index, chain(first, rest), replace):
        if error is None or isinstance(error, Conflict):
            counts["existing" if error else "loaded"] += 1
        elif isinstance(error, Unavailable | Forbidden) or "invalid_index_name" in str(error):
            raise error
        else:
            counts["bad"] += 1
            complain(f"{id_}: {error}")
    refresh(state, index)
    say(f"Loaded {counted(counts['loaded'], 'document')} into {index}.")
    if counts["existing"]:
        existing = counted(counts["existing"], "document")
        say(f"Left out {existing} whose id is taken. --replace overwrites.")
    return counts
