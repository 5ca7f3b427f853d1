"""Flags that several commands share. A command takes a group as one parameter."""

import os
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from attentionrank.errors import InputError
from attentionrank.files.records import Columns

if TYPE_CHECKING:
    from attentionrank_indexer.watches.store import State
    from attentionrank_worker.queue.coordination import Coordination
    from attentionrank_worker.settings import Settings

IndexName = Annotated[
    str, Argument(metavar="INDEX", help="An index, alias, pattern or data stream.")
]
AsJson = Annotated[bool, Option("--json", help="Print JSON.")]
Wait = Annotated[bool, Option("--wait", help="Show progress until it is done.")]


def flag(panel: str, help: str, **options: Any) -> Any:
    return Option(help=help, rich_help_panel=panel, **options)


@dataclass(frozen=True)
class Servers:
    search_url: Annotated[str, flag("Servers", "Overrides ATTENTIONRANK_SEARCH_URL.")] = ""
    broker_url: Annotated[str, flag("Servers", "Overrides ATTENTIONRANK_BROKER_URL.")] = ""

    def settings(self) -> "Settings":
        from attentionrank_worker.settings import load_settings

        export(search_url=self.search_url, broker_url=self.broker_url)
        return load_settings()

    def state(self) -> "State":
        return self.settings().state()

    def coordination(self) -> "Coordination":
        from attentionrank_worker.queue.coordination import Coordination

        return Coordination(self.settings())


@dataclass(frozen=True)
class FileFields:
    text_field: Annotated[str, flag("Files", "The field or column with the text.")] = "text"
    title_field: Annotated[str, flag("Files", "The field with the title.")] = "title"
    id_field: Annotated[
        str | None, flag("Files", "The field with the id.", show_default="id, or a dump's _id")
    ] = None
    language_field: Annotated[str | None, flag("Files", "The field with the language.")] = None
    encoding: Annotated[
        str | None, flag("Files", "The files' encoding, such as cp1252.", show_default="detected")
    ] = None

    def columns(self) -> Columns:
        try:
            "".encode(self.encoding or "utf-8")
        except (LookupError, ValueError):
            raise InputError(
                f"--encoding: {self.encoding} is not an encoding. Name one such as utf-8 or cp1252."
            ) from None
        return Columns(
            self.text_field, self.title_field, self.id_field, self.language_field, self.encoding
        )


@dataclass(frozen=True)
class Machine:
    device: Annotated[
        str,
        flag("Model", "Where it runs: auto, cpu, cuda or cuda:N.", envvar="ATTENTIONRANK_DEVICE"),
    ] = "auto"
    backend: Annotated[str, flag("Model", "What runs it: auto, onnx or torch.")] = "auto"
    threads: Annotated[int, flag("Model", "Threads for the encoder.", min=1)] = 1


def export(**settings: object) -> None:
    """Set the flags as environment variables, which child processes inherit."""
    os.environ.update(
        {f"ATTENTIONRANK_{name.upper()}": str(value) for name, value in settings.items() if value}
    )
