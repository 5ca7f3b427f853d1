"""The flags that shape tags. Those left out keep a watch's stored settings, or the defaults."""

from dataclasses import replace
from pathlib import Path
from typing import Any, ClassVar, Literal

from pydantic import Field

from attentionrank.errors import SettingsError
from attentionrank.profile import Profile, is_built_in
from attentionrank.results import NAME_KINDS
from attentionrank.taxonomy import Topic
from attentionrank.topics.facets import Facet, facets_of
from attentionrank_worker.cli.flags.expansion import Parser, SettingFlags
from attentionrank_worker.errors import WorkerError
from attentionrank_worker.tagging.tag_settings import TagSettings


def _phrases(path: Path) -> list[str]:
    from attentionrank.files.lists import read_phrases

    return read_phrases(path)


def _vocabulary(path: Path) -> list[str]:
    from attentionrank.files.lists import read_vocabulary

    return read_vocabulary(path)


def _synonyms(path: Path) -> dict[str, str]:
    from attentionrank.files.lists import read_synonyms

    return read_synonyms(path)


def _topics(choice: str) -> str | list[Topic]:
    from attentionrank.files.topics import read_topics

    if choice not in ("auto", "off") and not Path(choice).is_file():
        raise WorkerError(f"There is no topics file {choice}. Give --topics auto, off or a file.")
    return choice if choice in ("auto", "off") else read_topics(Path(choice))


def read_facet_list(path: str) -> list[Facet]:
    from attentionrank.files.topics import read_topics

    if path and not Path(path).is_file():
        raise WorkerError(f"There is no topics file {path}. Give --facet-list a file, or ''.")
    try:
        return facets_of(read_topics(path)) if path else []
    except SettingsError as error:
        raise WorkerError(f"{path}: {error}") from error


def _name_kinds(choice: str) -> list[str]:
    given = {
        kind.strip().replace("organisation", "organization") for kind in choice.lower().split(",")
    }
    if given == {"all"}:
        return list(NAME_KINDS)
    if unknown := given - {*NAME_KINDS, "off", ""}:
        raise WorkerError(
            f"{min(unknown)} is no kind of name. Give all, off, or some of {','.join(NAME_KINDS)}."
        )
    return [kind for kind in NAME_KINDS if kind in given]


def _min_score(given: str) -> float | str:
    try:
        return given if given == "auto" else float(given)
    except ValueError:
        raise WorkerError("--min-score takes a number from 0 to 1, or auto.") from None


def _profile(name: str) -> str | dict[str, Any]:
    return name if is_built_in(name) else Profile.load(name).as_json()


def _model(name: str) -> str | None:
    """A model's name, or a folder's whole path, since workers run in other folders."""
    folder = Path(name).expanduser()
    return str(folder.resolve()) if name and folder.is_dir() else name or None


class TagFlags(SettingFlags, TagSettings):
    panel: ClassVar = "Tags"
    parsers: ClassVar = {
        "profile": Parser(str, _profile),
        "model": Parser(str, _model),
        "language": Parser(str, lambda code: None if code in ("auto", "") else code),
        "topics": Parser(str, _topics),
        "topics_from": Parser(str, lambda field: None if field in ("off", "") else field),
        "min_score": Parser(str, _min_score),
        "facet_list": Parser(str, read_facet_list),
        "names": Parser(str, _name_kinds),
        "drop_names": Parser(str, _name_kinds),
        "block": Parser(Path, _phrases),
        "synonyms": Parser(Path, _synonyms),
        "vocabulary": Parser(Path, _vocabulary),
    }

    # These three are no settings of their own: they change the profile.
    relevance: Literal["cosine", "cross-attention"] = Field(
        default=Profile.relevance,
        description="cosine or cross-attention, for a profile that is not fitted.",
    )
    d: float = Field(default=Profile.d, description="Attention's part of the score there.")
    theta: float = Field(
        default=Profile.theta, description="The paper profile's df threshold, as a share."
    )

    def _replaced_source(self, stored: TagSettings) -> dict[str, object]:
        """The changes by which a source of topics that is given alone replaces one that stood
        alone.

        A file keeps the labels as its examples, since it may be the learnt list, handed back.
        """
        has_both = stored.topics_from and stored.topics != "off"
        if self.topics_from and not has_both:
            return {"topics": "off"}
        is_off = self.topics == "off" and "topics" in self.model_fields_set
        return {"topics_from": None} if is_off or (self.topics == "auto" and not has_both) else {}

    def for_files(self) -> TagSettings:
        """The settings of a command that lists the best phrases, however weak they are."""
        return self.over(TagSettings(min_score=0))

    def over(self, stored: TagSettings | None = None) -> TagSettings:
        given = {name: getattr(self, name) for name in self.model_fields_set}
        tweaks = {name: given.pop(name) for name in sorted(given.keys() - TagSettings.model_fields)}
        stored = stored or TagSettings()
        settings = stored.model_copy(update=self._replaced_source(stored) | given)
        if not tweaks:
            return settings
        profile = settings.load_profile()
        if profile.weights and not self.model:
            raise WorkerError(
                f"--{next(iter(tweaks))} has no effect on a fitted profile. Add --profile unfitted, or paper."
            )
        return settings.model_copy(update={"profile": replace(profile, **tweaks).as_json()})
