"""A cluster of several OpenSearch nodes on loopback."""

from contextlib import ExitStack, contextmanager

from attentionrank_worker.demo import servers
from attentionrank_worker.demo.process import free_port


@contextmanager
def cluster(size):
    """Yields the running nodes, which are named node-0, node-1 and so on."""
    ports = {f"node-{number}": free_port() for number in range(size)}
    shared = {
        "discovery.type": "zen",
        "discovery.seed_hosts": [f"127.0.0.1:{port}" for port in ports.values()],
        "cluster.initial_cluster_manager_nodes": list(ports),
    }
    with ExitStack() as stack:
        nodes = [
            stack.enter_context(
                servers.opensearch(settings=shared | {"node.name": name, "transport.port": port})
            )
            for name, port in ports.items()
        ]
        for node in nodes:
            node.wait()
        yield nodes
