"""What a watch record says of its df snapshot, and of the topics that belong to it."""

from pydantic import BaseModel

EVERY_LANGUAGE = "*"


class Drift(BaseModel):
    """How many documents were new, and how many edited in their text, since the watch began."""

    new: int = 0
    edited: int = 0


class FittedTopics(BaseModel):
    version: str
    """The watch's `topics_version` that they were fitted for."""
    count: int = 0
    grown_at: int = 0
    """The number of the last renewal that added topics."""
    languages: list[str] = []
    """Those whose documents can be given topics."""
    advice: list[str] = []
    taxonomy: str | None = None
    """The key of the blob with each topic's label, synonyms, description and parents."""
    model: str | None = None
    """The key of the blob with all that the extractor needs to assign them."""


class Snapshot(BaseModel):
    """A df snapshot. Its table is a record of its own."""

    number: int
    """The Unix time at which its sample was drawn."""
    version: str
    """The watch's `df_version` that it was counted for."""
    population: int
    drift: Drift
    documents: int = 0
    summaries: list[str] | None = None
    """The keys of the blobs from which topics can be fitted. None if it was counted without."""
    topics: FittedTopics | None = None

    @property
    def blobs(self) -> set[str]:
        of_topics = [self.topics.taxonomy, self.topics.model] if self.topics else []
        return {*(self.summaries or ()), *filter(None, of_topics)}
