"""Put questions to a language model, and use only whole replies to whole prompts. Replies are untrusted."""

import json
import re
import signal
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from threading import Event
from typing import NamedTuple

from attentionrank_worker.teaching.chat_server import (
    MORE_CONTEXT,
    ChatServer,
    ErrorStatus,
    NoReply,
    Schema,
)


class Allowance(NamedTuple):
    """The tokens and the seconds that one reply may take."""

    tokens: int
    seconds: float


ALLOWANCES = (Allowance(600, 120), Allowance(8000, 600))
"""The allowances of a reply: ample for an answer, and then for a model whose thoughts count too."""
_MOST_REPLY_CHARACTERS = 20_000
_FAILURES_IN_A_ROW = 3
_UNUSABLE_AT_FIRST = 10
_THOUGHTS = re.compile(r"\A.*[<\[]/(?:think|thinking|thought)[>\]]", re.DOTALL | re.IGNORECASE)
_OPEN_THOUGHT = re.compile(r"[<\[](?:think|thinking|thought)[>\]]", re.IGNORECASE)
_BYTES_THAT_ALWAYS_FIT = 2000
"""The size of a prompt that no server cuts.

A token has at least a byte, and no server has a default context below 2,048 tokens.
"""
_FEWEST_TOKENS_AFTER_A_CUT = 250
"""The fewest tokens of a cut prompt. A server that reports fewer does not really count."""


class Prompt(NamedTuple):
    text: str
    schema: Schema
    """The shape of the reply. Not every server enforces it."""


@dataclass
class Usage:
    used: int = 0
    unusable: int = 0
    failed: int = 0
    """Calls without a whole reply."""
    last_failure: str | None = None
    stopped: str | None = None
    """Why the remaining questions were not asked."""


class LanguageModel:
    def __init__(self, url: str, name: str, key: str | None) -> None:
        self._server = ChatServer(url, name, key)
        self.name, self.host = name, self._server.host
        self._allowances: Sequence[Allowance] = ALLOWANCES
        self._checked_bytes, self._counts_of_checks = _BYTES_THAT_ALWAYS_FIT, set[int]()

    def ask_each(self, prompts: Sequence[Prompt], use: Callable[[int, object], bool]) -> Usage:
        """Ask in turn. `use` gets each prompt's number and the JSON of its reply, and says if that was usable."""
        usage, in_a_row = Usage(), 0
        with _patient_interrupt() as interrupted:
            for number, prompt in enumerate(prompts):
                try:
                    is_usable, in_a_row = use(number, _json_in(self._reply(prompt))), 0
                    usage.used += is_usable
                    usage.unusable += not is_usable
                except NoReply as error:
                    usage.failed, in_a_row = usage.failed + 1, in_a_row + 1
                    usage.last_failure = str(error)
                    if in_a_row >= min(_FAILURES_IN_A_ROW, len(prompts)):
                        usage.stopped = usage.last_failure
                if usage.unusable >= _UNUSABLE_AT_FIRST and not usage.used:
                    usage.stopped = "None of its first replies was usable. Try a larger model."
                if interrupted.is_set():
                    usage.stopped = "Interrupted."
                if usage.stopped:
                    break
        return usage

    def _reply(self, prompt: Prompt) -> str:
        for step, (tokens, seconds) in enumerate(self._allowances):
            completion = self._server.complete(prompt.text, prompt.schema, tokens, seconds)
            if self._was_cut(prompt, completion.prompt_tokens, seconds):
                raise NoReply(
                    f"{self.host} cuts the prompt to {completion.prompt_tokens:,} tokens. "
                    f"{MORE_CONTEXT}"
                )
            if not completion.is_cut_off:
                self._allowances = self._allowances[step:]  # A model that thinks will do so again.
                return completion.text
        raise NoReply(
            f"{self.name} does not finish its reply in {tokens:,} tokens, or in its context. "
            f"Turn its thinking off, or choose another model. {MORE_CONTEXT}"
        )

    def _was_cut(self, prompt: Prompt, counted: int, seconds: float) -> bool:
        """Whether the server dropped a part of the prompt without a word, as Ollama does.

        Such a server reports the same count of tokens for every prompt that it cuts. So a prompt was
        cut if twice its text counts no differently. One such check serves for all prompts of about
        that length: either the double fitted, or we now know the count that marks a cut.
        """
        size = len(prompt.text.encode())
        is_in_doubt = size > self._checked_bytes or counted in self._counts_of_checks
        if not is_in_doubt or counted < _FEWEST_TOKENS_AFTER_A_CUT:
            return False
        try:
            of_double = self._server.count_tokens(prompt.text * 2, prompt.schema, seconds)
        except ErrorStatus:  # A server that refuses a long prompt does not cut it.
            return False
        self._checked_bytes = max(self._checked_bytes, size * 5 // 4)
        self._counts_of_checks.add(of_double)
        return of_double == counted


def _json_in(reply: str) -> object:
    """The first JSON object or list after the model's thoughts, whatever prose surrounds it."""
    answer = _THOUGHTS.sub("", reply)[:_MOST_REPLY_CHARACTERS]
    if (opening := re.search(r"[{\[]", answer)) and not _OPEN_THOUGHT.search(answer):
        with suppress(ValueError, RecursionError):
            return json.JSONDecoder().raw_decode(answer, opening.start())[0]
    return None


@contextmanager
def _patient_interrupt() -> Iterator[Event]:
    """Make the first Ctrl-C wait for the reply that is on its way, since that is paid for."""
    interrupted = Event()

    def note(*_: object) -> None:
        interrupted.set()
        signal.signal(signal.SIGINT, usual)

    usual = signal.signal(signal.SIGINT, note)
    try:
        yield interrupted
    finally:
        signal.signal(signal.SIGINT, usual)
