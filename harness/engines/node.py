"""What the servers share: a folder to run in, Java, and one password for every user."""

import json
import os
import shutil
import tempfile
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from opensearchpy import OpenSearchException

from attentionrank_worker.demo.packages import install
from attentionrank_worker.demo.process import Process, free_port
from attentionrank_worker.demo.servers import single_node_settings, unprivileged
from harness.owner import Owner

ADMIN, PASSWORD = "owner", "test-server-only"
PASSWORD_HASH = "$2a$04$hS/StBJY3RCBfIMPrPwW0OqVsw8bk7pXuHh2EBYCwt3GGHvhfJP.G"
"""Of PASSWORD, with bcrypt's cheapest cost. The servers listen only on loopback."""


@dataclass(frozen=True)
class Node:
    process: Process
    port: int
    home: Path

    @property
    def url(self):
        """With the credentials of a user who may do everything."""
        return self.url_of(ADMIN)

    def url_of(self, user):
        return f"http://{user}:{PASSWORD}@127.0.0.1:{self.port}"

    def wait(self):
        health = "/_cluster/health?wait_for_status=yellow&timeout=1s"
        self.process.wait_until(lambda: self.ask(ADMIN, health), patience=280)

    def ask(self, user, path):
        """None while the server, or the user, is not there yet."""
        try:
            return Owner(self.url_of(user)).call("GET", path)
        except OpenSearchException:
            return None


def opensearch_2():
    """The installed package. Its Java serves Elasticsearch too."""
    return install("opensearch=2.19.1", "openjdk=21")


def java_options(heap_mb, long_running=False):
    # The optimising compiler takes a core for minutes, which only a long run earns back.
    return f"-Xms{heap_mb}m -Xmx{heap_mb}m" + " -XX:TieredStopAtLevel=1" * (not long_running)


@contextmanager
def run_folder(installed):
    # Root's own temporary folder may be closed to the user that the server runs as.
    with tempfile.TemporaryDirectory(prefix="attentionrank-", dir="/tmp") as folder:
        home = Path(folder)
        for name in ("config", "bin"):
            shutil.copytree(installed / name, home / name)
        for name in ("lib", "modules"):
            link_tree(installed / name, home / name)
        for name in ("plugins", "logs", "data", "tmp", "snapshots"):
            (home / name).mkdir()
        (home / "jdk").symlink_to(opensearch_2() / "lib" / "jvm")
        yield home


def link_tree(source, target):
    """Java's permissions go by a jar's real path, so a symbolic link does not serve."""

    def link_or_copy(old, new):
        # Under root, the run folder changes its owner, and a hard link would pass that on.
        if os.geteuid() != 0 and os.stat(old).st_dev == os.stat(target).st_dev:
            os.link(old, new)
        else:
            shutil.copy2(old, new)

    shutil.copytree(source, target, copy_function=link_or_copy)


@contextmanager
def running(kind, program, home, settings, env):
    """`program` is opensearch or elasticsearch, and `kind` the class of the node."""
    port = free_port()
    settings = single_node_settings(home, port) | settings
    write_yaml(home / "config" / f"{program}.yml", settings)
    command = [str(home / "bin" / program)]
    with Process(
        program, command, home / "out.log", env, cwd=home, **unprivileged(home)
    ) as process:
        yield kind(process, port, home)


def write_yaml(path, entries):
    write_whole(path, "".join(f"{key}: {json.dumps(value)}\n" for key, value in entries.items()))


def write_whole(path, text):
    """A running server must never read half a file."""
    draft = path.with_suffix(".draft")
    draft.write_text(text)
    draft.chmod(0o644)
    draft.replace(path)
