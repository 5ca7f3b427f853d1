from collections.abc import Iterator
from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from attentionrank.frequencies import MIN_DOCUMENTS
from attentionrank.reasons import language_name
from attentionrank_worker.cli.flags.common import AsJson, IndexName, Servers
from attentionrank_worker.cli.output import say, say_json, show_table
from attentionrank_worker.presentation.reasons import cause_and_cure
from attentionrank_worker.presentation.units import duration, percent, rate

if TYPE_CHECKING:
    from attentionrank_worker.monitoring.status import WatchStatus


def status(
    servers: Servers,
    index: Annotated[
        str | None, Argument(metavar="[INDEX]", help="All watches by default.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Show coverage, lag, rate, time left, failures and what is blocking.

    Example: attentionrank status articles
    """
    from attentionrank_worker.monitoring.status import system_status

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


def _lines(watch: "WatchStatus") -> Iterator[tuple[str, str]]:
    yield "health", watch.health
    for owed in watch.waits_for:
        yield "waits for", owed
    yield (
        "coverage",
        f"{percent(watch.stamped, watch.documents)} ({watch.stamped:,} of {watch.documents:,} documents)",
    )
    for name, count in watch.statuses.items():
        if count:
            yield name, f"{count:,}"
            yield from _reasons(watch.reasons.get(name, {}))
    for advice in watch.notes:
        yield "", advice
    if len(watch.languages) > 1:
        yield (
            "languages",
            ", ".join(
                f"{language_name(code)}: {count:,}" for code, count in watch.languages.items()
            ),
        )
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
    if watch.df and watch.df.in_use:
        age = (
            f"{duration(watch.df.age_seconds)} old" + ", of earlier settings" * watch.df.is_outdated
        )
        yield "df", f"{watch.df.documents:,} documents, {age}"
    else:
        yield "df", _without_df(watch)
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


def _without_df(watch: "WatchStatus") -> str:
    if watch.documents < MIN_DOCUMENTS:
        return f"not used below {MIN_DOCUMENTS} documents"
    if watch.df is None or watch.df.is_outdated or watch.df.is_being_renewed:
        return "not counted yet"
    return f"not used, since only {watch.df.documents:,} sampled documents have text that we read"


def _work_lines(watch: "WatchStatus") -> Iterator[tuple[str, str]]:
    lag = "unknown" if watch.lag_seconds is None else duration(watch.lag_seconds)
    yield "live", f"{watch.waiting['live']:,} writes waiting, lag {lag}"
    left = watch.waiting["backfill"] + watch.waiting["retag"]
    yield (
        "backfill",
        f"{left:,} documents left" if left else "done" if watch.backfill else "not asked for",
    )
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
    from attentionrank_indexer.operations import status
    from attentionrank_indexer.watches.watch import find_watch

    state = servers.state()
    watch = find_watch(state, index)
    found = status.failures(state, watch, limit)
    if as_json:
        for failure in found:
            say_json(asdict(failure))
    elif found:
        show_table(
            ["Index", "Id", "Reason"], ((f.index, f.id, cause_and_cure(f.reason)) for f in found)
        )
        if watch.writes_back:
            say(f"Retry them with: attentionrank retag {index} --failed")
    else:
        say("No document has failed.")
