"""Someone who teaches, renames and refits the topics during a fault run, by the command line."""

import csv
from collections import Counter
from dataclasses import replace
from functools import partial
from itertools import cycle

from attentionrank.files.topics import read_topics, write_topics
from harness.owner import eventually

_EXAMPLES_AT_ONCE = 3


def keeps_its_text(id_):
    """Whether the writer changes only this document's ending. A new text would end an example."""
    return int(id_[-1]) % 2 == 0


class Editor:
    """It repeats a step until it succeeds, so `examples` and `labels` are what must hold."""

    def __init__(self, cli, index, folder, rng, truth):
        self._cli, self._index, self._rng, self._truth = cli, index, rng, truth
        self._file, self._synonyms_file = folder / "editor.csv", folder / "synonyms.txt"
        self._kinds = cycle(["teach", "rename", None, "refit", "rename", "teach", None])
        self._step, self._synonyms, self._last_error = None, {}, None
        self.hands_back = False
        """From now on it renames in a list of its own. Until then, by synonyms of found topics."""
        self.examples = {}
        """By document: the ids of its topics."""
        self.labels = {}
        """By id, of the topics that it has renamed."""
        self.tally = Counter()

    def begin(self):
        """Choose the next step. Some are left out, so that work also comes to an end."""
        kind, ids = (
            next(self._kinds),
            self._rng.sample(list(filter(keeps_its_text, list(self._truth))), _EXAMPLES_AT_ONCE),
        )
        steps = {
            "teach": partial(self._teach, ids),
            "rename": partial(self._rename, self._rng.random()),
            "refit": partial(self._run, "topics", "--refit"),
        }
        self._step = steps.get(kind)
        self.tally.update([kind] if kind else [])

    def attempt(self):
        """Returns whether the step is done."""
        if self._step and self._step():
            self._step = None
        return self._step is None

    def finish(self):
        eventually(self.attempt)

    def _run(self, command, *flags):
        outcome = self._cli.attempt(command, self._index, *flags)
        self.tally["failed commands"] += outcome.code != 0
        if outcome.code and outcome.err != self._last_error:
            print(f"  {command}: {outcome.err.strip()}", flush=True)
        self._last_error = outcome.err
        return outcome.code == 0

    def _topics(self):
        return read_topics(self._file) if self._run("topics", "--output", self._file) else None

    def _teach(self, ids):
        if not (topics := self._topics()):
            return False
        living = [id_ for id_ in ids if id_ in self._truth]
        given = {id_: self._rng.sample(topics, self._rng.randrange(3)) for id_ in living}
        with self._file.open("w", newline="") as file:
            rows = ([id_, "|".join(t.label for t in some)] for id_, some in given.items())
            csv.writer(file).writerows([["id", "topics"], *rows])
        self.examples |= {id_: [topic.id for topic in some] for id_, some in given.items()}
        return not given or self._run("teach", "--examples", self._file)

    def _rename(self, place):
        if not (topics := self._topics()):
            return False
        old = topics[int(place * len(topics))]
        label = self.labels[old.id] = f"Shelf {self.tally['rename']}-{len(self.labels)}"
        if not self.hands_back:
            self._synonyms[old.id] = label
            self._synonyms_file.write_text(
                "".join(f"{a} => {b}\n" for a, b in self._synonyms.items())
            )
            return self._run("backfill", "--synonyms", self._synonyms_file)
        labels = {topic.label: self.labels.get(topic.id, topic.label) for topic in topics}
        renamed = (
            replace(t, label=labels[t.label], parents=tuple(map(labels.get, t.parents)))
            for t in topics
        )
        write_topics(renamed, self._file)
        return self._run("backfill", "--topics", self._file)
