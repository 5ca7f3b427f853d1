"""The `attentionrank` command.

So that help is quick, only the command that is run is imported, and it imports the model's
libraries when it needs them. The list of commands imports none.
"""

import ast
import logging
import os
import sys
from functools import cache
from pkgutil import get_data, resolve_name

import typer

from attentionrank.errors import AttentionRankError
from attentionrank_indexer.errors import IndexerError
from attentionrank_worker.cli.flags.expansion import expand_flags
from attentionrank_worker.cli.output import complain
from attentionrank_worker.errors import WorkerError

_PANELS = {
    "Try it": ["demo", "extract", "explain"],
    "Tag an index": ["load", "preview", "watch", "worker", "backfill", "pipeline"],
    "Use the tags": ["search", "serve"],
    "Shape the tags": ["topics", "teach", "review", "phrases", "evaluate", "tune", "retag"],
    "Operate": ["status", "failures", "pause", "resume", "unwatch", "health", "privileges"],
}
_SHARED_MODULES = {
    "tune": "evaluate",
    "retag": "backfill",
    "failures": "status",
    "resume": "pause",
    "health": "worker",
}
"""The module of each command that has none of its own name."""
_PANEL_OF = {name: panel for panel, names in _PANELS.items() for name in names}


@cache
def make_app(wanted: str = "") -> typer.Typer:
    """The command line with the wanted command, or with all if there is none of that name."""
    app = _empty_app()
    for name in [wanted] if wanted in _PANEL_OF else _PANEL_OF:
        command = resolve_name(f"{__name__}.commands.{_SHARED_MODULES.get(name, name)}:{name}")
        app.command(rich_help_panel=_PANEL_OF[name])(expand_flags(command))
    return app


def _list_of_commands() -> typer.Typer:
    """A command line that serves only for `--help`. The docstrings are read from the source."""
    app = _empty_app()
    for name, panel in _PANEL_OF.items():
        source = get_data(__name__, f"commands/{_SHARED_MODULES.get(name, name)}.py") or b""
        functions = {f.name: f for f in ast.parse(source).body if isinstance(f, ast.FunctionDef)}
        app.command(name, help=ast.get_docstring(functions[name]), rich_help_panel=panel)(_nothing)
    return app


def _empty_app() -> typer.Typer:
    return typer.Typer(
        help="Automatic keyphrase tags for OpenSearch and Elasticsearch.",
        callback=_nothing,  # Without one, Typer takes a single command for the program itself.
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
    )


def _nothing() -> None:
    pass


def main() -> None:
    logging.basicConfig(format="%(message)s")
    logging.getLogger("attentionrank").setLevel(
        logging.INFO if sys.stderr.isatty() else logging.WARNING
    )
    os.environ.setdefault("HF_HUB_VERBOSITY", "error")
    try:
        app = _list_of_commands() if sys.argv[1:] in ([], ["--help"]) else make_app(sys.argv[1])
        app(prog_name="attentionrank")
    except (AttentionRankError, IndexerError, WorkerError) as error:
        complain(f"Error: {error}")
        sys.exit(1)
