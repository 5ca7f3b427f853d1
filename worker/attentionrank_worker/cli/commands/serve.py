from typing import Annotated

from typer import Option

from attentionrank_worker.cli.flags.common import Servers
from attentionrank_worker.cli.output import say


def serve(
    servers: Servers,
    port: Annotated[int, Option(min=1, max=65535, help="The port to listen on.")] = 8000,
    host: Annotated[
        str, Option(help="The address to listen on. Any but loopback needs ATTENTIONRANK_TOKEN.")
    ] = "127.0.0.1",
) -> None:
    """Serve the search page and the HTTP API.

    Example: attentionrank serve --port 8000
    """
    from attentionrank_worker.web.app import listen, run

    settings = servers.settings()
    with listen(settings, host, port) as listener:
        name = f"[{host}]" if ":" in host else host
        say(f"Open http://{name}:{port}/ in a browser. Ctrl-C stops.")
        run(settings, listener)
