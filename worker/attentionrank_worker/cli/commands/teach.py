from pathlib import Path
from typing import Annotated

from typer import Option

from attentionrank_indexer.corpus.examples import forget_examples
from attentionrank_indexer.operations.lifecycle import request_refit
from attentionrank_indexer.watches.store import State
from attentionrank_indexer.watches.watch import Watch, find_watch
from attentionrank_worker.cli.flags.common import IndexName, Servers, Wait
from attentionrank_worker.cli.flags.llm import LlmFlags, announce, sum_up
from attentionrank_worker.cli.output import say, say_command
from attentionrank_worker.cli.progress import see_through
from attentionrank_worker.errors import WorkerError
from attentionrank_worker.presentation.units import counted
from attentionrank_worker.teaching.language_model import LanguageModel

_USUAL_SIZE, _USUAL_MODEL_SIZE = 30, 100


def teach(
    index: IndexName,
    servers: Servers,
    llm: LlmFlags,
    output: Annotated[
        Path | None, Option(help="Write the documents most worth labelling next, as CSV.")
    ] = None,
    size: Annotated[
        int | None,
        Option(min=1, max=1000, help="Documents to label; by default 30, or 100 with --llm."),
    ] = None,
    examples: Annotated[
        Path | None, Option(help="Store the rows of this file as examples, fit, and retag.")
    ] = None,
    export: Annotated[Path | None, Option(help="Write the stored examples as CSV.")] = None,
    forget: Annotated[bool, Option("--forget", help="Drop all examples, fit, and retag.")] = False,
    forget_model: Annotated[
        bool, Option("--forget-model", help="Drop only the examples that --llm labelled.")
    ] = False,
    wait: Wait = False,
) -> None:
    """Make the topics and facets better with a few examples. The Teach page of `serve` does the same.

    Example: attentionrank teach articles --output examples.csv
    """
    from attentionrank_worker.teaching.answers import require_write_access, store_answers
    from attentionrank_worker.teaching.examples_file import read_answers, write_questions
    from attentionrank_worker.teaching.watch_queue import stored_questions

    model = llm.model(servers)
    changes = sum(map(bool, [examples, forget, forget_model, model]))
    if changes + bool(output) > 1 or not (changes or output or export):
        raise WorkerError(
            "Give one of --output, --examples, --export, --forget, --forget-model and --llm."
        )
    state, stopped = servers.state(), None
    watch = find_watch(state, index)
    if changes:
        require_write_access(state, watch)
    if export:  # First, so that it can go with --forget.
        stored = stored_questions(state, watch)
        write_questions(state, watch, stored, export)
        say(f"Wrote {counted(len(stored), 'example')} to {export}.")
    changed = 0
    if output:
        _write_next(state, watch, size or _USUAL_SIZE, output)
    elif examples:
        changed = store_answers(state, watch, read_answers(state, watch, examples))
        say(f"Stored {counted(changed, 'example')}.")
    elif model:
        changed, stopped = _label_by(model, state, watch, size or _USUAL_MODEL_SIZE)
    elif changes:
        changed = forget_examples(state, watch, None if forget else "model")
        say(f"Forgot {counted(changed, 'example')}.")
    if changed:
        request_refit(state, index)
    if stopped:
        raise WorkerError(f"{stopped} The answers so far are stored. Run it again to go on.")
    if changed:
        see_through(index, servers, wait)


def _write_next(state: State, watch: Watch, size: int, output: Path) -> None:
    from attentionrank_worker.teaching.examples_file import write_questions
    from attentionrank_worker.teaching.watch_queue import open_queue

    taught = open_queue(state, watch)
    questions = taught.questions(taught.choose(), size)
    write_questions(state, watch, questions, output)
    columns = "column" + "s" * (len(taught.queues) > 1) + f" `{'`, `'.join(taught.queues)}`"
    say(f"Wrote {counted(len(questions), 'document')}. Correct the {columns}, with | between")
    say("values and empty for none. Delete the rows that you have not checked, and then run:")
    say_command("teach", watch.name, "--examples", output)


def _label_by(
    model: LanguageModel, state: State, watch: Watch, size: int
) -> tuple[int, str | None]:
    """Have the model label documents. Returns how many it did, and why it stopped early."""
    from attentionrank_worker.operations.topics import list_title
    from attentionrank_worker.teaching.answers import store_answers
    from attentionrank_worker.teaching.model_labelling import (
        MOST_TOPICS_IN_A_PROMPT,
        AskedList,
        Labelling,
    )
    from attentionrank_worker.teaching.watch_queue import open_queue

    taught = open_queue(state, watch)
    questions = taught.questions(taught.choose(), size, MOST_TOPICS_IN_A_PROMPT)
    lists = {
        name: AskedList(list_title(watch, name), queue.taxonomy, queue.model.limits.most)
        for name, queue in taught.queues.items()
    }
    labelling = Labelling(lists, questions)
    announce(model, len(labelling.prompts), labelling.prompts)
    usage = labelling.run(model, lambda answer: store_answers(state, watch, [answer]))
    sum_up(usage)
    return usage.used, usage.stopped
