"""Copies of a watch's df snapshots, which the state index deletes as new ones come."""

import json
import os

from attentionrank.frequencies import Frequencies
from attentionrank_indexer.corpus.tables import load_tables, pack, unpack


class Archive:
    def __init__(self, folder):
        self._folder = folder

    def keep(self, state, watch):
        """From the state index, so that a worker that tags with an old copy is found out."""
        self._keep(f"snapshot-{watch.snapshot_in_use}", lambda: pack(load_tables(state, watch)))
        if watch.topics and watch.topics.model:
            self._keep(f"fit-{watch.topics.number}", lambda: None)  # Only to be counted.

    def frequencies(self, snapshot):
        """Raises `FileNotFoundError` for a number that no worker has used."""
        tables = unpack(self._read(f"snapshot-{snapshot}"))
        return {code: Frequencies(t.documents, t.frequencies) for code, t in tables.items()}

    def numbers(self, kind):
        """Of each snapshot, or of each fit."""
        names = (path.stem.partition("-")[2] for path in self._folder.glob(f"{kind}-*.json"))
        return sorted(filter(None, map(int, names)))

    def _keep(self, name, load):
        path, draft = self._folder / f"{name}.json", self._folder / f"{os.getpid()}.draft"
        if not path.exists():
            draft.write_text(json.dumps(load()))  # The process may be killed at any time.
            draft.replace(path)

    def _read(self, name):
        return json.loads((self._folder / f"{name}.json").read_text())
