"""What a watch record says of its df snapshot, and of the topics that belong to it."""

from pydantic import BaseModel

EVERY_LANGUAGE = "*"


class Drift(BaseModel):
    """What has happened to the documents since the watch began."""

    new: int = 0
    edited: int = 0
    """In their text."""
    relabelled: int = 0
    """The owner gave them other labels, or one that the list lacks."""
    pretagged: int = 0
    """Written again with a stamp that fits, so that their text may or may not be new."""

    def __add__(self, other: "Drift") -> "Drift":
        return Drift(**{name: count + getattr(other, name) for name, count in self})


class Refit(BaseModel):
    """The owner's latest request to fit the topics again."""

    number: int = 0
    new_sample: bool = False
    """If the index has changed at all."""
    new_list: bool = False


class FittedTopics(BaseModel):
    version: str
    """The watch's `topics_version` that they were fitted for."""
    number: int = 0
    """Names this fit in stamps: the Unix time at which it ended."""
    seconds: float = 0
    """How long it took."""
    refit: int = 0
    """The number of the last request that it answers."""
    relabelled: int = 0
    """That count of the drift, when it began."""
    labelled: int = 0
    """How many documents had the owner's labels."""
    count: int = 0
    grown_at: int = 0
    """The number of the last renewal that added topics."""
    coverage: float | None = None
    """The highest share of a sample's documents that got a topic, under these settings."""
    wants_sample: bool = False
    """It had no time to read all examples, which a new sample would hold."""
    languages: list[str] = []
    """Those whose documents can be given topics."""
    advice: list[str] = []
    taxonomy: str | None = None
    """The key of the blob with the list."""
    model: str | None = None
    """The key of the blob with all that the extractor needs to assign them."""
    examples: str | None = None
    """The key of the blob with the addresses and topics of the examples that it learnt from."""
    began: float = 0
    """It knows the examples that were stored before this time."""


class Snapshot(BaseModel):
    """A df snapshot. Its table is a record of its own."""

    number: int
    """The Unix time at which its sample was drawn."""
    version: str
    """The watch's `df_version` that it was counted for."""
    population: int
    drift: Drift
    scope: str | None = None
    """A hash of the filters of the watch's aliases."""
    documents: int = 0
    sample: list[str] | None = None
    """The keys of the blobs with each document's address and sketch. None without topics."""
    summaries: list[str] | None = None
    """Format 2 kept each document's stems in these blobs. `watch` deletes them."""
    topics: FittedTopics | None = None

    @property
    def blobs(self) -> set[str]:
        fitted = self.topics
        of_topics = [fitted.taxonomy, fitted.model, fitted.examples] if fitted else []
        return {*(self.sample or ()), *filter(None, of_topics)}
