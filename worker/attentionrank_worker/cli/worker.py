import socket
from typing import Annotated

from typer import Option

from attentionrank_worker.cli.flags import Servers, export
from attentionrank_worker.cli.output import say
from attentionrank_worker.errors import WorkerError


def worker(
    servers: Servers,
    concurrency: Annotated[int | None, Option(min=1, help="Processes; one for each core by default.")] = None,
    device: Annotated[str | None, Option(help="auto, cpu, cuda or cuda:N.")] = None,
    log_format: Annotated[str | None, Option(help="text or json.")] = None,
    metrics_port: Annotated[int | None, Option(help="Serve Prometheus metrics on this port.")] = None,
) -> None:
    """Run Celery workers and the dispatcher. Start any number, on any machines.

    Example: attentionrank worker --concurrency 4
    """
    export(device=device, log_format=log_format, metrics_port=metrics_port)
    servers.state().engine.dialect  # noqa: B018 - a wrong address should fail now, not wait for ever
    servers.board().processes()

    from attentionrank_worker.celery import app
    from attentionrank_worker.logs import set_up_logging

    set_up_logging(servers.settings().log_format)
    app.worker_main(["--quiet", "worker", *([f"--concurrency={concurrency}"] if concurrency else [])])


def health(servers: Servers) -> None:
    """Exit with 0 if this machine's worker is fit for work.

    Example: attentionrank health
    """
    board = servers.board()
    if not any(process.startswith(f"{socket.gethostname()}/") for process in board.processes()):
        raise WorkerError("No worker process is alive on this machine. See the worker's log.")
    servers.state().engine.request("GET", "/")
    if board.report() is None:
        raise WorkerError("No dispatcher is at work. See the workers' logs.")
    say("Healthy.")
