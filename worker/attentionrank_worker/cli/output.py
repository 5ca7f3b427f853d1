"""Write to a terminal. A document's text can carry no escape code or markup through here."""

import json
import re
import shlex
import sys
from collections.abc import Iterable, Sequence

from rich import box, progress
from rich.console import Console
from rich.table import Table

_UNSAFE = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def safe(value: object) -> str:
    encoding = sys.stdout.encoding or "utf-8"
    return _UNSAFE.sub(" ", str(value)).encode(encoding, "replace").decode(encoding)


def say(*lines: str) -> None:
    print("\n".join(map(safe, lines)), flush=True)


def say_command(*arguments: object) -> None:
    """Print a command of ours, ready to be pasted into a shell."""
    say(f"  attentionrank {shlex.join(map(str, arguments))}")


def complain(line: str) -> None:
    print(safe(line), file=sys.stderr, flush=True)


def warn(line: str) -> None:
    complain(f"Warning: {line}")


def say_json(value: object) -> None:
    print(json.dumps(value), flush=True)


def indented(label: str, depth: int) -> str:
    return "  " * depth + label


def show_table(headers: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for header in headers:
        table.add_column(header, overflow="fold")
    for row in rows:
        table.add_row(*map(safe, row))
    _console().print(table)


def show_section(headers: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Show a table after a blank line, if it has any rows."""
    if filled := list(rows):
        say()
        show_table(headers, filled)


def progress_bar() -> progress.Progress:
    return progress.Progress(
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TimeRemainingColumn(elapsed_when_finished=True),
        console=_console(stderr=True),
        redirect_stdout=False,
    )


def _console(stderr: bool = False) -> Console:
    width = None if (sys.stderr if stderr else sys.stdout).isatty() else 160
    return Console(stderr=stderr, markup=False, highlight=False, emoji=False, width=width)
