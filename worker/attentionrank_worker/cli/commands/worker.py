import os
import socket
import sys
import time
from typing import Annotated

from typer import Option

from attentionrank_worker.cli.flags.common import Servers, export
from attentionrank_worker.cli.output import say
from attentionrank_worker.errors import WorkerError


def worker(
    servers: Servers,
    concurrency: Annotated[
        int | None, Option(min=1, help="Processes; by default one for each core.")
    ] = None,
    threads: Annotated[
        int | None, Option(min=1, help="Threads in each; by default its share of the cores.")
    ] = None,
    device: Annotated[str | None, Option(help="The device: auto, cpu, cuda or cuda:N.")] = None,
    log_format: Annotated[str | None, Option(help="Log as text or json.")] = None,
    metrics_port: Annotated[int | None, Option(help="The port for Prometheus metrics.")] = None,
    restarted: Annotated[bool, Option("--restarted", hidden=True)] = False,
) -> None:
    """Run Celery workers and the dispatcher. Start any number, on any machines.

    Example: attentionrank worker --concurrency 4
    """
    export(threads=threads, device=device, log_format=log_format, metrics_port=metrics_port)
    if not restarted:  # A wrong address should fail now; an outage later is waited out.
        servers.state().engine.dialect  # noqa: B018
        servers.coordination().processes()

    from attentionrank_worker.celery import run_until_told_to_stop

    if not run_until_told_to_stop(servers.settings(), concurrency):
        time.sleep(2)
        again = [] if restarted else ["--restarted"]
        os.execv(sys.executable, [sys.executable, *sys.orig_argv[1:], *again])


def health(servers: Servers) -> None:
    """Exit with 0 if this machine's worker is fit for work.

    Example: attentionrank health
    """
    coordination, here = servers.coordination(), f"{socket.gethostname()}/"
    if not any(process.startswith(here) for process in coordination.processes()):
        raise WorkerError("No worker process is alive on this machine. See the worker's log.")
    servers.state().engine.dialect  # noqa: B018 - asks the cluster
    if coordination.reports() is None:
        raise WorkerError("No dispatcher is at work. See the workers' logs.")
    say("Healthy.")
