"""Call the OpenAI-compatible chat API at one address, with the options that the server takes."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from ipaddress import ip_address
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

from attentionrank_worker.errors import WorkerError

if TYPE_CHECKING:
    import httpx2

Schema = Mapping[str, Any]
"""A JSON schema."""

RETRIES = 3
"""How often a call is repeated after a timeout, a 429 or a server's error."""
MORE_CONTEXT = "Give the model a larger context: OLLAMA_CONTEXT_LENGTH, or llama.cpp's --ctx-size."
_CHECK_KEY = "Check ATTENTIONRANK_LLM_KEY."
_CURES = {
    **dict.fromkeys([301, 302, 303, 307, 308], "Give --llm the address that it redirects to."),
    400: "Check --llm-model and ATTENTIONRANK_LLM_KEY.",
    401: _CHECK_KEY,
    403: _CHECK_KEY,
    404: "Check --llm-model, and that the address ends as the server's API does, usually in /v1.",
    429: "It has reached a limit of yours. Try again later.",
}
_ABOUT_KEY = re.compile(r"api.?key", re.IGNORECASE)
_ABOUT_CONTEXT = re.compile(r"context.(length|size|window)|too long", re.IGNORECASE)
_ABOUT_SCHEMA = "schema|response_format|grammar"
_OPTIONS = {
    "temperature": "temperature",
    "lengths in the schema": f"maxItems|maxLength|{_ABOUT_SCHEMA}",
    "schema": _ABOUT_SCHEMA,
    "max_tokens": "token",
    "max_completion_tokens": "token",
}
"""The options that a server may refuse, in the order that we drop them, with the words of a refusal."""


class NoReply(Exception):
    """A call gave no whole reply. The message never quotes the server, which may quote the key or the text."""


class ErrorStatus(NoReply):
    def __init__(self, host: str, status: int, said: str) -> None:
        cure = _CURES.get(status, "See its log.")
        if status == 400 and _ABOUT_KEY.search(said):  # Gemini has no 401 for a wrong key.
            cure = _CHECK_KEY
        elif _ABOUT_CONTEXT.search(said):
            cure = f"The prompt is too long for it. {MORE_CONTEXT}"
        super().__init__(f"{host} answers with status {status}. {cure}")
        self.suspects = list[str]()
        """The options that may have caused the error, the likeliest first."""
        if status in (400, 422, 500, 501) and cure != _CHECK_KEY:
            named = [name for name, words in _OPTIONS.items() if re.search(words, said, re.I)]
            self.suspects = named or list(_OPTIONS) * (status < 500)


@dataclass(frozen=True)
class Completion:
    text: str
    is_cut_off: bool
    prompt_tokens: int
    """How many tokens the model read, or 0 if the server does not say."""


class ChatServer:
    def __init__(self, url: str, model: str, key: str | None) -> None:
        try:
            import httpx2
            import openai
        except ImportError:
            raise WorkerError("--llm needs its extra: pip install 'attentionrank[llm]'") from None
        if not re.fullmatch(r"https?://([\w.-]+|\[[\da-fA-F:.]+\])(:\d+)?(/[^\s?#]*)?", url):
            raise WorkerError(
                "Give --llm an address such as http://localhost:11434/v1, without a key in it. "
                "The key belongs in ATTENTIONRANK_LLM_KEY."
            )
        if key and not (key.isascii() and key.isprintable()):
            raise WorkerError("ATTENTIONRANK_LLM_KEY has a character that no key has. Check it.")
        address, hooks = urlsplit(url), {"request": [self._set_headers]}
        self.host, self._model, self._key = address.netloc, model, key or "none"
        self._refused = frozenset[str]()
        try:
            # A client with a transport of its own reads no proxy variable.
            transport = httpx2.HTTPTransport() if is_local(address.hostname or "") else None
            # It follows no redirect, so the text goes nowhere else.
            http_client = httpx2.Client(transport=transport, event_hooks=hooks)
        except (ImportError, ValueError):
            raise WorkerError(
                "Cannot use the proxy in HTTP_PROXY, HTTPS_PROXY or ALL_PROXY. Name an HTTP proxy there."
            ) from None
        self._client = openai.OpenAI(
            base_url=url.rstrip("/").removesuffix("/chat/completions"),
            api_key=self._key,
            max_retries=RETRIES,
            http_client=http_client,
        )

    def _set_headers(self, request: "httpx2.Request") -> None:
        """Replace all headers, since the client adds the keys and ids in OPENAI_* for any host."""
        request.headers.clear()
        request.headers.update(
            {
                "Host": request.url.netloc.decode(),
                "User-Agent": "attentionrank",
                "Authorization": f"Bearer {self._key}",
                "Accept": "application/json",
                "Content-Type": "application/json",
                "Content-Length": str(len(request.content)),
            }
        )

    def complete(self, prompt: str, schema: Schema, tokens: int, seconds: float) -> Completion:
        """Ask, and leave out one option after another until the server takes the call.

        Few servers say in a field what they refuse. An option stays out of later calls only if
        this one then succeeds, so that one bad prompt costs the others nothing.
        """
        refused = self._refused
        while True:
            try:
                completion = self._call(prompt, _options(schema, tokens, refused), seconds)
            except ErrorStatus as error:
                suspects = [name for name in error.suspects if name not in refused]
                if not suspects:
                    raise
                refused |= {suspects[0]}
            else:
                self._refused = refused
                return completion

    def count_tokens(self, prompt: str, schema: Schema, seconds: float) -> int:
        """Ask for next to no reply, to learn how many tokens of a prompt the model reads."""
        return self._call(prompt, _options(schema, 16, self._refused), seconds).prompt_tokens

    def _call(self, prompt: str, options: dict[str, Any], seconds: float) -> Completion:
        import openai

        try:
            response = self._client.chat.completions.create(
                model=self._model,
                messages=[{"role": "user", "content": prompt}],
                timeout=seconds,
                **options,
            )
            return _completion(response, options.get("max_tokens", -1))
        except openai.APIStatusError as error:
            raise ErrorStatus(self.host, error.status_code, error.response.text) from None
        except openai.APITimeoutError:
            raise NoReply(f"{self.host} gives no reply in {seconds} s.") from None
        except openai.APIConnectionError:
            raise NoReply(f"Cannot reach {self.host}. Check --llm.") from None
        except (openai.OpenAIError, AttributeError, LookupError, TypeError, ValueError):
            raise NoReply(f"{self.host} answers with no chat completion. Check --llm.") from None


def is_local(host: str) -> bool:
    """Whether a host is this machine or on its own network, where a proxy would only leak the text."""
    try:
        return not ip_address(host).is_global
    except ValueError:
        name = host.rstrip(".")
        return "." not in name or name.endswith((".localhost", ".local", ".internal"))


def object_schema(properties: Mapping[str, Schema]) -> Schema:
    """The schema of an object with just these keys, as a strict server wants it."""
    return {
        "type": "object",
        "properties": properties,
        "required": list(properties),
        "additionalProperties": False,
    }


def _options(schema: Schema, tokens: int, refused: frozenset[str]) -> dict[str, Any]:
    options: dict[str, Any] = {} if "temperature" in refused else {"temperature": 0}
    if "lengths in the schema" in refused:
        properties = {
            name: {key: rule for key, rule in rules.items() if not key.startswith("max")}
            for name, rules in schema["properties"].items()
        }
        schema = object_schema(properties)
    if "schema" not in refused:
        described = {"name": "reply", "strict": True, "schema": schema}
        options["response_format"] = {"type": "json_schema", "json_schema": described}
    limits = [name for name in ("max_tokens", "max_completion_tokens") if name not in refused]
    return options | dict.fromkeys(limits[:1], tokens)


def _completion(response: Any, most_tokens: int) -> Completion:
    choice, usage = response.choices[0], response.usage
    text = choice.message.content or ""
    if isinstance(text, list):  # Mistral gives thoughts and answer as separate parts.
        text = "".join(part["text"] for part in text if part["type"] == "text")
    # Some servers say "stop" although the reply has reached the limit.
    is_at_limit = getattr(usage, "completion_tokens", None) == most_tokens
    is_cut_off = str(choice.finish_reason).lower() in ("length", "model_length", "max_tokens")
    text = "" if choice.finish_reason == "content_filter" else str(text)
    return Completion(text, is_at_limit or is_cut_off, int(getattr(usage, "prompt_tokens", 0) or 0))
