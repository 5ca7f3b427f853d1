"""Run the command line, and workers."""

import io
import json
import os
import sys
from contextlib import redirect_stderr, redirect_stdout
from dataclasses import dataclass
from pathlib import Path
from unittest import mock

import psutil

from attentionrank_worker.cli import main
from attentionrank_worker.demo.process import Process

ROOT = Path(__file__).parents[1]
DISPATCHER = "dispatcher"
"""The name of a forked one, whose command line is still its worker's."""


@dataclass
class Outcome:
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)

    @property
    def lines(self):
        return [json.loads(line) for line in self.out.splitlines()]


class Commands:
    worker_process = Process

    def __init__(self, **settings):
        self.settings = {"env_file": os.devnull, **settings}
        self.env = {f"ATTENTIONRANK_{k.upper()}": str(v) for k, v in self.settings.items()}

    def but(self, **settings):
        return type(self)(**self.settings | settings)

    def attempt(self, *arguments, stdin=b""):
        """In this process, so an error that is not handled fails the test with its traceback."""
        out, err = io.StringIO(), io.StringIO()
        others = {k: v for k, v in os.environ.items() if not k.startswith("ATTENTIONRANK_")}
        with (
            mock.patch.dict(os.environ, others | self.env, clear=True),
            mock.patch.object(sys, "argv", ["attentionrank", *map(str, arguments)]),
            mock.patch.object(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin))),
            redirect_stdout(out),
            redirect_stderr(err),
        ):
            try:
                main()
            except SystemExit as exit_:
                return Outcome(exit_.code, out.getvalue(), err.getvalue())

    def __call__(self, *arguments, **options):
        outcome = self.attempt(*arguments, **options)
        assert outcome.code == 0, outcome.err
        return outcome

    def refusal(self, *arguments, **options):
        """The one line that a command fails with."""
        outcome = self.attempt(*arguments, **options)
        assert outcome.code == 1, outcome
        assert len(outcome.err.splitlines()) == 1, outcome.err
        return outcome.err

    def status(self, index):
        return self("status", index, "--json").json["watches"][0]

    def blocking(self, index):
        return " ".join(self.status(index)["blocking"])

    def worker(self, folder, *flags, rigs="", concurrency=2):
        """With `rigs`, see rigged_worker.py."""
        module = "harness.rigged_worker" if rigs else "attentionrank_worker"
        command = [sys.executable, "-m", module, "worker", f"--concurrency={concurrency}", *flags]
        folder.mkdir(exist_ok=True)
        env = self.env | {"RIGS": rigs, "RIG_FOLDER": str(folder)}
        return self.worker_process("worker", command, folder / "worker.log", env, cwd=ROOT)


def children_of(worker):
    """Its dispatchers, and its pool processes."""
    dispatchers, pool = [], []
    for child in psutil.Process(worker.pid).children():
        try:
            is_dispatcher = (
                child.name() == DISPATCHER
                or "attentionrank_worker.dispatch.process" in child.cmdline()
            )
        except psutil.Error:
            continue
        (dispatchers if is_dispatcher else pool).append(child)
    return dispatchers, pool
