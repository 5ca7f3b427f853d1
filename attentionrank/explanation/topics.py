"""Why a text has a topic: the words that name it, or the passage that means it."""

from functools import cached_property

import numpy as np

from attentionrank.explanation.lookup import runs
from attentionrank.explanation.sentences import quoted_forms, times
from attentionrank.model.encoder import Floats
from attentionrank.pipeline import Ranked
from attentionrank.text.document import Document
from attentionrank.text.segmentation import Span
from attentionrank.topics.assignment import Assignment
from attentionrank.topics.stems import label_words, phrase_stems

_SENTENCES_COMPARED = 40
"""How many sentences are compared with a topic.

Each takes a run of the model, and a topic rests mostly on a text's opening.
"""
_WORDS_QUOTED = 45


class TopicExplainer:
    def __init__(self, ranked: Ranked, document: Document) -> None:
        self._pipeline, self._prose = ranked.pipeline, ranked.analysis.prose
        self._document = document

    def why(self, topic: Assignment) -> str:
        if topic.child:
            return f"It is a broader topic of “{topic.child}”."
        if topic.written:
            forms = quoted_forms(topic.written)
            return f"It goes by words, and the text has it {times(topic.times)}, as {forms}."
        if topic.times:
            taught = " Your examples tipped the balance." if topic.by_examples else ""
            return f"{self._how_named(topic)}{taught}"
        cause = "it is like your examples of it" if topic.by_examples else "it is close in meaning"
        passage = self._closest_passage(topic.label)
        return f"The text does not name it, but {cause}. This passage comes closest: “{passage}”"

    def _how_named(self, topic: Assignment) -> str:
        name, language = topic.name or topic.label, self._prose.language
        places = list(runs(phrase_stems(name, language), self._stems))
        forms = quoted_forms([self._written(place) for place in places] or [name])
        # `times` adds up the label and all synonyms, and `name` is only the commonest of them.
        how = "most often as" if 0 < len(places) < topic.times else "as"
        in_title = ", and does so in the title" if topic.in_title and self._has_title else ""
        return f"The text names it {times(topic.times)}, {how} {forms}{in_title}."

    def _closest_passage(self, label: str) -> str:
        vector = self._pipeline.embedder.of_label(label_words(label, self._prose.language))
        start, end = self._prose.sentences[int(np.argmax(self._sentence_vectors @ vector))]
        shown = min(end, start + _WORDS_QUOTED)
        return self._prose.written(start, shown) + " …" * (shown < end)

    def _written(self, place: Span) -> str:
        """The text at a place. Across sentences it goes word by word, as it may span passages."""
        start, end = place
        if any(a <= start and end <= b for a, b in self._prose.sentences):
            return self._prose.written(start, end)
        return " ".join(self._prose.words[start:end])

    @property
    def _has_title(self) -> bool:
        """Whether the text has a title: a first passage of its own that is a single sentence."""
        _, *later = self._document.offsets()
        second = self._prose.sentences[1:2]
        return bool(later and second) and self._prose.span(*second[0])[0] >= later[0]

    @cached_property
    def _stems(self) -> list[tuple[int, ...]]:
        return [phrase_stems(word, self._prose.language) for word in self._prose.words]

    @cached_property
    def _sentence_vectors(self) -> Floats:
        embed, words = self._pipeline.embedder.of_label, self._prose.words
        sentences = self._prose.sentences[:_SENTENCES_COMPARED]
        return np.array([embed(words[start:end]) for start, end in sentences])
