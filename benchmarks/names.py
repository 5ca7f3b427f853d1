"""Names as the extractor gives them, on labelled test files, a sentence at a time, and their cost."""

import time
from collections.abc import Iterable
from contextlib import nullcontext
from itertools import accumulate
from pathlib import Path
from unittest.mock import patch

from attentionrank import Extractor, Result
from attentionrank.model.word_head import WordHead
from benchmarks.common import abstracts, parser, print_header, print_row
from training.labelled_text import LabelledSentence, name_spans, uner
from training.named_text import NamedText, japanese_texts, uner_texts


def _english(sentence: LabelledSentence) -> NamedText:
    spaced = [w if w.lower() == "'s" or w[0] in ".,!?:;)" else f" {w}" for w in sentence.words]
    ends = list(accumulate(map(len, spaced)))
    labels = [
        (ends[first] - len(sentence.words[first]), ends[stop - 1], f"B-{kind}")
        for first, stop, kind in name_spans(sentence)
    ]
    return NamedText("en", "".join(spaced), labels)


def labelled(data: Path, language: str, part: str) -> list[NamedText]:
    if language == "en":
        return list(map(_english, uner(data, part)))
    return japanese_texts(data, part) if language == "ja" else uner_texts(data, language, part)


def figures(texts: list[NamedText], results: Iterable[Result]) -> list[float]:
    found, gold, whole, hidden = set(), set(), [], []
    for number, (text, result) in enumerate(zip(texts, results, strict=True)):
        named = [(span, name.type) for name in result.names for span in name.spans]
        found |= {(number, *name) for name in named if name[1] != "other"}
        people = [span for span, kind in named if kind == "person"]
        tagged = {span for phrase in result.keyphrases for span in phrase.spans}
        for start, end, kind in (name for name in text.names if name[2] != "other"):
            gold.add((number, (start, end), kind))
            whole += [(start, end) in tagged] * (" " in text.text[start:end].strip())
            hidden += [any(a < end and start < b for a, b in people)] * (kind == "person")
    right = len(found & gold)
    shares = right / len(found), right / len(gold), 2 * right / (len(found) + len(gold))
    return [
        100 * share
        for share in (*shares, sum(whole) / max(len(whole), 1), sum(hidden) / len(hidden))
    ]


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
    options.add_argument("--languages", nargs="+", default=["en", "pt", "de", "ru", "zh", "ja"])
    arguments = options.parse_args()
    print_header(
        ["", "Precision", "Recall", "Typed span F1", "Whole as tags", "People found", "Cost"]
    )
    for language in arguments.languages:
        texts = labelled(arguments.data.parent, language, arguments.part)
        for profile in ("fast", "turbo") if language == "en" else ("fast",):
            extractor = Extractor(profile, language=language)
            row: list[object] = [f"{language}, {profile}"]
            row += figures(texts, extractor.results([text.text for text in texts], 20))
            if language == "en":
                row.append(
                    cost(extractor, [s["text"] for s in abstracts(arguments.data, 1000).values()])
                )
            print_row(row)


if __name__ == "__main__":
    main()
