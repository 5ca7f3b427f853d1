"""A writer works on a three-shard index while faults strike; then every document is checked."""

import random
import threading
import time
from collections import Counter
from contextlib import ExitStack
from functools import cache
from itertools import islice, repeat

from opensearchpy import TransportError

from attentionrank import Document, Extractor
from attentionrank_indexer.documents.content import Content
from harness.faults import faults_for
from harness.owner import SAMPLE, Owner, eventually, own_fields, sample
from harness.proxy import Proxy


class Writer(threading.Thread):
    """It repeats each write until it is acknowledged, so `truth` is what the index must hold."""

    def __init__(self, owner, index, seed, truth):
        super().__init__(daemon=True)
        self.owner, self.index, self.chance, self.truth = owner, index, random.Random(seed), truth
        self.stopping, self.writes = threading.Event(), 0

    def run(self):
        while not self.stopping.wait(0.03):
            self.writes += 1
            # Mostly recent documents, whose tag writes are still under way.
            id_ = self.chance.choice(list(self.truth)[-self.chance.choice((10, 30, 10**9)) :])
            text = self.chance.choice(SAMPLE)["text"]
            kind = self.chance.choices(
                ["create", "index", "text", "other", "delete"], [8, 3, 3, 2, 2]
            )[0]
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
    chance, truth, tally = random.Random(seed), sample(120), Counter()
    owner, fault_class = Owner(",".join(node.url for node in nodes)), faults_for(nodes)
    kinds = kinds or fault_class.kinds()
    rounds = (kind for _ in repeat(None) for kind in chance.sample(kinds, len(kinds)))
    order = list(islice(rounds, len(kinds) if count is None else count))
    concrete = fault_class.create_index(owner, index)
    owner.fill(index, truth)
    with ExitStack() as stack:
        proxies = [stack.enter_context(Proxy(node.url)) for node in nodes]
        proxied = cli.but(search_url=",".join(proxy.url for proxy in proxies), timeout=2)
        rigs = "slow,no-df" if guard else "slow,no-df,unguarded"
        worker = stack.enter_context(proxied.worker(folder, rigs=rigs))
        cli("backfill", index, "--fields", "text")
        writer = Writer(owner, index, seed, truth)
        writer.start()
        faults = fault_class(owner, concrete, nodes, broker, proxies, worker, chance)
        eventually(lambda: writer.writes >= 50)
        for kind in order:
            print(f"Fault {tally['faults'] + 1} of {len(order)}: {kind}", flush=True)
            faults.strike(kind)
            tally["faults"] += 1
            time.sleep(chance.uniform(0.3, 1.5))
            for proxy in proxies:
                proxy.requests.clear()
        writer.stopping.set()
        writer.join()
        cli("backfill", index, "--wait")
    tally.update(writes=writer.writes, documents=len(truth))
    return problems(owner.sources(index), truth, cli.status(index)["version"]), tally


def problems(found, truth, version):
    extractor = Extractor()
    tags_of = cache(lambda text: [k.tag for k in extractor.extract(Document([text]))])
    wrong = [f"{id_} is back" for id_ in found.keys() - truth.keys()]
    for id_, source in truth.items():
        stored = found.get(id_, {})
        stamp = stored.get("keyphrases_meta", {})
        if own_fields(stored) != source:
            wrong.append(f"{id_} is harmed")
        elif [stamp.get(key) for key in ("status", "version", "digest")] != [
            "tagged",
            version,
            Content([(source["text"], 1.0)]).digest,
        ]:
            wrong.append(f"{id_} has a wrong stamp")
        elif stored["keyphrases"] != tags_of(source["text"]):
            wrong.append(f"{id_} has wrong tags")
    return wrong
