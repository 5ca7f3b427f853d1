"""A child process that does not outlive the one that started it."""

import os
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, Self

from attentionrank_worker.errors import WorkerError

# Waits until our end of its input closes, as it does even when we are killed, then ends the group.
_WATCHDOG = 'read -r _; kill -s KILL -- "-$1"'
_STOP_SECONDS = 20


def free_port(preferred: int = 0) -> int:
    with socket.socket() as probe:
        try:
            probe.bind(("127.0.0.1", preferred))
        except OSError:
            probe.bind(("127.0.0.1", 0))
        return int(probe.getsockname()[1])


class Process:
    def __init__(
        self, name: str, command: Sequence[str], log: Path, env: Mapping[str, str], **options: Any
    ) -> None:
        self.name, self.log = name, log
        self._command, self._env, self._options = command, env, options
        self._running: tuple[subprocess.Popen[bytes], subprocess.Popen[bytes]] | None = None

    def __enter__(self) -> Self:
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    @property
    def pid(self) -> int:
        assert self._running
        return self._running[0].pid

    def start(self) -> None:
        child = self._spawn()
        watchdog = subprocess.Popen(
            ["sh", "-c", _WATCHDOG, "watchdog", str(child.pid)],
            stdin=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )
        self._running = child, watchdog

    def _spawn(self) -> "subprocess.Popen[bytes]":
        with self.log.open("ab") as log:
            return subprocess.Popen(
                self._command,
                env={**os.environ, **self._env},
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
                **self._options,
            )

    def stop(self, sign: signal.Signals = signal.SIGTERM) -> None:
        """Signal the parent alone, so that it can finish its work; then kill what is left."""
        if self._running:
            (child, watchdog), self._running = self._running, None
            try:
                child.send_signal(sign)
                with suppress(subprocess.TimeoutExpired):
                    child.wait(_STOP_SECONDS)
            finally:
                watchdog.communicate()
                child.wait()

    def wait_until(self, is_ready: Callable[[], object], patience: float = 180) -> None:
        deadline = time.monotonic() + patience
        while not is_ready():
            has_ended = not self._running or self._running[0].poll() is not None
            if has_ended or time.monotonic() > deadline:
                print(self.log.read_text(errors="replace")[-2000:], file=sys.stderr)
                raise WorkerError(f"{self.name} did not start. The end of its log is above.")
            time.sleep(0.2)
