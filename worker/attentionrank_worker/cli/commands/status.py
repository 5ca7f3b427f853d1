from collections.abc import Iterator
from dataclasses import asdict
from typing import Annotated

from typer import Argument, Option

from attentionrank.frequencies import MIN_DOCUMENTS
from attentionrank.reasons import language_name
from attentionrank_indexer.operations.status import failures as find_failures
from attentionrank_indexer.watches.watch import find_watch
from attentionrank_worker.cli.flags.common import AsJson, IndexName, Servers
from attentionrank_worker.cli.output import say, say_json, show_table
from attentionrank_worker.monitoring.status import WatchStatus, system_status
from attentionrank_worker.presentation.reasons import cause_and_cure
from attentionrank_worker.presentation.units import counted, duration, percent, rate


def status(
    servers: Servers,
    index: Annotated[str, Argument(metavar="[INDEX]", help="By default, all watches.")] = "",
    as_json: AsJson = False,
) -> None:
    """Show coverage, lag, rate, time left, failures and what is blocking.

    Example: attentionrank status articles
    """
    system = system_status(servers.state(), servers.coordination(), index)
    if as_json:
        say_json(system.model_dump())
        return
    dispatcher = "a dispatcher" if system.dispatcher else "no dispatcher"
    processes = f"{system.processes} process{'es' * (system.processes != 1)}"
    say(f"Workers: {system.workers}, with {processes} and {dispatcher}.")
    for watch in system.watches:
        say()
        say(f"{watch.index}: {', '.join(watch.fields)} -> {watch.target} (version {watch.version})")
        for name, value in _lines(watch):
            say(f"  {name:<10} {value}")
    if not system.watches:
        say("Nothing is watched. Start with: attentionrank watch INDEX --fields title,body")


def _lines(watch: WatchStatus) -> Iterator[tuple[str, str]]:
    yield "health", watch.health
    for owed in watch.waits_for:
        yield "waits for", owed
    share = percent(watch.stamped, watch.documents)
    yield "coverage", f"{share} ({watch.stamped:,} of {watch.documents:,} documents)"
    for name, count in watch.statuses.items():
        if count:
            yield name, f"{count:,}"
            yield from _reasons(watch.reasons.get(name, {}))
    for advice in watch.notes:
        yield "", advice
    if len(watch.languages) > 1:
        counts = (f"{language_name(code)}: {count:,}" for code, count in watch.languages.items())
        yield "languages", ", ".join(counts)
    if watch.set_aside:
        yield "set aside", f"{sum(watch.set_aside.values()):,}"
        yield from _reasons(watch.set_aside)
    if watch.outdated:
        yield "outdated", f"{watch.outdated:,}" + " (write them again)" * (not watch.write_back)
    if watch.shared:
        yield "shared", f"{watch.shared:,} have the tags of another watch on the same field"
    if watch.write_back:
        yield from _work_lines(watch)
    else:
        yield "write-back", "off"
    yield "df", _df_line(watch)
    if topics := watch.topics:
        known = "being prepared" if topics.count is None else f"{topics.count:,} {topics.origin}"
        yield "topics", f"{known}, in {topics.field} of {watch.with_topics:,} documents"
        if watch.share_without_topic is not None:
            yield "", f"{watch.share_without_topic:.0%} of the documents have no topic"
    for facet in watch.facets.values():
        known = f"{facet.count:,} by {facet.match}" if facet.is_ready else "being prepared"
        yield "facet", f"{known}, in {facet.field} of {facet.documents:,} documents"
    if watch.name_fields:
        yield "names", ", ".join(watch.name_fields.values())
    for blocker in watch.blocking:
        yield "blocking", blocker


def _df_line(watch: WatchStatus) -> str:
    if watch.df and watch.df.in_use:
        outdated = ", of earlier settings" if watch.df.is_outdated else ""
        return f"{watch.df.documents:,} documents, {duration(watch.df.age_seconds)} old{outdated}"
    if watch.documents < MIN_DOCUMENTS:
        return f"not used below {MIN_DOCUMENTS} documents"
    if watch.df is None or watch.df.is_outdated or watch.df.is_being_renewed:
        return "not counted yet"
    return f"not used, since only {watch.df.documents:,} sampled documents have text that we read"


def _work_lines(watch: WatchStatus) -> Iterator[tuple[str, str]]:
    lag = "unknown" if watch.lag_seconds is None else duration(watch.lag_seconds)
    yield "live", f"{watch.waiting['live']:,} writes waiting, lag {lag}"
    left = watch.waiting["backfill"] + watch.waiting["retag"]
    if left:
        yield "backfill", f"{counted(left, 'document')} left"
    else:
        yield "backfill", "done" if watch.backfill else "not asked for"
    limit = f" (limit {watch.rate_limit:g})" if watch.rate_limit else ""
    time_left = f", about {duration(watch.seconds_left)} left" if watch.seconds_left else ""
    yield "rate", f"{rate(watch.rate)} documents a second{limit}{time_left}"


def _reasons(counts: dict[str, int]) -> Iterator[tuple[str, str]]:
    return (("", f"{count:,}: {cause_and_cure(reason)}") for reason, count in counts.items())


def failures(
    index: IndexName,
    servers: Servers,
    limit: Annotated[int, Option(min=1, max=10_000, help="The most to list.")] = 100,
    as_json: AsJson = False,
) -> None:
    """List the documents that failed, with the reason.

    Example: attentionrank failures articles
    """
    state = servers.state()
    watch = find_watch(state, index)
    found = find_failures(state, watch, limit)
    if as_json:
        for failure in found:
            say_json(asdict(failure))
    elif found:
        rows = ((failure.index, failure.id, cause_and_cure(failure.reason)) for failure in found)
        show_table(["Index", "Id", "Reason"], rows)
        if watch.writes_back:
            say(f"Retry them with: attentionrank retag {index} --failed")
    else:
        say("No document has failed.")
