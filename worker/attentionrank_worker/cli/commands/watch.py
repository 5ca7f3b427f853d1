import json

from attentionrank_indexer.ingest.installation import is_installed
from attentionrank_indexer.watches.store import State
from attentionrank_indexer.watches.watch import Watch
from attentionrank_worker.cli.flags.common import IndexName, Servers
from attentionrank_worker.cli.flags.tags import WatchTagFlags
from attentionrank_worker.cli.flags.watch import WatchFlags
from attentionrank_worker.cli.output import say, warn
from attentionrank_worker.cli.progress import mention_missing_workers
from attentionrank_worker.presentation.units import counted, size_of_list

_CAUTION = (
    "Writing tags changes a document, so a write of yours with if_seq_no fails if the tags came in "
    "between. Before an update-by-query or delete-by-query that must miss nothing, run: "
    "attentionrank pause"
)
_EDITS_REPLACED = (
    "This replaces a list that was last edited in the browser or through the API. If your file "
    "lacks those edits, get them back on the Topics page: open The last Apply, and press Undo."
)


def watch(index: IndexName, scope: WatchFlags, tags: WatchTagFlags, servers: Servers) -> None:
    """Check an index, add the fields for the tags to its mapping, and tag every write from now on.

    Run it again to change settings; those that you leave out stay.

    Example: attentionrank watch articles --fields title,body
    """
    start_watching(servers.state(), index, scope, tags)
    mention_missing_workers(servers)


def start_watching(
    state: State, index: str, scope: WatchFlags, tags: WatchTagFlags, will_retag: bool = False
) -> None:
    from attentionrank_worker.operations.watching import start_watch
    from attentionrank_worker.teaching.applying import keep_replaced_edits

    draft, warnings = start_watch(state, index, scope, tags.over, say)
    wanted, stored, settings = draft.watch, draft.stored, draft.settings
    for warning in warnings:
        warn(warning)
    if keep_replaced_edits(state, draft):
        warn(_EDITS_REPLACED)
    if stored and wanted.query and wanted.query != stored.query:
        warn(_query_replaced(stored))
    if "topics" in tags.model_fields_set and settings.owners_list:
        say(size_of_list(settings.owners_list))
        if field := settings.topics_from:
            say(f"The labels in {field} serve as examples. To end that, give --topics-from off.")
    if "facet_list" in tags.model_fields_set:
        for facet in settings.facet_list:
            say(f"Read the facet {facet.name}: {counted(len(facet.topics), 'value')}.")
    if draft.renamed:
        say(_renames(draft.renamed))
    keys = [wanted.target, *(field.key(wanted.target) for field in wanted.optional_fields)]
    written = ", ".join(dict.fromkeys(keys))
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


def _renames(renamed: dict[str, str]) -> str:
    some = ", ".join(f"{old} -> {new}" for old, new in list(renamed.items())[:5])
    return (
        f"{counted(len(renamed), 'topic')} with a new label ({some}). A topic keeps its "
        "documents, pins and examples. To make it another subject, give it a new id."
    )


def _query_replaced(stored: Watch) -> str:
    before = f"the query {json.dumps(stored.query)}" if stored.query else "all its documents"
    return (
        f"The query of {stored.name} was replaced: until now the watch covered {before}. Documents "
        "that the new query leaves out keep their tags, but are no longer tagged or counted. A name "
        "has one watch, so to tag several tenants, give each an alias of its own and watch that."
    )
