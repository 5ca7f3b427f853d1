"""A writer works on a three-shard index while faults strike; then every document is checked."""

import random
import signal
import threading
import time
from collections import Counter
from contextlib import suppress

import psutil
import redis
from opensearchpy import NotFoundError, TransportError

from attentionrank import Document, Extractor
from attentionrank_indexer.documents.content import Content
from harness.commands import children_of
from harness.owner import SAMPLE, eventually, own_fields, sample
from harness.proxy import Proxy, error, full_write_queue, partial_results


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
                if isinstance(problem, NotFoundError) and method == "DELETE":
                    return None
                time.sleep(0.2)


class Faults:
    def __init__(self, owner, index, search, broker, proxy, worker, chance):
        self.owner, self.index, self.search, self.broker = owner, index, search, broker
        self.proxy, self.worker, self.chance = proxy, worker, chance

    def all(self):
        names = [name for name in dir(self) if name.startswith("strike_")]
        return [name for name in names if self.search.process or "opensearch" not in name]

    def strike_kill_pool_process(self):
        self._kill(eventually(lambda: children_of(self.worker)[1]))

    def strike_kill_dispatcher(self):
        self._kill(eventually(lambda: children_of(self.worker)[0]))

    def strike_kill_worker(self):
        self._restart(self.worker)

    def strike_flush_redis(self):
        redis.Redis.from_url(self.broker.url).flushdb()

    def strike_restart_redis(self):
        self._restart(self.broker.process)
        self.broker.wait()

    def strike_restart_opensearch(self):
        self._restart(self.search.process)
        self.search.wait()

    def strike_circuit_breaker(self):
        self._for_a_while(self._sometimes(lambda *_: error(429, "circuit_breaking_exception")))

    def strike_full_write_queue(self):
        self._for_a_while(full_write_queue)

    def strike_partial_results(self):
        self._for_a_while(partial_results)

    def strike_time_outs(self):
        def late(_, forward):
            reply = forward()  # It takes effect, and the worker never learns of it.
            time.sleep(2.5)
            return reply

        self._for_a_while(self._sometimes(late))

    def strike_write_block(self):
        self.owner.call("PUT", f"/{self.index}/_settings", {"index.blocks.write": True})
        time.sleep(2)
        self.owner.call("PUT", f"/{self.index}/_settings", {"index.blocks.write": None})

    def strike_close_index(self):
        self.owner.call("POST", f"/{self.index}/_close")
        time.sleep(2)
        self.owner.call("POST", f"/{self.index}/_open")

    def _kill(self, processes):
        with suppress(psutil.NoSuchProcess):
            self.chance.choice(processes).kill()

    def _restart(self, process):
        process.stop(signal.SIGKILL)
        process.start()

    def _sometimes(self, rule):
        chance = random.Random(self.chance.random())
        return lambda request, forward: (
            rule(request, forward) if chance.random() < 0.2 else forward()
        )

    def _for_a_while(self, rule):
        self.proxy.rule = rule
        time.sleep(2.5)
        self.proxy.rule = None


def fault_run(cli, owner, search, broker, folder, index, seed, rounds, guard=True):
    """Each round has every fault once, in a seeded order. Returns what is wrong, and a tally."""
    chance, truth, tally = random.Random(seed), sample(300), Counter()
    owner.create(index, shards=3)
    owner.fill(index, truth)
    rigs = "slow,no-df" if guard else "slow,no-df,unguarded"
    with (
        Proxy(search.url) as proxy,
        cli.but(search_url=proxy.url, timeout=2).worker(folder, rigs=rigs) as worker,
    ):
        cli("backfill", index, "--fields", "text")
        if not rounds:
            cli("backfill", index, "--wait")
        writer = Writer(owner, index, seed, truth)
        writer.start()
        faults = Faults(owner, index, search, broker, proxy, worker, chance)
        time.sleep(3 if rounds else 12)
        for _ in range(rounds):
            for name in chance.sample(faults.all(), len(faults.all())):
                getattr(faults, name)()
                tally["faults"] += 1
                time.sleep(chance.uniform(0.5, 3))
                proxy.requests.clear()
        writer.stopping.set()
        writer.join()
        cli("backfill", index, "--wait")
        tally.update(writes=writer.writes, documents=len(truth))
        return problems(owner.sources(index), truth, cli.status(index)["version"]), tally


def problems(found, truth, version):
    extractor = Extractor()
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
        elif stored["keyphrases"] != [k.tag for k in extractor.extract(Document([source["text"]]))]:
            wrong.append(f"{id_} has wrong tags")
    return wrong
