"""OpenSearch and Redis on loopback, with their data in a temporary folder."""

import json
import os
import pwd
import shutil
import socket
import sys
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit
from urllib.request import ProxyHandler, build_opener

from attentionrank_worker.demo.packages import install
from attentionrank_worker.demo.process import Process, free_port

OPENSEARCH_VERSION = "3.5.0"


@dataclass(frozen=True)
class Server:
    url: str
    process: Process

    def wait(self) -> None:
        self.process.wait_until(self._answers)

    def _answers(self) -> bool:
        try:
            if self.url.startswith("http"):
                health = f"{self.url}/_cluster/health?wait_for_status=yellow&timeout=1s"
                build_opener(ProxyHandler({})).open(health, timeout=5).close()
            else:
                socket.create_connection(("127.0.0.1", urlsplit(self.url).port), timeout=5).close()
        except OSError:
            return False
        return True


@contextmanager
def opensearch(
    version: str = OPENSEARCH_VERSION,
    long_running: bool = False,
    settings: Mapping[str, object] | None = None,
    plugins: Iterable[Path] = (),
) -> Iterator[Server]:
    """Start the server. Its `wait` returns once it answers.

    `settings` go into opensearch.yml, and each of `plugins` is the folder of an unpacked plugin.
    """
    # OpenSearch 2 needs the security manager, which Java 24 dropped.
    java = ["openjdk=21"] if version.startswith("2.") else []
    prefix = install(f"opensearch={version}", *java)
    port = free_port()
    # Root's own temporary folder may be closed to the user that the server runs as.
    with tempfile.TemporaryDirectory(prefix="attentionrank-", dir="/tmp") as folder:
        home = Path(folder)
        configured = {**single_node_settings(home, port), **(settings or {})}
        _lay_out(prefix / "libexec" / "opensearch", home, configured)
        for plugin in plugins:
            shutil.copytree(plugin, home / "plugins" / plugin.name)
        env = {
            "OPENSEARCH_HOME": folder,
            "OPENSEARCH_PATH_CONF": str(home / "config"),
            "OPENSEARCH_JAVA_HOME": str(home / "jdk"),
            "OPENSEARCH_TMPDIR": str(home / "tmp"),
            # The optimising compiler takes a core for minutes, which only a long run earns back.
            "OPENSEARCH_JAVA_OPTS": "-Xms768m -Xmx768m"
            + " -XX:TieredStopAtLevel=1" * (not long_running),
        }
        (home / "jdk").symlink_to(prefix / "lib" / "jvm")
        command = [str(home / "bin" / "opensearch")]
        with Process(
            "OpenSearch", command, home / "out.log", env, cwd=home, **unprivileged(home)
        ) as process:
            yield Server(f"http://127.0.0.1:{port}", process)


@contextmanager
def redis() -> Iterator[Server]:
    program, port = install("redis-server") / "bin" / "redis-server", free_port()
    with tempfile.TemporaryDirectory(prefix="attentionrank-") as folder:
        command = [str(program), "--bind", "127.0.0.1", "--port", str(port)]
        command += ["--save", "", "--dir", folder]
        with Process("Redis", command, Path(folder) / "out.log", {}) as process:
            yield Server(f"redis://127.0.0.1:{port}/0", process)


def worker(log: Path, env: dict[str, str], *flags: str) -> Process:
    # Without -P, a file in the working folder would be imported in place of a package.
    command = [sys.executable, "-P", "-m", "attentionrank_worker", "worker", *flags]
    return Process("The worker", command, log, env)


def _lay_out(installed: Path, home: Path, settings: Mapping[str, object]) -> None:
    shutil.copytree(installed / "config", home / "config")
    shutil.copytree(installed / "bin", home / "bin")
    for name in ("plugins", "logs", "data", "tmp", "snapshots"):
        (home / name).mkdir()
    for name in ("lib", "modules", "agent"):
        if (installed / name).exists():
            (home / name).symlink_to(installed / name)
    lines = (f"{name}: {json.dumps(value)}\n" for name, value in settings.items())
    (home / "config" / "opensearch.yml").write_text("".join(lines))


def single_node_settings(home: Path, port: int) -> dict[str, object]:
    return {
        "discovery.type": "single-node",
        "network.host": "127.0.0.1",
        "http.port": port,
        "transport.port": free_port(),
        "path.repo": str(home / "snapshots"),
        "cluster.routing.allocation.disk.threshold_enabled": False,
    }


def unprivileged(home: Path) -> dict[str, Any]:
    """Hand `home` to `nobody` and return the options to run as that user, if we are root.

    OpenSearch refuses to run as root.
    """
    if os.geteuid() != 0:
        return {}
    nobody = pwd.getpwnam("nobody")
    for path in (home, *home.rglob("*")):
        os.lchown(path, nobody.pw_uid, nobody.pw_gid)
    return {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}
