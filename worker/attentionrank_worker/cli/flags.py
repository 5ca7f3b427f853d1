"""Flags that several commands share. A command takes a group as one parameter."""

import functools
import inspect
import os
from collections.abc import Callable
from dataclasses import dataclass, fields, is_dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

if TYPE_CHECKING:
    from attentionrank.files.documents import Columns
    from attentionrank_indexer.state import State
    from attentionrank_worker.board import Board
    from attentionrank_worker.settings import Settings

IndexName = Annotated[
    str, Argument(metavar="INDEX", help="An index, alias, pattern or data stream.")
]
AsJson = Annotated[bool, Option("--json", help="Print JSON.")]
Paths = Annotated[list[Path], Argument(metavar="PATH…", help="Files or folders.")]


def flag(panel: str, help: str, *names: str, **options: Any) -> Any:
    return Option(*names, help=help, rich_help_panel=panel, **options)


@dataclass(frozen=True)
class Servers:
    search_url: Annotated[str | None, flag("Servers", "Instead of ATTENTIONRANK_SEARCH_URL.")] = (
        None
    )
    broker_url: Annotated[str | None, flag("Servers", "Instead of ATTENTIONRANK_BROKER_URL.")] = (
        None
    )

    def settings(self) -> "Settings":
        from attentionrank_worker.settings import load_settings

        export(search_url=self.search_url, broker_url=self.broker_url)
        return load_settings()

    def state(self) -> "State":
        return self.settings().state()

    def board(self) -> "Board":
        from attentionrank_worker.board import Board

        return Board(self.settings())


@dataclass(frozen=True)
class FileFields:
    text_field: Annotated[str, flag("Files", "The field or column that holds the text.")] = "text"
    title_field: Annotated[str, flag("Files", "The one that holds the title.")] = "title"
    id_field: Annotated[str, flag("Files", "The one that holds the id.")] = "id"

    language_field: Annotated[str | None, flag("Files", "The one that states the language.")] = None

    def columns(self) -> "Columns":
        from attentionrank.files.documents import Columns

        return Columns(self.text_field, self.title_field, self.id_field, self.language_field)


@dataclass(frozen=True)
class Machine:
    device: Annotated[
        str, flag("Model", "auto, cpu, cuda or cuda:N.", envvar="ATTENTIONRANK_DEVICE")
    ] = "auto"
    backend: Annotated[str, flag("Model", "auto, onnx or torch.")] = "auto"
    threads: Annotated[int, flag("Model", "Threads for the encoder.", min=1)] = 1


def export(**settings: object) -> None:
    """Flags become variables, which child processes inherit."""
    os.environ.update(
        {f"ATTENTIONRANK_{name.upper()}": str(value) for name, value in settings.items() if value}
    )


def expand_flags(command: Callable[..., None]) -> Callable[..., None]:
    """Show Typer each field of a dataclass parameter as a flag of its own."""
    parameters = inspect.signature(command).parameters.values()
    groups: dict[str, Any] = {
        p.name: p.annotation for p in parameters if is_dataclass(p.annotation)
    }
    flat = [p for p in parameters if p.name not in groups]
    flat += [p for group in groups.values() for p in inspect.signature(group).parameters.values()]

    @functools.wraps(command)
    def run(**values: Any) -> None:
        grouped = {
            name: group(**{f.name: values.pop(f.name) for f in fields(group)})
            for name, group in groups.items()
        }
        command(**values, **grouped)

    signature = inspect.Signature([p.replace(kind=inspect.Parameter.KEYWORD_ONLY) for p in flat])
    run.__dict__["__signature__"] = signature
    run.__annotations__ = {p.name: p.annotation for p in flat}
    return run
