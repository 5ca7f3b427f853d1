"""How a watch extracts: the settings that are stored with it."""

from dataclasses import asdict, dataclass, field
from typing import Any, Self

from attentionrank import Extractor, Rules
from attentionrank.ranking.profile import Profile
from attentionrank_indexer.source import short_hash
from attentionrank_indexer.state import State
from attentionrank_indexer.watch import Recipe, Watch
from attentionrank_worker.errors import WorkerError


@dataclass(frozen=True)
class Tagging:
    profile: str | dict[str, Any] = "fast"
    """A name, or a tuned profile itself: workers do not have its file."""
    model: str | None = None
    top: int = 10
    languages: str = "en"
    language: str | None = None
    rules: dict[str, Any] = field(default_factory=dict)

    @classmethod
    def of(cls, state: State, watch: Watch) -> Self:
        recipe = state.get(Recipe, watch.recipe_key)
        if recipe is None:
            raise WorkerError(
                f"The settings of {watch.name} are gone. Unwatch it and watch it again."
            )
        return cls(**recipe.settings)

    def settings(self) -> dict[str, Any]:
        return asdict(self)

    def load_profile(self) -> Profile:
        return (
            Profile.load(self.profile)
            if isinstance(self.profile, str)
            else Profile.parse(self.profile)
        )

    def extractor(self, **runtime: Any) -> Extractor:
        return Extractor(
            self.load_profile(),
            model=self.model,
            rules=Rules(**self.rules),
            languages=self.languages,
            language=self.language,
            **runtime,
        )

    def version(self, extractor: Extractor, watch: Watch) -> str:
        return short_hash(
            [extractor.version, self.top, list(watch.fields.items()), watch.language_field]
        )
