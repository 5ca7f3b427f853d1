"""The flags that name a language model, and what a command says when it uses one."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated

from attentionrank_worker.cli.flags.common import Servers, flag
from attentionrank_worker.cli.output import say
from attentionrank_worker.errors import WorkerError
from attentionrank_worker.presentation.units import counted
from attentionrank_worker.teaching.language_model import LanguageModel, Prompt, Usage

_PANEL = "Language model"


@dataclass(frozen=True)
class LlmFlags:
    llm: Annotated[
        str | None, flag(_PANEL, "The address of an OpenAI-compatible API. Texts are sent there.")
    ] = None
    llm_model: Annotated[str | None, flag(_PANEL, "The name of the model there.")] = None

    def model(self, servers: Servers) -> LanguageModel | None:
        if self.llm is None and self.llm_model is None:
            return None
        if not (self.llm and self.llm_model):
            raise WorkerError("Give both --llm URL and --llm-model NAME.")
        key = servers.settings().llm_key
        return LanguageModel(self.llm, self.llm_model, key.get_secret_value() if key else None)


def announce(model: LanguageModel, documents: int, prompts: Sequence[Prompt]) -> None:
    characters = sum(len(prompt.text) for prompt in prompts)
    say(
        f"Sending text of {counted(documents, 'document')} to {model.name} at {model.host}: "
        f"{characters:,} characters in {counted(len(prompts), 'call')}. Ctrl-C stops it."
    )


def sum_up(usage: Usage) -> None:
    say(
        f"Replies: {usage.used:,} used, {usage.unusable:,} unusable. Calls that failed: {usage.failed:,}."
    )
    if usage.last_failure not in (None, usage.stopped):
        say(f"The last failure: {usage.last_failure}")
