"""A writer and an editor work on an index while faults strike; then every document is checked."""

import random
import threading
import time
from collections import Counter
from contextlib import ExitStack, contextmanager
from functools import reduce
from itertools import islice, repeat

from opensearchpy import TransportError

from attentionrank_indexer.cluster.client import Engine
from attentionrank_indexer.cluster.connection import Connection
from attentionrank_indexer.watches.store import DEFAULT_STATE_INDEX, State
from harness.archive import Archive
from harness.editor import Editor, keeps_its_text
from harness.fault_check import Check
from harness.faults import faults_for
from harness.owner import SAMPLE, Owner, eventually, sample
from harness.proxy import Proxy

_ENDINGS = ("", "", " Anna Berger of Siemens said so in Hamburg.", " We heard it in Lisbon.")
_SECONDS_A_WRITE = 0.15
_SAMPLE_SIZE = 300
_SHARE_WITH_FOUND_TOPICS = 0.6
_FAULTS_A_CHECK = 20
"""A refit scores every document again, so one check at the end would miss what went wrong before."""


class Writer:
    """It repeats each write until it is acknowledged, so `truth` is what the index must hold."""

    def __init__(self, owner, index, seed, truth, examples):
        self.owner, self.index, self.rng, self.truth = owner, index, random.Random(seed), truth
        self.examples, self.writes = examples, 0

    @contextmanager
    def writing(self):
        stopping = threading.Event()
        thread = threading.Thread(target=self._write, args=[stopping], daemon=True)
        thread.start()
        try:
            yield
        finally:
            stopping.set()
        thread.join()

    def _choose(self):
        """Mostly recent documents, whose tag writes are still under way, and at times an example."""
        examples = [id_ for id_ in list(self.examples) if id_ in self.truth]
        if examples and self.rng.random() < 0.03:
            return self.rng.choice(examples)
        return self.rng.choice(list(self.truth)[-self.rng.choice((10, 30, 10**9)) :])

    def _write(self, stopping):
        while not stopping.wait(_SECONDS_A_WRITE):
            self.writes += 1
            id_ = self._choose()
            kind = self.rng.choices(
                ["create", "index", "text", "other", "delete"], [8, 3, 3, 2, 2]
            )[0]
            text = self.rng.choice(SAMPLE)["text"]
            if kind != "create" and keeps_its_text(id_):
                text = reduce(str.removesuffix, _ENDINGS, self.truth[id_]["text"])
            text += self.rng.choice(_ENDINGS)
            if kind == "delete":
                del self.truth[id_]
                self._send("DELETE", f"_doc/{id_}")
            elif kind in ("create", "index"):
                id_ = f"new-{self.writes}" if kind == "create" else id_
                self.truth[id_] = {"text": text, "n": self.writes, "deep": {"list": [1.5, None]}}
                self._send("PUT", f"_doc/{id_}", self.truth[id_])
            else:
                change = {"text": text} if kind == "text" else {"n": self.writes}
                self.truth[id_] |= change
                self._send("POST", f"_update/{id_}", {"doc": change})

    def _send(self, method, path, body=None):
        while True:
            try:
                return self.owner.call(method, f"/{self.index}/{path}", body)
            except TransportError as problem:
                # An earlier try may have deleted it. Any other 404 means that the index has just moved.
                if isinstance(problem.info, dict) and problem.info.get("result") == "not_found":
                    return None
                time.sleep(0.2)


def fault_run(cli, nodes, broker, folder, index, seed, count=None, kinds=None, guard=True):
    """Returns what is wrong, and a tally.

    `count` faults strike, in seeded rounds that have each of the `kinds` once. By default that is
    one round of all the kinds that these nodes allow.
    """
    rng, truth, wrong = random.Random(seed), sample(120), []
    urls, fault_class = ",".join(node.url for node in nodes), faults_for(nodes)
    owner, archive, kinds = Owner(urls), Archive(folder), kinds or fault_class.kinds()
    state = State(Engine(Connection(urls)), cli.settings.get("state_index", DEFAULT_STATE_INDEX))
    rounds = (kind for _ in repeat(None) for kind in rng.sample(kinds, len(kinds)))
    order = list(islice(rounds, len(kinds) if count is None else count))
    concrete = fault_class.create_index(owner, index)
    owner.fill(index, truth)
    with ExitStack() as stack:
        proxies = [stack.enter_context(Proxy(node.url)) for node in nodes]
        proxied = cli.but(search_url=",".join(proxy.url for proxy in proxies), timeout=2)
        rigs = "slow,archive" if guard else "slow,archive,unguarded"
        worker = stack.enter_context(proxied.worker(folder, rigs=rigs))
        cli("backfill", index, "--fields", "text", "--sample-size", _SAMPLE_SIZE)
        editor = Editor(proxied, index, folder, random.Random(seed), truth)
        writer = Writer(owner, index, seed, truth, editor.examples)
        faults = fault_class(owner, concrete, nodes, broker, proxies, worker, rng, editor)
        for start in range(0, len(order), _FAULTS_A_CHECK):
            with writer.writing():
                eventually(lambda: cli.attempt("topics", index).code == 0)
                for number, kind in enumerate(order[start : start + _FAULTS_A_CHECK], start):
                    print(f"Fault {number + 1} of {len(order)}: {kind}", flush=True)
                    editor.hands_back = number >= _SHARE_WITH_FOUND_TOPICS * len(order)
                    editor.begin()
                    faults.strike(kind)
                    editor.finish()
                    time.sleep(rng.uniform(0.3, 1.5))
                    for proxy in proxies:
                        proxy.requests.clear()
            cli("backfill", index, "--wait")
            found, check = owner.sources(index), Check(state, index, archive)
            problems = check.problems(found, truth, editor.examples, editor.labels)
            print(f"{len(problems)} problems in {len(truth)} documents", *problems[:10], sep="\n")
            wrong += problems
    tally = Counter(editor.tally, faults=len(order), writes=writer.writes, documents=len(truth))
    tally.update({f"{kind}s": len(archive.numbers(kind)) for kind in ("snapshot", "fit")})
    tally.update(examples=len(editor.examples.keys() & truth.keys()))
    return wrong, tally
