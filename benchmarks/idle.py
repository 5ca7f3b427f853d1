"""What idle watches cost the cluster, and how soon they notice a write."""

import time
from collections.abc import Callable
from contextlib import ExitStack

import redis

from benchmarks.common import Stack, local_stack, parser
from harness.commands import Commands
from harness.owner import PUMP, eventually
from harness.proxy import Proxy

_SECONDS_TO_SETTLE = 12


def make_watches(stack: Stack, watches: int, indices: int) -> None:
    for watch in range(watches):
        for index in range(indices):
            stack.owner.create(f"idle-{watch}-{index}")
            stack.owner.fill(f"idle-{watch}-{index}", {"1": {"text": PUMP}})
        stack.cli("backfill", f"idle-{watch}-*", "--fields", "text")


def is_all_tagged(cli: Commands) -> bool:
    time.sleep(1)
    watches = cli("status", "--json").json["watches"]
    return all(watch["coverage"] == 1 and not any(watch["waiting"].values()) for watch in watches)


def observe(stack: Stack, proxy: Proxy, seconds: int) -> None:
    broker, leaders = redis.Redis.from_url(stack.broker.url), set()
    proxy.requests.clear()
    for _ in range(seconds):
        leaders.update(broker.mget(broker.keys("*:leader")))
        time.sleep(1)
    paths = [request.path for request in proxy.requests]
    print(
        f"Idle for {seconds} s: {len(paths) / seconds:.1f} requests a second, "
        f"{sum('_refresh' in path for path in paths)} refreshes, {len(leaders)} dispatcher(s)",
        flush=True,
    )


def timed(action: Callable[[], object]) -> float:
    started = time.monotonic()
    action()
    return time.monotonic() - started


def main() -> None:
    options = parser(__doc__, data=False)
    options.add_argument("--watches", type=int, default=30)
    options.add_argument("--indices", type=int, default=1, help="for each watch")
    options.add_argument("--workers", type=int, default=1)
    options.add_argument("--latency", type=float, default=0, help="added to a request, in ms")
    options.add_argument("--seconds", type=int, default=40)
    arguments = options.parse_args()

    def delayed(_: object, forward: Callable[[], object]) -> object:
        time.sleep(arguments.latency / 1000)
        return forward()

    with local_stack() as stack, Proxy(stack.search.url) as proxy, ExitStack() as workers:
        make_watches(stack, arguments.watches, arguments.indices)
        proxy.rule, proxied = delayed, stack.cli.but(search_url=proxy.url)
        for _ in range(arguments.workers):
            workers.enter_context(proxied.worker(stack.folder, concurrency=1))
        eventually(lambda: is_all_tagged(stack.cli), patience=600)
        time.sleep(_SECONDS_TO_SETTLE)
        observe(stack, proxy, arguments.seconds)
        stack.owner.put("idle-0-0", "new", {"text": PUMP})
        lag = timed(lambda: eventually(lambda: stack.owner.tags("idle-0-0", "new")))
        print(f"A new write is tagged after {lag:.1f} s")
        print(f"status takes {timed(lambda: proxied('status')):.1f} s, without Python's start")


if __name__ == "__main__":
    main()
