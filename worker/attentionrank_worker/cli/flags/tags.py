"""The flags that shape tags. Those left out keep a watch's stored settings, or the defaults."""

from dataclasses import replace
from pathlib import Path
from typing import Any, ClassVar, Literal

from attentionrank.errors import SettingsError
from attentionrank.files.lists import read_phrases, read_synonyms, read_vocabulary
from attentionrank.files.topics import read_topics
from attentionrank.profile import Profile, is_built_in
from attentionrank.results import NAME_KINDS
from attentionrank.taxonomy import Topic
from attentionrank.topics.facets import Facet, facets_of
from attentionrank_worker.cli.flags.expansion import SettingFlags
from attentionrank_worker.errors import WorkerError
from attentionrank_worker.tagging.tag_settings import NEW_WATCH, TagSettings

_FOR_FILES = {"min_score": 0.0}


def _topics(choice: str) -> str | list[Topic]:
    if choice not in ("auto", "off") and not Path(choice).is_file():
        raise WorkerError(f"There is no topics file {choice}. Give --topics auto, off or a file.")
    return choice if choice in ("auto", "off") else read_topics(Path(choice))


def read_facet_list(path: str) -> list[Facet]:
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
    parsers: ClassVar = {
        "profile": _profile,
        "model": _model,
        "language": lambda code: None if code in ("auto", "") else code,
        "topics": _topics,
        "topics_from": lambda field: None if field in ("off", "") else field,
        "min_score": _min_score,
        "facet_list": read_facet_list,
        "names": _name_kinds,
        "drop_names": _name_kinds,
        "block": lambda path: read_phrases(Path(path)),
        "synonyms": lambda path: read_synonyms(Path(path)),
        "vocabulary": lambda path: read_vocabulary(Path(path)),
    }
    defaults: ClassVar = {"names": "all"} | dict.fromkeys(
        ("relevance", "d", "theta"), "the profile's"
    )

    # These three are no settings of their own: they change the profile.
    relevance: Literal["cosine", "cross-attention"] = Profile.relevance
    """The measure of relevance in the profiles unfitted and paper: cosine or cross-attention."""
    d: float = Profile.d
    """Attention's share of the score in the profiles unfitted and paper."""
    theta: float = Profile.theta
    """The profile paper drops a phrase that is in more than this share of the documents."""

    def _replaced_source(self, stored: TagSettings) -> dict[str, object]:
        """The changes by which --topics or --topics-from, given alone, replaces the other.

        A file keeps the labels as its examples, since it may be the learnt list, handed back.
        """
        has_both = stored.topics_from and stored.topics != "off"
        if self.topics_from and not has_both:
            return {"topics": "off"}
        is_off = self.topics == "off" and "topics" in self.model_fields_set
        return {"topics_from": None} if is_off or (self.topics == "auto" and not has_both) else {}

    def over(self, stored: TagSettings) -> TagSettings:
        """Lay the flags that were given over some settings."""
        given = {name: getattr(self, name) for name in self.model_fields_set}
        tweaks = {name: given.pop(name) for name in sorted(given.keys() - TagSettings.model_fields)}
        settings = stored.model_copy(update=self._replaced_source(stored) | given)
        if not tweaks:
            return settings
        profile = settings.load_profile()
        if profile.weights and not self.model:
            raise WorkerError(
                f"--{next(iter(tweaks))} has no effect on a fitted profile. Add --profile unfitted, or paper."
            )
        return settings.model_copy(update={"profile": replace(profile, **tweaks).as_json()})


class FileTagFlags(TagFlags):
    """The flags of a command that lists the best phrases, however weak they are."""

    panel: ClassVar = "Tags"
    defaults: ClassVar = TagFlags.defaults | _FOR_FILES

    def settings(self) -> TagSettings:
        return self.over(TagSettings.model_validate(_FOR_FILES))


class WatchTagFlags(TagFlags):
    panel: ClassVar = "Tags (the defaults are a new watch's; an existing one keeps its settings)"
    defaults: ClassVar = {
        **TagFlags.defaults,
        **NEW_WATCH,
        "topics": f"{NEW_WATCH['topics']}, unless unwatch kept a list",
        "languages": "those of a sample",
    }


class DemoTagFlags(WatchTagFlags):
    panel: ClassVar = "Tags"
    defaults: ClassVar = (
        WatchTagFlags.defaults | NEW_WATCH | {"facet_list": "the sample's, if no PATH"}
    )
