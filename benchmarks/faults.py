"""The long fault run. It exits with 1 if any document is wrong."""

import sys

from benchmarks.common import local_stack, parser
from harness.fault_run import fault_run


def main() -> None:
    options = parser(__doc__, data=False)
    options.add_argument("--seed", type=int, default=2)
    options.add_argument("--rounds", type=int, default=5, help="each has all twelve faults")
    options.add_argument("--no-guard", action="store_true", help="show that the check can fail")
    arguments = options.parse_args()
    with local_stack() as s:
        problems, tally = fault_run(
            s.cli,
            s.owner,
            s.search,
            s.broker,
            s.folder,
            "faults",
            arguments.seed,
            arguments.rounds,
            not arguments.no_guard,
        )
    print(f"{dict(tally)}: {len(problems)} problems", *problems[:20], sep="\n")
    sys.exit(bool(problems))


if __name__ == "__main__":
    main()
