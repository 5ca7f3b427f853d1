import json
from typing import TYPE_CHECKING

from attentionrank_worker.cli.flags.common import IndexName, Servers
from attentionrank_worker.cli.flags.tags import TagFlags
from attentionrank_worker.cli.flags.watch import WatchFlags
from attentionrank_worker.cli.output import say, warn
from attentionrank_worker.errors import BrokerError
from attentionrank_worker.presentation.units import counted, size_of_list

if TYPE_CHECKING:
    from attentionrank_indexer.watches.store import State
    from attentionrank_indexer.watches.watch import Watch
    from attentionrank_worker.operations.watching import Draft

_CAUTION = (
    "A tag write is a write: one of yours with if_seq_no fails if ours came in between. "
    "Before an update-by-query or delete-by-query that must not miss, run: attentionrank pause"
)


def watch(index: IndexName, scope: WatchFlags, tags: TagFlags, servers: Servers) -> None:
    """Check an index, map our fields, and tag every write from now on.

    Run it again to change settings; those that you leave out stay.

    Example: attentionrank watch articles --fields title,body
    """
    start_watching(servers.state(), index, scope, tags)
    mention_missing_workers(servers)


def start_watching(
    state: "State", index: str, scope: WatchFlags, tags: TagFlags, will_retag: bool = False
) -> None:
    from attentionrank_indexer.ingest.installation import is_installed
    from attentionrank_worker.operations.watching import start_watch

    draft, warnings = start_watch(state, index, scope, tags.over, say)
    wanted, stored = draft.watch, draft.stored
    for warning in warnings:
        warn(warning)
    if stored and wanted.query and wanted.query != stored.query:
        warn(_query_replaced(stored))
    if "topics" in tags.model_fields_set and draft.settings.owners_list:
        _describe_list(draft)
    if "facet_list" in tags.model_fields_set:
        for facet in draft.settings.facet_list:
            say(f"Read the facet {facet.name}: {counted(len(facet.topics), 'value')}.")
    _tell_renames(draft)
    written = ", ".join(
        dict.fromkeys([wanted.target, *(f.key(wanted.target) for f in wanted.optional_fields)])
    )
    say(f"Watching {index}: {', '.join(wanted.fields)} -> {written} (version {wanted.version}).")
    if not wanted.writes_back:
        say(f"Write-back is off. For tags as you write, see: attentionrank pipeline {index} --help")
    elif stored is None or not stored.writes_back:
        say(f"{_CAUTION} {index}")
    if stored and wanted.writes_back and stored.version != wanted.version:
        say(
            "Documents with tags of the old settings are tagged again."
            if will_retag
            else f"Tags of the old settings stay until you run: attentionrank retag {index}"
        )
    if stored and stored != wanted and is_installed(state, wanted):
        say(
            f"Bring the ingest pipeline up to date: attentionrank pipeline {index} --install --url …"
        )


def _describe_list(draft: "Draft") -> None:
    say(size_of_list(draft.settings.owners_list or ()))
    if field := draft.settings.topics_from:
        say(f"The labels in {field} serve as examples. To end that, give --topics-from off.")


def _tell_renames(draft: "Draft") -> None:
    if draft.renamed:
        some = ", ".join(f"{old} -> {new}" for old, new in list(draft.renamed.items())[:5])
        say(
            f"{counted(len(draft.renamed), 'topic')} with a new label ({some}). A topic keeps its "
            "documents, pins and examples. To make it another subject, give it a new id."
        )


def _query_replaced(stored: "Watch") -> str:
    before = f"the query {json.dumps(stored.query)}" if stored.query else "all its documents"
    return (
        f"The query of {stored.name} was replaced: until now the watch covered {before}. Documents "
        "that the new query leaves out keep their tags, but are no longer tagged or counted. A name "
        "has one watch, so to tag several tenants, give each an alias of its own and watch that."
    )


def mention_missing_workers(servers: Servers) -> None:
    from attentionrank_worker.monitoring.blockers import NO_WORKER

    try:
        if not servers.coordination().processes():
            say(NO_WORKER)
    except BrokerError as error:
        warn(str(error))
