"""The long fault run. It exits with 1 if any document is wrong."""

import sys
import tempfile
from pathlib import Path

from attentionrank_worker.demo import servers
from benchmarks.common import parser
from harness.commands import Commands
from harness.fault_run import fault_run
from harness.faults import ClusterFaults, NodeFaults
from harness.nodes import cluster


def main() -> None:
    options = parser(__doc__, data=False)
    options.add_argument("--nodes", type=int, choices=[1, 3], default=1)
    options.add_argument("--seed", type=int, default=2)
    options.add_argument("--rounds", type=int, default=5, help="each has every kind of fault once")
    options.add_argument("--faults", type=int, help="this many faults, instead of whole rounds")
    options.add_argument("--kinds", nargs="+", choices=ClusterFaults.kinds(), help="only these")
    options.add_argument("--no-guard", action="store_true", help="show that the check can fail")
    options.add_argument("--folder", type=Path, help="keep the worker's log and the fits here")
    arguments = options.parse_args()
    possible = (ClusterFaults if arguments.nodes > 1 else NodeFaults).kinds()
    kinds = arguments.kinds or possible
    if impossible := set(kinds) - set(possible):
        options.error(f"--nodes 3 is needed for {', '.join(sorted(impossible))}")
    count = arguments.faults or arguments.rounds * len(kinds)
    with (
        cluster(arguments.nodes) as nodes,
        servers.redis() as broker,
        tempfile.TemporaryDirectory() as folder,
    ):
        broker.wait()
        cli = Commands(search_url=",".join(node.url for node in nodes), broker_url=broker.url)
        problems, tally = fault_run(
            cli,
            nodes,
            broker,
            arguments.folder or Path(folder),
            "faults",
            arguments.seed,
            count,
            kinds,
            guard=not arguments.no_guard,
        )
    print(f"{dict(tally)}: {len(problems)} problems", *problems[:20], sep="\n")
    sys.exit(bool(problems))


if __name__ == "__main__":
    main()
