"""The faults that strike in a fault run. Each is a method named `strike_…`."""

import random
import signal
import time
from contextlib import suppress

import psutil
import redis
from opensearchpy import TransportError

from harness.commands import children_of
from harness.owner import eventually
from harness.proxy import error, full_write_queue, partial_results

SHARDS = 3
_SECONDS = 2
_OF_PROXIES = ("circuit_breaker", "full_write_queue", "partial_results", "time_outs")


class Faults:
    """Those that need no power over the cluster's nodes."""

    def __init__(self, owner, index, nodes, broker, proxies, worker, rng, editor):
        self.owner, self.index, self.nodes, self.broker = owner, index, nodes, broker
        self.proxies, self.worker, self.rng, self.editor = proxies, worker, rng, editor

    @classmethod
    def create_index(cls, owner, name):
        """Returns the name of the concrete index."""
        owner.create(name, shards=SHARDS)
        return name

    @classmethod
    def kinds(cls):
        return [name.removeprefix("strike_") for name in dir(cls) if name.startswith("strike_")]

    def strike(self, kind):
        """The editor's step comes just before it, or meets the fault where that is a proxy's."""
        if kind not in _OF_PROXIES:
            self.editor.attempt()
            time.sleep(self.rng.uniform(0, 1.5))
        getattr(self, f"strike_{kind}")()

    def strike_kill_pool_process(self):
        self._kill(eventually(lambda: children_of(self.worker)[1]))

    def strike_kill_dispatcher(self):
        self._kill(eventually(lambda: children_of(self.worker)[0]))

    def strike_kill_worker(self):
        self._restart(self.worker)
        # A worker that cannot reach its servers at its start exits, for a supervisor to restart.
        self.worker.wait_until(lambda: bool(children_of(self.worker)[1]))

    def strike_flush_redis(self):
        redis.Redis.from_url(self.broker.url).flushdb()

    def strike_restart_redis(self):
        self._restart(self.broker.process)
        self.broker.wait()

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
        with self.owner.blocked(self.index, "write"):
            time.sleep(_SECONDS)

    def strike_close_index(self):
        self.owner.call("POST", f"/{self.index}/_close")
        time.sleep(_SECONDS)
        self.owner.call("POST", f"/{self.index}/_open")

    def _kill(self, processes):
        with suppress(psutil.NoSuchProcess):
            self.rng.choice(processes).kill()

    def _restart(self, process, sign=signal.SIGKILL):
        process.stop(sign)
        process.start()

    def _sometimes(self, rule):
        rng = random.Random(self.rng.random())
        return lambda request, forward: rule(request, forward) if rng.random() < 0.2 else forward()

    def _for_a_while(self, rule):
        for proxy in self.proxies:
            proxy.rule = rule
        end = time.monotonic() + _SECONDS
        self.editor.attempt()
        time.sleep(max(0, end - time.monotonic()))
        for proxy in self.proxies:
            proxy.rule = None


class NodeFaults(Faults):
    """For a cluster that the run has started itself."""

    def strike_kill_node(self):
        self._restart(self.rng.choice(self.nodes).process)
        self._wait_for_all_copies()

    def _wait_for_all_copies(self):
        def is_settled():
            with suppress(TransportError):
                health = self.owner.call("GET", "/_cluster/health")
                shape = (health["status"], health["number_of_nodes"], health["relocating_shards"])
                return shape == ("green", len(self.nodes), 0)
            time.sleep(0.5)
            return False

        for node in self.nodes:
            node.wait()
        eventually(is_settled, patience=300)


class ClusterFaults(NodeFaults):
    """For several nodes. The index has replicas, and is reached through an alias."""

    resizes = 0

    @classmethod
    def create_index(cls, owner, name):
        owner.create(f"{name}-0", SHARDS, {"number_of_replicas": 1}, aliases={name: {}})
        return f"{name}-0"

    def strike_rolling_restart(self):
        for node in self.nodes:
            self._restart(node.process, signal.SIGTERM)
            self._wait_for_all_copies()

    def strike_relocation(self):
        held = {copy["node"] for copy in self._copies() if copy["prirep"] == "p"}
        self._allocate("exclude", self.rng.choice(sorted(held)))
        self._allocate("exclude", None)

    def strike_shrink(self):
        if self._shards() == 1:
            self._resize("split", SHARDS)
        self._shrink()

    def strike_split(self):
        if self._shards() > 1:
            self._shrink()
        self._resize("split", SHARDS)

    def _shrink(self):
        node = f"node-{self.rng.randrange(len(self.nodes))}"
        self._allocate("require", node)

        def has_every_shard():
            here = [c for c in self._copies() if (c["node"], c["state"]) == (node, "STARTED")]
            return len(here) == SHARDS

        eventually(has_every_shard, patience=300)
        self._resize("shrink", 1)

    def _resize(self, how, shards):
        """As a lifecycle policy does it: the alias moves to the copy, and the source is deleted."""
        alias, self.resizes = self.index.rpartition("-")[0], self.resizes + 1
        target = f"{alias}-{self.resizes}"
        self.owner.resize(how, self.index, target, shards, replicas=1)
        swap = [{"add": {"index": target, "alias": alias}}, {"remove_index": {"index": self.index}}]
        self.owner.call("POST", "/_aliases", {"actions": swap})
        self.index = target
        self._wait_for_all_copies()

    def _allocate(self, rule, node):
        setting = {f"index.routing.allocation.{rule}._name": node}
        self.owner.call("PUT", f"/{self.index}/_settings", setting)
        time.sleep(1)
        self._wait_for_all_copies()

    def _copies(self):
        return self.owner.call("GET", f"/_cat/shards/{self.index}", format="json")

    def _shards(self):
        return len({copy["shard"] for copy in self._copies()})


def faults_for(nodes):
    if len(nodes) > 1:
        return ClusterFaults
    return NodeFaults if nodes[0].process else Faults
