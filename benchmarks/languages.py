"""French and Chinese keyphrases beside peers, and language detection on the treebanks' test files."""

from collections import Counter
from pathlib import Path

from attentionrank import Profile
from attentionrank.evaluation.scoring import Protocol
from attentionrank.text.cleanup.cleaning import clean
from attentionrank.text.languages import ENGLISH, NAMES
from attentionrank.text.languages.detection import detect
from benchmarks import baselines
from benchmarks.common import dataset, f1_at_ranks, parser, print_header, print_row
from training.treebanks import read_treebank, sentence_text


def french(folder: Path) -> None:
    from yake import KeywordExtractor

    labelled, model = dataset(folder, "wikinews-fr"), Profile.load("multilingual").model
    stop_words = sorted(KeywordExtractor(lan="fr").stopword_set)
    methods: dict[str, baselines.Method] = {
        "attentionrank": baselines.ours("fast", languages="auto"),
        "YAKE": lambda texts: baselines.yake(texts, "fr"),
        "KeyBERT, single words": lambda texts: baselines.keybert_ngrams(
            texts, model, stop_words, 1
        ),
        "KeyBERT, n-grams": lambda texts: baselines.keybert_ngrams(texts, model, stop_words),
    }
    print_header(["wikinews-fr", "F1@5 / 10 / 15"])
    for name, method in methods.items():
        predictions = method([document.text for document in labelled.documents])
        print_row([name, f1_at_ranks(predictions, labelled.gold, Protocol(language="french"))])


def chinese(folder: Path) -> None:
    """The peers rank the words that jieba finds, as is usual for Chinese."""
    from rjieba import cut
    from sklearn.feature_extraction.text import TfidfVectorizer

    def words(text: str) -> list[str]:
        return [word for word in cut(text) if len(word) > 1 and word.isalpha()]

    def tf_idf(texts: list[str]) -> list[list[str]]:
        vectorizer = TfidfVectorizer(analyzer=words)
        rows, names = vectorizer.fit_transform(texts), vectorizer.get_feature_names_out()
        return [baselines.best(dict(zip(names[r.indices], r.data, strict=True))) for r in rows]

    labelled = dataset(folder, "csl-zh", slice(200))
    methods: dict[str, baselines.Method] = {
        "attentionrank": baselines.ours("fast", language="zh"),
        "TF-IDF": tf_idf,
        "YAKE": lambda texts: [
            [phrase.replace(" ", "") for phrase in phrases]
            for phrases in baselines.yake([" ".join(cut(text)) for text in texts], "zh")
        ],
    }
    print_header(["csl-zh", "F1@5 / 10 / 15"])
    for name, method in methods.items():
        predictions = method([document.text for document in labelled.documents])
        print_row([name, f1_at_ranks(predictions, labelled.gold)])


def detection(folder: Path, part: str) -> None:
    """With all languages on and English first, unless a column says otherwise."""
    print_header(["Language", "One sentence", "Three", "One, main language", "One, as English"])
    for path in sorted(folder.glob(f"*-ud-{part}.conllu.gz")):
        code, sentences = path.name[:2], [clean(sentence_text(s)).text for s in read_treebank(path)]
        sentences = [text for text in sentences if any(map(str.isalpha, text))]
        triples = [" ".join(sentences[n : n + 3]) for n in range(0, len(sentences), 3)]
        cells = [
            Counter(detect(text, expected) for text in texts)[wanted] / len(texts)
            for texts, expected, wanted in (
                (sentences, NAMES, code),
                (triples, NAMES, code),
                (sentences, [code, *NAMES], code),
                (sentences, [ENGLISH], ENGLISH),
            )
        ]
        print_row([code, *(f"{share:.1%}" for share in cells)])


def main() -> None:
    options = parser(__doc__)
    options.add_argument("treebanks", type=Path)
    arguments = options.parse_args()
    detection(arguments.treebanks, "test")
    french(arguments.data)
    chinese(arguments.data)


if __name__ == "__main__":
    main()
