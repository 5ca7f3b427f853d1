"""Backfills of two sizes with a stand-in for the model: time, memory and the ledger."""

from benchmarks.common import abstracts, local_stack, parser, print_header, print_row
from benchmarks.watching import timed_backfill, watch_and_count


def main() -> None:
    options = parser(__doc__)
    options.add_argument("--sizes", type=int, nargs="+", default=[20_000, 200_000])
    arguments = options.parse_args()
    print_header(
        [
            "Documents",
            "Seconds",
            "A second",
            "Pool process MB",
            "Dispatcher MB",
            "Redis MB",
            "Largest ledger, bytes",
        ]
    )
    with local_stack() as stack, stack.cli.worker(stack.folder, rigs="no-model") as worker:
        # The first run only warms the engine's compiler.
        for number, size in enumerate([arguments.sizes[0], *arguments.sizes]):
            index = f"scale-{number}"
            stack.owner.create(index, shards=3)
            stack.owner.fill(index, abstracts(arguments.data, size))
            watch_and_count(stack, index)
            run = timed_backfill(stack, worker, index)
            if number:
                peaks = map(max, (run.pool_mb, run.dispatcher_mb, run.redis_mb, run.ledger_bytes))
                print_row([size, run.seconds, round(size / run.seconds), *peaks])
            stack.cli("unwatch", index)
            stack.owner.call("DELETE", f"/{index}")


if __name__ == "__main__":
    main()
