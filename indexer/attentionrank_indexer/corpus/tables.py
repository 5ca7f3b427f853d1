"""Tables of document frequencies, by language, as the state index holds them."""

from collections import Counter
from dataclasses import dataclass, field

from attentionrank_indexer.cluster.sizes import REQUEST_BYTES
from attentionrank_indexer.corpus.blobs import compress, decompress
from attentionrank_indexer.documents.stamp import NO_SNAPSHOT
from attentionrank_indexer.errors import Renewed
from attentionrank_indexer.watches.store import State, StateRecord
from attentionrank_indexer.watches.watch import Watch


@dataclass
class FrequencyTable:
    documents: int = 0
    frequencies: Counter[str] = field(default_factory=Counter)


Tables = dict[str, FrequencyTable]


class StoredTables(StateRecord):
    kind = "tables"
    packed: str


def tables_key(watch: Watch, number: int) -> str:
    return f"{watch.watch_id}:{number}"


def load_tables(state: State, watch: Watch) -> Tables:
    if watch.snapshot_in_use == NO_SNAPSHOT:
        return {}
    stored = state.get(StoredTables, tables_key(watch, watch.snapshot_in_use))
    if stored is None:
        raise Renewed
    return unpack(stored.packed)


def add_tables(total: Tables, more: Tables) -> None:
    for language, table in more.items():
        summed = total.setdefault(language, FrequencyTable())
        summed.documents += table.documents
        summed.frequencies.update(table.frequencies)


def trim(tables: Tables, most: int) -> None:
    """Keep the commonest phrases. Long documents bring millions, and the rare ones tell little."""
    for table in tables.values():
        if len(table.frequencies) > most:
            table.frequencies = Counter(dict(table.frequencies.most_common(most)))


def pack(tables: Tables, least: int = 1) -> str:
    """Pack the tables, dropping their rarest phrases until they fit one request."""
    while len(packed := _pack(tables, least)) > REQUEST_BYTES:
        trim(tables, max(len(table.frequencies) for table in tables.values()) // 2)
    return packed


def _pack(tables: Tables, least: int) -> str:
    plain = {
        language: [table.documents, {key: n for key, n in table.frequencies.items() if n >= least}]
        for language, table in tables.items()
    }
    return compress(plain)


def unpack(packed: str) -> Tables:
    plain = decompress(packed).items()
    return {language: FrequencyTable(n, Counter(counts)) for language, (n, counts) in plain}
