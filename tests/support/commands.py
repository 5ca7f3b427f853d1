from functools import cache
from unittest import mock

import typer.main

from attentionrank_worker.operations import waiting
from harness.commands import Commands
from harness.forks import ForkedProcess

_built_once = cache(typer.main.get_command)


class QuickCommands(Commands):
    """It builds its parser once, polls more often, and forks its workers."""

    worker_process = ForkedProcess

    def attempt(self, *arguments, **options):
        with (
            mock.patch.object(typer.main, "get_command", _built_once),
            mock.patch.object(waiting, "_POLL_SECONDS", 0.1),
        ):
            return super().attempt(*arguments, **options)

    def worker(self, *arguments, **options):
        """With one thread a process, it can use the model that is in memory."""
        return Commands.worker(self.but(threads=1), *arguments, **options)
