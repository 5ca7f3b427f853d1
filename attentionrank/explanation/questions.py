"""Answer a reader who asks about any phrase, with the one reason that applies."""

from attentionrank.candidates.candidate import Candidate
from attentionrank.explanation.keyphrases import DROP_REASONS, KeyphraseExplainer
from attentionrank.explanation.lookup import places_of, stands_in
from attentionrank.pipeline import Ranked
from attentionrank.text.document import Document
from attentionrank.text.languages import load_language
from attentionrank.text.prose import cleaned
from attentionrank.text.segmentation import Span


class Questions:
    def __init__(self, ranked: Ranked, document: Document, explainer: KeyphraseExplainer) -> None:
        self._ranked, self._document, self._explainer = ranked, document, explainer
        self._prose, self._phrases = ranked.analysis.prose, ranked.detail.phrases

    def as_keyphrase(self, phrase: str) -> str | None:
        """What became of a phrase, as the rest of a sentence. None if it was no candidate."""
        candidate = self._find(phrase)
        if candidate is None:
            return None
        return (
            self._explainer.fate(candidate.tag) or f"did not compete: {self._why_out(candidate)}."
        )

    def why_no_candidate(self, phrase: str) -> str:
        """Why a phrase was no candidate, as the rest of a sentence."""
        if places := places_of(phrase, self._prose.words):
            return f"stands in the text, but could not be a tag: {self._why_unfit(places[0])}."
        if self._prose.sampled and any(
            stands_in(phrase, passage.text.text) for passage in cleaned(self._document)
        ):
            return "stands only in parts of this very long text that were not read."
        if stands_in(phrase, self._document.text):
            return "stands only in a part that is not prose, and such parts are not read."
        return "does not stand in the text."

    def _find(self, phrase: str) -> Candidate | None:
        """Find a candidate by its tag, or by the way that the text writes it, as for an acronym."""
        code, by_tag = self._prose.language, self._phrases.by_tag
        language, lists = load_language(code), self._ranked.pipeline.lists[code]
        for form in (phrase.lower(), *language.wording.spellings(language, phrase)):
            if (tag := lists.tag_for(form, phrase.isupper()) or form) in by_tag:
                return by_tag[tag]
        places = set(places_of(phrase, self._prose.words))
        return next((found for found in by_tag.values() if places & {*found.places}), None)

    def _why_out(self, candidate: Candidate) -> str:
        if candidate.blocked:
            return f"it is {DROP_REASONS['block list']}"
        if len(candidate.tag) < 2:
            return "it is a single character"
        if self._phrases.wording.is_vague(candidate.tag):
            return f"it is {DROP_REASONS['vague']}"
        if not candidate.whole and (longer := self._phrase_around(candidate.places[0])):
            return f"it is only a part of “{longer}”"
        if candidate.needs_df:
            return "such a word is a tag only where many other documents have it"
        if self._ranked.pipeline.profile.as_published:
            return f"it is {DROP_REASONS['length']}"
        return "it comes only once, and late in a long text"

    def _why_unfit(self, place: Span) -> str:
        start, end = place
        if not self._phrases.hidden.isdisjoint(range(start, end)):
            return "it holds a kind of name that your settings drop"
        if any(start < opening < end for opening, _ in self._prose.sentences):
            return "it runs across the end of a sentence"
        if longer := self._phrase_around(place):
            return f"it is only a part of “{longer}”"
        return "the model does not read it as a noun phrase or a name"

    def _phrase_around(self, place: Span) -> str | None:
        around = (
            self._prose.written(start, end)
            for candidate in self._phrases.by_tag.values()
            for start, end in candidate.whole
            if start <= place[0] and place[1] <= end
        )
        return next(around, None)
