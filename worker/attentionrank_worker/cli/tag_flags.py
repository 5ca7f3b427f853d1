"""The flags that shape tags. Those left out keep a watch's stored settings, or the defaults."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from attentionrank_worker.cli.flags import flag
from attentionrank_worker.errors import WorkerError

if TYPE_CHECKING:
    from attentionrank_worker.tagging import Tagging

_PANEL = "Tags"


@dataclass(frozen=True)
class TagFlags:
    top: Annotated[int | None, flag(_PANEL, "Tags a document; 10 by default.", min=1, max=1000)] = (
        None
    )
    profile: Annotated[
        str | None, flag("Model", "fast (the default), turbo, paper, or a tuned file.")
    ] = None
    model: Annotated[str | None, flag("Model", "Another encoder: a hub name or a folder.")] = None
    relevance: Annotated[
        str | None, flag("Model", "cosine or cross-attention, for a profile that is not fitted.")
    ] = None
    d: Annotated[
        float | None, flag("Model", "Attention's part of the score there; 0.8 by default.", "--d")
    ] = None
    theta: Annotated[
        float | None,
        flag("Model", "The paper profile's df threshold, as a share; 0.01 by default."),
    ] = None
    languages: Annotated[
        str | None, flag("Languages", "auto, or a list such as en,de,fr; en by default.")
    ] = None
    language: Annotated[
        str | None, flag("Languages", "Take every text for this language; auto detects it.")
    ] = None
    block: Annotated[Path | None, flag(_PANEL, "A file of phrases that never become tags.")] = None
    synonyms: Annotated[Path | None, flag(_PANEL, "A file of lines such as: k8s => kubernetes")] = (
        None
    )
    vocabulary: Annotated[Path | None, flag(_PANEL, "A file of the tags that you want.")] = None
    vocabulary_mode: Annotated[str | None, flag(_PANEL, "restrict (the default) or prefer.")] = None
    min_words: Annotated[int | None, flag(_PANEL, "The fewest words in a tag; 1 by default.")] = (
        None
    )
    max_words: Annotated[int | None, flag(_PANEL, "The most words in a tag; 6 by default.")] = None
    min_score: Annotated[float | None, flag(_PANEL, "From 0 to 1: drop tags that score less.")] = (
        None
    )
    diversity: Annotated[float | None, flag(_PANEL, "From 0 to 1: more spread among the tags.")] = (
        None
    )
    grammar: Annotated[str | None, flag(_PANEL, "NLTK chunk rules, such as '{<JJ>*<NN.*>+}'.")] = (
        None
    )

    def over(self, stored: "Tagging | None" = None) -> "Tagging":
        from attentionrank.ranking.profile import Profile, is_built_in
        from attentionrank_worker.tagging import Tagging

        tagging = stored or Tagging()
        changes: dict[str, Any] = {"rules": tagging.rules | self._rules()}
        if self.top:
            changes["top"] = self.top
        if self.languages:
            changes["languages"] = self.languages
        if self.language:
            changes["language"] = None if self.language == "auto" else self.language
        if self.profile:
            changes["profile"] = (
                self.profile if is_built_in(self.profile) else Profile.load(self.profile).as_json()
            )
        if tweaks := {
            name: value
            for name in ("relevance", "d", "theta")
            if (value := getattr(self, name)) is not None
        }:
            profile = replace(tagging, **changes).load_profile()
            if profile.weights and not self.model:
                raise WorkerError(
                    f"--{next(iter(tweaks))} has no effect on a fitted profile. Add --profile unfitted, or paper."
                )
            changes["profile"] = replace(profile, **tweaks).as_json()
        if self.model is not None:
            # Workers run in other folders.
            is_folder = self.model and Path(self.model).expanduser().is_dir()
            changes["model"] = (
                str(Path(self.model).expanduser().resolve()) if is_folder else self.model or None
            )
        return replace(tagging, **changes)

    def _rules(self) -> dict[str, Any]:
        from attentionrank.files.lists import read_phrases, read_synonyms

        plain = ("vocabulary_mode", "min_words", "max_words", "min_score", "diversity", "grammar")
        rules = {name: getattr(self, name) for name in plain if getattr(self, name) is not None}
        readers = {"block": read_phrases, "synonyms": read_synonyms, "vocabulary": read_phrases}
        return rules | {
            name: read(path) for name, read in readers.items() if (path := getattr(self, name))
        }
