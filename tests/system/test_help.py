"""Each default that a command's help shows is the one that the command goes by."""

import json
import subprocess
import sys

import pytest
import typer.main

from attentionrank.results import NAME_KINDS
from attentionrank_indexer.watches.watch import find_watch
from attentionrank_indexer.watches.watch_settings import WatchSettings
from attentionrank_worker.cli import make_app
from attentionrank_worker.tagging.recipes import stored_settings
from attentionrank_worker.tagging.tag_settings import TagSettings
from harness.owner import PUMP

COMMANDS = typer.main.get_command(make_app()).commands
FOR_FILES = ["extract", "explain", "evaluate", "tune"]
FOR_A_WATCH = ["preview", "watch", "backfill"]


class Loading(Exception):
    """Stops a command as it loads the model, and carries its settings."""


def shown(command, settings):
    """The defaults that a command shows for the settings of this class."""
    flags = {flag.name: getattr(flag, "show_default", None) for flag in COMMANDS[command].params}
    return {name: flags[name] for name in settings.model_fields if isinstance(flags[name], str)}


def as_flags(settings, names):
    values = {name: getattr(settings, name) for name in names}
    if values.get("names") == list(NAME_KINDS):
        values["names"] = "all"
    return {name: str(value) for name, value in values.items()}


@pytest.fixture
def settings_of(monkeypatch):
    def stop(settings, **_):
        raise Loading(settings)

    def run(commands, *arguments):
        monkeypatch.setattr(TagSettings, "extractor", stop)
        with pytest.raises(Loading) as stopped:
            commands(*arguments)
        return stopped.value.args[0]

    return run


def test_all_commands_with_tag_flags_are_checked():
    tagging = {name for name, c in COMMANDS.items() if any(p.name == "topics" for p in c.params)}
    assert tagging == {*FOR_FILES, *FOR_A_WATCH, "demo"}


@pytest.mark.parametrize("command", FOR_FILES)
def test_a_command_for_files(command, offline, settings_of, tmp_path):
    (tmp_path / "a.jsonl").write_text(json.dumps({"text": PUMP, "keyphrases": ["heat pump"]}))
    used = settings_of(offline, command, tmp_path / "a.jsonl")
    defaults = shown(command, TagSettings)
    assert as_flags(used, defaults) == defaults
    assert (defaults["topics"], defaults["min_score"]) == ("off", "0.0")


@pytest.mark.parametrize("command", FOR_A_WATCH)
def test_a_command_for_a_new_watch(command, idle, owner, index, settings_of):
    owner.fill(index, {"1": {"text": PUMP}})
    used = settings_of(idle, command, index, "--fields", "text")
    defaults = shown(command, TagSettings)
    assert defaults.pop("languages") == "those of a sample"
    assert defaults.pop("topics").startswith(f"{used.topics}, unless")
    assert as_flags(used, defaults) == defaults
    assert (used.topics, defaults["paths"]) == ("auto", "on")


def test_the_demo_and_the_watch_flags(idle, owner, index, state):
    owner.fill(index, {"1": {"text": PUMP}})
    idle("watch", index, "--fields", "text")
    watch = find_watch(state, index)
    for command in FOR_A_WATCH:
        defaults = shown(command, WatchSettings)
        assert defaults and as_flags(watch, defaults) == defaults
    defaults = shown("demo", TagSettings)
    assert defaults.pop("languages") == "those of a sample"
    assert defaults.pop("facet_list") == "the sample's, if no PATH"
    assert as_flags(stored_settings(state, watch), defaults) == defaults


@pytest.mark.parametrize("command", [*FOR_FILES, *FOR_A_WATCH, "demo"])
def test_what_differs_by_profile_shows_no_value(command):
    defaults = {flag.name: getattr(flag, "show_default", None) for flag in COMMANDS[command].params}
    assert {defaults[name] for name in ("relevance", "d", "theta")} == {"the profile's"}


def test_the_list_of_commands_is_whole_and_imports_none_of_them(offline):
    command = [sys.executable, "-X", "importtime", "-m", "attentionrank_worker", "--help"]
    imports = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    assert "attentionrank_worker.cli" in imports and "opensearchpy" not in imports
    # With a further argument, the list is made from the commands themselves.
    assert offline("--help").out == offline("--help", "status").out
    assert all(f" {name} " in offline("--help").out for name in COMMANDS)
