"""Names as the extractor gives them, on Universal NER, a sentence at a time, and their cost."""

import time
from contextlib import nullcontext
from itertools import accumulate
from unittest.mock import patch

from attentionrank import Extractor
from attentionrank.model.word_head import WordHead
from benchmarks.common import abstracts, parser, print_header, print_row
from training.labelled_text import LabelledSentence, name_spans, uner


def _with_its_space(word: str) -> str:
    return word if word.lower() == "'s" or word[0] in ".,!?:;)" else f" {word}"


def figures(extractor: Extractor, sentences: list[LabelledSentence]) -> list[float]:
    found, gold, whole, hidden = set(), set(), [], []
    spaced = [[_with_its_space(word) for word in own.words] for own in sentences]
    texts = map("".join, spaced)
    for number, (sentence, result) in enumerate(
        zip(sentences, extractor.results(texts, 20), strict=True)
    ):
        ends = list(accumulate(map(len, spaced[number])))
        named = [(span, own.type) for own in result.names for span in own.spans]
        found |= {(number, *name) for name in named if name[1] != "other"}
        tagged = {span for own in result.keyphrases for span in own.spans}
        for first, stop, kind in name_spans(sentence):
            start, end = span = ends[first] - len(sentence.words[first]), ends[stop - 1]
            gold.add((number, span, kind))
            whole += [span in tagged] * (stop - first > 1)
            if kind == "person":
                hidden.append(any(a < end and start < b and own == kind for (a, b), own in named))
    right = len(found & gold)
    shares = right / len(found), right / len(gold), 2 * right / (len(found) + len(gold))
    return [100 * share for share in (*shares, sum(whole) / len(whole), sum(hidden) / len(hidden))]


def cost(extractor: Extractor, texts: list[str]) -> float:
    """The percentage of the rate that names take. Parts of speech need the same head anyway."""
    list(extractor.results(texts))  # Or the first to read a text would fill the caches for both.
    seconds = {True: 0.0, False: 0.0}
    for text in texts:
        for with_names in sorted(seconds, reverse=len(text) % 2 == 0):
            with nullcontext() if with_names else patch.object(WordHead, "names", lambda *_: []):
                started = time.process_time()
                list(extractor.results([text]))
                seconds[with_names] += time.process_time() - started
    return 100 * (1 - seconds[False] / seconds[True])


def main() -> None:
    options = parser(__doc__)
    options.add_argument("--part", choices=("dev", "test"), default="test")
    arguments = options.parse_args()
    sentences = uner(arguments.data.parent, arguments.part)
    texts = [own["text"] for own in abstracts(arguments.data, 1000).values()]
    print_header(
        ["", "Precision", "Recall", "Typed span F1", "Whole as tags", "People found", "Cost"]
    )
    for profile in ("fast", "turbo"):
        extractor = Extractor(profile, language="en")
        print_row([profile, *figures(extractor, sentences), cost(extractor, texts)])


if __name__ == "__main__":
    main()
