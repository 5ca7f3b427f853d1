"""Write to a terminal. A document's text can carry no escape code or markup through here."""

import json
import re
import sys
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rich.console import Console
    from rich.progress import Progress

_UNSAFE = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def safe(value: object) -> str:
    encoding = sys.stdout.encoding or "utf-8"
    return _UNSAFE.sub(" ", str(value)).encode(encoding, "replace").decode(encoding)


def say(line: str = "") -> None:
    print(safe(line), flush=True)


def complain(line: str) -> None:
    print(safe(line), file=sys.stderr, flush=True)


def warn(line: str) -> None:
    complain(f"Warning: {line}")


def say_json(value: object) -> None:
    print(json.dumps(value), flush=True)


def indented(label: str, depth: int) -> str:
    return "  " * depth + label


def show_table(headers: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    from rich import box
    from rich.table import Table

    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for header in headers:
        table.add_column(header, overflow="fold")
    for row in rows:
        table.add_row(*map(safe, row))
    _console().print(table)


def progress_bar() -> "Progress":
    from rich import progress

    console = _console(stderr=True)
    return progress.Progress(
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TimeRemainingColumn(elapsed_when_finished=True),
        console=console,
        redirect_stdout=False,
    )


def _console(stderr: bool = False) -> "Console":
    from rich.console import Console

    is_terminal = (sys.stderr if stderr else sys.stdout).isatty()
    return Console(
        stderr=stderr,
        markup=False,
        highlight=False,
        emoji=False,
        width=None if is_terminal else 160,
    )
