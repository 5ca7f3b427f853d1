"""Start a worker by a fork of a process that has the libraries and the model in memory.

A worker and its dispatcher spend most of a short test on their imports. The forks also poll more
often than real ones, so they serve the tests and no benchmark.
"""

import atexit
import gc
import json
import os
import pkgutil
import runpy
import signal
import subprocess
import sys
import traceback
from contextlib import suppress
from functools import cache
from pathlib import Path
from unittest import mock

import psutil

from attentionrank_worker.demo.process import Process
from harness.commands import DISPATCHER, ROOT

# The dispatcher's tick stays as it is: a shorter one costs more CPU than it saves in waiting.
_SECONDS = {
    "attentionrank_indexer.cluster.survey._LAYOUT_SECONDS": 0.6,
    "attentionrank_indexer.corpus.snapshots._CHECK_SECONDS": 0.5,
    "attentionrank_indexer.progress.follower._REFUSAL_SECONDS": 1.0,
    "attentionrank_indexer.progress.follower._RETRY_SECONDS": 0.3,
    "attentionrank_worker.dispatch.feed._RETRY_SECONDS": 0.3,
}
_IMPORTED_AHEAD = (
    "attentionrank_worker.tagging.watch_extractor",
    "attentionrank_worker.tasks.runner",
    "celery.apps.worker",
    "celery.bin.celery",
    "celery.concurrency.prefork",
    "celery.worker.consumer",
    "kombu.transport.redis",
)


class ForkedProcess(Process):
    """Its command is `python -m MODULE ARGUMENTS…`."""

    def __exit__(self, *_):
        self.stop(signal.SIGKILL)  # Celery takes two seconds to end in good order.

    def _spawn(self):
        order = [self._command, {**os.environ, **self._env}, str(self.log)]
        self.log.touch()
        print(json.dumps(order), file=_parent().stdin, flush=True)
        return _Fork(int(_parent().stdout.readline()))


class _Fork:
    """As much of `Popen` as `Process` and the dispatcher's supervisor use."""

    def __init__(self, pid, stdout=None):
        self.pid, self.stdout, self._process = pid, stdout, psutil.Process(pid)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.stdout.close()
        self.wait()

    def wait(self, timeout=None):
        try:
            if self._process.is_running():
                self._process.wait(timeout)
        except psutil.TimeoutExpired:
            raise subprocess.TimeoutExpired("a fork", timeout) from None

    def poll(self):
        """None while it runs."""
        with suppress(subprocess.TimeoutExpired):
            self.wait(0)
            return 0
        return None

    def send_signal(self, sign):
        with suppress(psutil.NoSuchProcess):
            self._process.send_signal(sign)

    def kill(self):
        self.send_signal(signal.SIGKILL)


@cache
def _parent():
    """It ends when its input closes, as it does even when the tests are killed."""
    parent = subprocess.Popen(
        [sys.executable, "-m", "harness.forks"],
        cwd=ROOT,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
        start_new_session=True,
    )
    atexit.register(parent.communicate)
    return parent


def _fork(run):
    """Returns the child's id. The child never returns."""
    gc.freeze()  # Or the child would copy every page, and close files that it does not have.
    if pid := os.fork():
        return pid
    try:
        with suppress(SystemExit):
            run()
    except BaseException:
        traceback.print_exc()
    finally:
        os._exit(0)


def _run_worker(command, env, log):
    os.setsid()
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    for stream in (1, 2):
        os.dup2(os.open(log, os.O_WRONLY | os.O_APPEND), stream)
    os.environ.clear()
    os.environ.update(env)
    sys.orig_argv, sys.argv = command, command[2:]
    runpy.run_module(command[2], run_name="__main__")


def _fork_dispatcher():
    from attentionrank_worker.dispatch.process import dispatch_while_alive

    worker, (heard, said) = os.getpid(), os.pipe()

    def dispatch():
        Path("/proc/self/comm").write_text(DISPATCHER)
        signal.signal(signal.SIGTERM, signal.SIG_DFL)
        os.dup2(said, 1)
        os.closerange(3, os.sysconf("SC_OPEN_MAX"))
        dispatch_while_alive(worker)

    pid = _fork(dispatch)
    os.close(said)
    return _Fork(pid, open(heard, "rb"))


def _reap(*_):
    with suppress(ChildProcessError):
        while os.waitpid(-1, os.WNOHANG)[0]:
            pass


def _serve():
    from attentionrank import Extractor

    for name in _IMPORTED_AHEAD:
        pkgutil.resolve_name(name)
    for name, seconds in _SECONDS.items():
        mock.patch(name, seconds).start()
    mock.patch("attentionrank_worker.dispatch.supervisor._spawn", _fork_dispatcher).start()
    Extractor(threads=1).extract("The heat pumps warm the house.")  # One thread survives a fork.
    signal.signal(signal.SIGCHLD, _reap)
    for line in sys.stdin:
        print(_fork(lambda order=line: _run_worker(*json.loads(order))), flush=True)


if __name__ == "__main__":
    _serve()
