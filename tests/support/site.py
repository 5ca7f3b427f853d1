"""What the web tests look at."""

import threading
from contextlib import contextmanager
from dataclasses import dataclass, field

import httpx2
import uvicorn

from attentionrank_worker.settings import Settings
from attentionrank_worker.web.app import create_app, listen
from harness.commands import Commands
from harness.owner import eventually

MARKUP = """<img src=x onerror="document.title='hacked'"> (a+.*"""


@dataclass
class Site:
    articles: str
    alias: str
    markup: str
    unwatched: str
    servers: dict = field(default_factory=dict)
    cli: Commands | None = None


@contextmanager
def serving(**values):
    settings = Settings(_env_file=None, **values)
    with listen(settings, "127.0.0.1", 0) as listener:
        app = create_app(settings)
        server = uvicorn.Server(uvicorn.Config(app, log_config=None))
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        try:
            eventually(lambda: server.started)
            url = f"http://127.0.0.1:{listener.getsockname()[1]}"
            with httpx2.Client(base_url=url, timeout=60, trust_env=False) as client:
                client.services = app.state.services
                yield client
        finally:
            server.should_exit = True
            thread.join()
