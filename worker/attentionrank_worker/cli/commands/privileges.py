import json
from typing import Annotated, Literal

from typer import Option

from attentionrank_indexer.operations.roles import least_role
from attentionrank_worker.cli.flags.common import IndexName, Servers
from attentionrank_worker.cli.output import say, warn


def privileges(
    index: IndexName,
    servers: Servers,
    holder: Annotated[
        Literal["worker", "reader", "teacher", "writer"],
        Option(
            "--for",
            help="A worker tags and operates. A reader only searches and serves. A teacher also "
            "stores examples. A writer is your application, if it writes through the pipeline.",
        ),
    ] = "worker",
) -> None:
    """Print the role with the fewest privileges that an index needs, as JSON for your engine.

    Example: attentionrank privileges articles --for reader
    """
    role, warnings = least_role(servers.state(), index, holder)
    for warning in warnings:
        warn(warning)
    say(*json.dumps(role, indent=2).splitlines())
