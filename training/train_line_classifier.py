"""Train the classifier that tells prose from code, greetings, mail headers and notices.

    python -m training.train_line_classifier DATA

The lines in `lines/` are model-written, with slots that are filled at random. Prose and code also
come from the tuning sets and the treebanks. A fifth of each source is held out for the report, and
then the weights are fitted on all of it.
"""

import gzip
import json
import random
import re
import sys
import textwrap
import unicodedata
from collections.abc import Iterator
from datetime import date
from pathlib import Path

import numpy as np
from babel.dates import format_date
from scipy.optimize import minimize
from scipy.sparse import csr_matrix
from scipy.special import log_softmax

from attentionrank.text.cleanup import line_kinds
from training.treebanks import read_treebank

LINES = Path(__file__).parent / "lines"
COPIES = 6
FOLDS = 5
PENALTY = 0.05
RARE_WEIGHT = 8
"""How much more a line counts if it is not prose, since most are."""
PROSE_SETS = [
    "digitalgov",
    "18f-blog",
    "kpcrowd",
    "banking77",
    "aws-datasets",
    "bills",
    "library-de",
    "movies",
]
LOCALES = ["en_US", "en_GB", "en_US", "de", "fr", "es", "it", "pt", "nl", "ru", "zh", "ja"]
FIRST = [
    "Aiko",
    "Bruno",
    "Chloe",
    "Dmitri",
    "Elif",
    "Femi",
    "Greta",
    "Hugo",
    "Isla",
    "Jorge",
    "Liv",
    "Mei",
    "Noor",
    "Raj",
    "Tess",
    "Will",
    "Ольга",
    "Иван",
]
LAST = [
    "Adler",
    "Baptiste",
    "Chen",
    "Diaz",
    "Eriksen",
    "Fraser",
    "Gupta",
    "Horvat",
    "Ito",
    "Jansen",
    "Mensah",
    "Novak",
    "Rossi",
    "Петров",
    "王伟",
    "山田",
]
FENCE = re.compile(r"^ *```[^`\n]*\n([^`]*?)^ *```", re.MULTILINE | re.DOTALL)
CODE_SIGN = re.compile(r"[{};]\s*$|\w\(|\s=\s|^\s*at \w+\.|\": |^\s*(?:public|private|using) ")
WORDS_IN_A_ROW = re.compile(r"(?: [a-z]+){4} ")

Labelled = list[tuple[str, str]]

chance = random.Random(0)


def fill(line: str, phrases: list[str]) -> str:
    day = date.fromordinal(732_000 + chance.randrange(8000))
    style = chance.choice(["short", "medium", "long", "full", "EEE, d MMM y"])
    slots = {
        "first": FIRST,
        "last": LAST,
        "name": ["{first} {last}"],
        "mail": [f"{user}@{host}" for user in ("info", "j.roe") for host in ("acme.example", "mail.example.org")],
        "sender": ["{name} <{mail}>", "{name} <{mail}>", "{mail}", "{name}", "{name}", "{last}, {first}",
                   "{name} [mailto:{mail}]", "{words}"],
        "sent": ["{date} {time}", "{date}, {time}", "{date}"],
        "subject": ["{words}", "RE: {words}", "{words}"],
        "date": [format_date(day, style, locale=chance.choice(LOCALES))],
        "day": [format_date(day, "EEEE", locale="en")],
        "time": ["9:41", "17:20", "11:05 AM", "4:30 PM", "08:15:52"],
        "year": [str(day.year)],
        "number": [str(chance.randrange(10 ** chance.randrange(2, 8)))],
        "company": ["{last} Ltd", "{last} & {last}", "{last} Group", "{last} GmbH", "{last}, Inc."],
        "url": ["https://example.org/list", "www.example.net"],
        "rule": ["-----", "---- ", " -------- ", "--- "],
        "words": phrases,
    }  # fmt: skip
    slot = re.compile(rf"\{{({'|'.join(slots)})\}}")
    while slot.search(line):
        line = slot.sub(lambda match: chance.choice(slots[match[1]]), line)
    return line


def variants(kind: str, line: str, others: list[str], phrases: list[str]) -> Iterator[str]:
    """A line as it may be typed: in another case, with other marks, or joined to its like."""
    for copy in range(COPIES * (3 if "{" in line and kind != "code" else 1)):
        text = fill(line, phrases)
        if copy % COPIES == 1 and kind != "code":
            text = text.lower()
        elif copy % COPIES == 2 and kind in ("courtesy", "closing"):
            text = text.rstrip(",.!:") + chance.choice(["", ",", ".", "!"])
        elif copy % COPIES in (2, 3) and kind == "header":
            text = text.replace(":", " :", 1)  # As in French.
        elif copy % COPIES == 3 and kind == "courtesy":
            text = f"{text} {fill(chance.choice(others), phrases)}"
        elif copy % COPIES > 3 and kind == "notice" and len(text) > 80:
            text = chance.choice(textwrap.wrap(text, 70)[:-1])
        yield text
        if kind == "notice" and len(words := text.split()) > 8:  # No single word may decide.
            kept = [word for word in words if chance.random() > 0.3]
            yield " ".join(kept[chance.randrange(4) :])
            yield f"{' '.join(kept)} {fill(chance.choice(others), phrases)}"


def rows(path: Path) -> list[dict[str, str]]:
    with gzip.open(path, "rt", encoding="utf-8") as file:
        return list(map(json.loads, file))


def some(lines: list[str], count: int) -> list[str]:
    unique = sorted({line for line in lines if any(map(str.isalpha, line))})
    return chance.sample(unique, min(count, len(unique)))


def public_lines(data: Path) -> tuple[list[str], list[str], list[str]]:
    """Prose, code, and short phrases such as headings and list items are made of."""
    prose, code, phrases = [], [], []
    for path in sorted((data / "treebanks").glob("*-dev.conllu.gz")):
        sentences = ["".join(t.form + " " * t.space_after for t in s) for s in read_treebank(path)]
        # The short sentences of the English treebank are often the greetings of its mails.
        long = [text for text in sentences if len(text) > 60 or not path.name.startswith("en")]
        prose += some(long, 700)
        for text in some(long, 500):
            words = text.split() if " " in text[:12] else list(text)
            start = chance.randrange(len(words))
            piece = words[start : start + chance.randint(1, 4) * (1 if " " in text[:12] else 3)]
            phrases.append((" " if " " in text[:12] else "").join(piece).capitalize())
    for name in PROSE_SETS:
        found = rows(data / "keyphrases" / f"{name}.jsonl.gz")
        lines = [line for row in found for line in row["text"].split("\n") if len(line) > 30]
        prose += some(lines, 700) + some([row["title"] or "" for row in found], 300)
        phrases += some([key.capitalize() for row in found for key in row["keyphrases"]], 200)
    for path in (data / "keyphrases" / "issues-corefx.jsonl.gz", data / "opensearch-docs.jsonl.gz"):
        found = rows(path)[500:]  # The others are left for reading the result.
        # Where a set has lost its line ends, two spaces stand for each.
        text = "\n".join(
            row["text"] if "\n" in row["text"] else re.sub("  +", "\n", row["text"])
            for row in found
        )
        fenced = "\n".join(FENCE.findall(text)).splitlines()
        plain = FENCE.sub("", text).splitlines()
        frames = [line for line in plain + fenced if re.match(r"\s*at \w+\.\S+\(", line)]
        fenced = [
            line for line in fenced if CODE_SIGN.search(line) and not WORDS_IN_A_ROW.search(line)
        ]
        code += some(fenced, 1500) + some(frames, 300)
        plain = [line for line in plain if WORDS_IN_A_ROW.search(line) or line[:2] in ("##", "- ")]
        prose += some(plain, 1800) + some([row["title"] for row in found], 700)
    return prose, code, phrases


def labelled_lines(data: Path) -> list[Labelled]:
    """Folds of (kind, line). The variants of one written line stay in one fold."""
    prose, code, phrases = public_lines(data)
    names = [fill(chance.choice(["{name}", "{first}", "{company}"]), []) for _ in range(200)]
    public = [("prose", line) for line in prose + phrases + names] + [
        ("code", line) for line in code
    ]
    folds = [public[n::FOLDS] for n in range(FOLDS)]
    for kind in line_kinds.KINDS:
        written = (LINES / f"{kind}.txt").read_text("utf-8").splitlines()
        for n, line in enumerate(written):
            # Lines are joined only within a fold, so that the report sees no line of the training.
            others = written[n % FOLDS :: FOLDS]
            folds[n % FOLDS] += [(kind, text) for text in variants(kind, line, others, phrases)]
    return folds


def as_matrix(labelled: Labelled) -> tuple[csr_matrix, np.ndarray]:
    lines = [unicodedata.normalize("NFKC", line).strip() for _, line in labelled]
    buckets, edges = line_kinds.features(lines)
    values = np.repeat(np.diff(edges) ** -0.5, np.diff(edges)).astype(np.float32)
    matrix = csr_matrix((values, buckets, edges), (len(lines), line_kinds.BUCKETS))
    matrix.sum_duplicates()
    return matrix, np.array([list(line_kinds.KINDS).index(kind) for kind, _ in labelled])


def fit(labelled: Labelled) -> tuple[np.ndarray, np.ndarray]:
    """Multinomial logistic regression: the weights, and the bias."""
    matrix, labels = as_matrix(labelled)
    truth = np.eye(len(line_kinds.KINDS), dtype=np.float32)[labels]
    truth[labels > 0] *= RARE_WEIGHT

    def loss(flat: np.ndarray) -> tuple[float, np.ndarray]:
        weights, bias = np.split(flat.reshape(-1, truth.shape[1]).astype(np.float32), [-1])
        logs = log_softmax(matrix @ weights + bias, axis=1)
        errors = np.exp(logs) * truth.sum(1, keepdims=True) - truth
        gradient = np.vstack([matrix.T @ errors + PENALTY * weights, errors.sum(0)])
        value = PENALTY / 2 * (weights**2).sum(dtype=float) - (logs * truth).sum(dtype=float)
        return value, gradient.ravel().astype(float)

    start = np.zeros((line_kinds.BUCKETS + 1) * truth.shape[1])
    best = minimize(loss, start, jac=True, method="L-BFGS-B", options={"maxiter": 150, "maxcor": 5})
    fitted = best.x.reshape(-1, truth.shape[1])
    return fitted[:-1], fitted[-1]


def report(train: Labelled, held_out: Labelled) -> None:
    weights, bias = fit(train)
    matrix, labels = as_matrix(held_out)
    logs = log_softmax(matrix @ weights + bias, axis=1)
    guesses = np.where(np.exp(logs.max(1)) > line_kinds.LIKELY, logs.argmax(1), 0)
    for number, kind in enumerate(line_kinds.KINDS):
        right = ((guesses == number) & (labels == number)).sum()
        precision, recall = right / (guesses == number).sum(), right / (labels == number).sum()
        print(f"{kind:12} precision {precision:.3f}  recall {recall:.3f}")


def main(data: Path) -> None:
    held_out, *others = labelled_lines(data)
    train = [pair for fold in others for pair in fold]
    report(train, held_out)
    weights, bias = fit(train + held_out)
    np.savez_compressed(line_kinds.WEIGHTS, weights=weights.round(2).astype(np.float16), bias=bias)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
