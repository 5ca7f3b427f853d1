"""The parts of a watch record that describe its df snapshot and its fitted topics."""

from typing import Literal

from pydantic import BaseModel

EVERY_LANGUAGE = "*"
ListOrigin = Literal["found", "given", "learnt"]


class Drift(BaseModel):
    """The counts of the changes to the documents since the watch began."""

    new: int = 0
    edited: int = 0
    """Documents whose text has changed."""
    relabelled: int = 0
    """Documents to which the owner gave other labels, or one that the list lacks."""
    pretagged: int = 0
    """Documents written again with a stamp that fits, so that their text may or may not be new."""

    def __add__(self, other: "Drift") -> "Drift":
        return Drift(**{name: count + getattr(other, name) for name, count in self})


class Refit(BaseModel):
    """The owner's latest request to fit the topics again."""

    number: int = 0
    new_sample: bool = False
    """Whether to fit all anew, on a new sample if the index has changed, or only to teach."""
    new_list: bool = False


class FittedTopics(BaseModel):
    """The fit of one list: the topics, or the values of a facet that go by meaning."""

    version: str
    """The entry of the watch's `fit_versions` that the list was fitted for."""
    reader: str | None = None
    """The watch's `reader_version` that the list was fitted for."""
    origin: ListOrigin | None = None
    number: int = 0
    """The Unix time at which the fit ended, which names the model in stamps."""
    seconds: float = 0
    """How long the fit took."""
    refit: int = 0
    """The number of the last request that the fit answers."""
    relabelled: int = 0
    """The drift's count of relabelled documents, when the fit began."""
    labelled: int = 0
    """How many documents had the owner's labels."""
    count: int = 0
    may_grow: bool = True
    """Whether a renewal may add to a found list. A flat one would become half a tree."""
    documents: int = 0
    """The size of the sample that the model was fitted on."""
    coverage: float | None = None
    """The highest share of a sample's documents that got a topic, under these settings."""
    population: int = 0
    """The size of the index before it last shrank."""
    small_since: float | None = None
    """When a renewal last found the index below that size, or still filling up. None otherwise."""
    wants_sample: bool = False
    """Whether the fit had no time to read all examples, which a new sample would hold."""
    has_failed: bool = False
    """Whether the last fit could not be made, so that this is an earlier model, or none."""
    languages: list[str] = []
    """The languages whose documents can be given topics."""
    advice: list[str] = []
    taxonomy: str | None = None
    """The key of the blob with the list."""
    model: str | None = None
    """The key of the blob with all that the extractor needs to assign them."""
    examples: str | None = None
    """The key of the blob with the examples as the fit saw them."""
    found_tree: str | None = None
    """The key of the blob with the topics that are scored as found ones. It outlasts the model."""

    @property
    def blobs(self) -> set[str]:
        return set(filter(None, [self.taxonomy, self.model, self.examples, self.found_tree]))

    def list_alone(self) -> "FittedTopics":
        """A copy without the model, which keeps all that a later fit goes on from."""
        kept = {"origin", "number", "count", "may_grow", "population", "languages", "taxonomy"}
        return FittedTopics(version="", found_tree=self.found_tree, **self.model_dump(include=kept))


class Snapshot(BaseModel):
    """A df snapshot. Its table is a record of its own."""

    number: int
    """The Unix time at which its sample was drawn."""
    version: str
    """The watch's `sample_version` that it was counted for."""
    population: int
    drift: Drift
    """The drift at the time. The next renewal is measured from this and from `population`."""
    scope: str | None = None
    """A hash of the filters of the watch's aliases."""
    checkpoints: str | None = None
    """A hash of how far each shard had come. While it holds, no document has gone or changed."""
    documents: int = 0
    sample: list[str] | None = None
    """The keys of the blobs with each document's address and sketch. None without topics."""
