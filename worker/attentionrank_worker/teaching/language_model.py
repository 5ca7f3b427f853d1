"""Put questions to a language model through the OpenAI-compatible chat API. Its replies are untrusted."""

import json
import re
import signal
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from threading import Event
from typing import Any
from urllib.parse import urlsplit

from attentionrank_worker.errors import WorkerError

SECONDS_TO_ANSWER = 120
RETRIES = 3
"""Of a call that timed out or got 429 or a server's error. The client waits as the server asks."""
_MOST_TOKENS = 600
_MOST_REPLY_CHARACTERS = 20_000
_FAILURES_IN_A_ROW = 3
_UNUSABLE_AT_FIRST = 10
_CURES = {
    401: "Check ATTENTIONRANK_LLM_KEY.",
    403: "Check ATTENTIONRANK_LLM_KEY.",
    404: "Check --llm-model, and that the address ends as the server's API does, usually in /v1.",
    400: "Check --llm-model, and that the model takes a prompt of this length.",
    429: "It has reached a limit of yours. Try again later.",
}


@dataclass
class Usage:
    used: int = 0
    unusable: int = 0
    failed: int = 0
    """Calls without a reply."""
    stopped: str | None = None
    """Why the remaining questions were not asked."""


class _NoReply(Exception):
    pass


class LanguageModel:
    def __init__(self, url: str, name: str, key: str | None) -> None:
        try:
            import openai
        except ImportError:
            raise WorkerError("--llm needs its extra: pip install 'attentionrank[llm]'") from None
        if not re.fullmatch(r"https?://[^\s/?#@]+(/[^\s?#]*)?", url):
            raise WorkerError(
                "Give --llm an address such as http://localhost:11434/v1, without a key in it. "
                "The key belongs in ATTENTIONRANK_LLM_KEY."
            )
        if key and not (key.isascii() and key.isprintable()):
            raise WorkerError("ATTENTIONRANK_LLM_KEY has a character that no key has. Check it.")
        self.name, self.host = name, urlsplit(url).netloc
        self._client = openai.OpenAI(
            base_url=url.rstrip("/").removesuffix("/chat/completions"),
            api_key=key or "none",  # Or the client would send this server the user's OpenAI key.
            timeout=SECONDS_TO_ANSWER,
            max_retries=RETRIES,
        )
        self._options: dict[str, Any] = {"max_tokens": _MOST_TOKENS, "temperature": 0}

    def ask_each(self, prompts: Sequence[str], use: Callable[[int, object], bool]) -> Usage:
        """`use` gets each prompt's number and the JSON of its reply, and says if that was usable."""
        tally, in_a_row = Usage(), 0
        with _patient_interrupt() as interrupted:
            for number, prompt in enumerate(prompts):
                try:
                    is_usable, in_a_row = use(number, _json_in(self._reply(prompt))), 0
                    tally.used, tally.unusable = (
                        tally.used + is_usable,
                        tally.unusable + (not is_usable),
                    )
                except _NoReply as error:
                    tally.failed, in_a_row = tally.failed + 1, in_a_row + 1
                    if in_a_row >= min(_FAILURES_IN_A_ROW, len(prompts)):
                        tally.stopped = str(error)
                if tally.unusable >= _UNUSABLE_AT_FIRST and not tally.used:
                    tally.stopped = "None of its first replies was usable. Try a larger model."
                if interrupted.is_set():
                    tally.stopped = "Interrupted."
                if tally.stopped:
                    break
        return tally

    def _reply(self, prompt: str) -> str:
        """A server's own message is never shown, since it may quote the key or the text."""
        import openai

        try:
            completion = self._client.chat.completions.create(
                model=self.name, messages=[{"role": "user", "content": prompt}], **self._options
            )
            return str(completion.choices[0].message.content or "")
        except openai.APIStatusError as error:
            if error.status_code == 400 and error.param in self._options:
                # Reasoning models take no temperature, and their thoughts count as tokens.
                self._options = {"max_completion_tokens": 10 * _MOST_TOKENS}
                return self._reply(prompt) if error.param != "max_completion_tokens" else ""
            cure = _CURES.get(error.status_code, "See its log.")
            raise _NoReply(f"{self.host} answers with status {error.status_code}. {cure}") from None
        except openai.APITimeoutError:
            raise _NoReply(f"{self.host} gives no reply in {SECONDS_TO_ANSWER} s.") from None
        except openai.APIConnectionError:
            raise _NoReply(f"Cannot reach {self.host}. Check --llm.") from None
        except (openai.OpenAIError, AttributeError, LookupError, TypeError, ValueError):
            return ""  # It is not a chat completion.


def _json_in(reply: str) -> object:
    """The first JSON object or list after the model's thoughts, whatever prose surrounds it."""
    answer = reply.rpartition("</think>")[2][:_MOST_REPLY_CHARACTERS]
    if opening := re.search(r"[{\[]", answer):
        with suppress(ValueError, RecursionError):
            return json.JSONDecoder().raw_decode(answer, opening.start())[0]
    return None


@contextmanager
def _patient_interrupt() -> Iterator[Event]:
    """The first Ctrl-C waits for the reply that is on its way, since that is paid for."""
    interrupted = Event()

    def note(*_: object) -> None:
        interrupted.set()
        signal.signal(signal.SIGINT, usual)

    usual = signal.signal(signal.SIGINT, note)
    try:
        yield interrupted
    finally:
        signal.signal(signal.SIGINT, usual)
