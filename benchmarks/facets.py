"""What a click on a facet finds: click F1 of topics, keyphrases and a plain word match."""

import json
import subprocess
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

from attentionrank import Extractor
from attentionrank.corpus import Corpus
from attentionrank.evaluation.clicks import (
    click_score,
    commonest_keys,
    evaluate_clicks,
    training_labels,
)
from attentionrank.evaluation.datasets import Dataset, load_dataset
from attentionrank.topics.fitting import TopicRequest
from benchmarks.common import STANDARD, parser, print_header, print_row
from benchmarks.release import release_environment

SETS = {
    "se-cooking": ("keyphrases", slice(0, 4800, 4)),
    "inspec-test": ("controlled", slice(None)),
    "digitalgov": ("keyphrases", slice(1, None, 3)),
}
"""The field of the gold keys, and the documents. digitalgov's are not those that were fitted on."""


def released_tags(checkout: Path, labelled: Dataset) -> list[list[str]]:
    with tempfile.TemporaryDirectory() as folder:
        records = Path(folder) / "records.jsonl"
        records.write_text(
            "".join(json.dumps({"text": own.text}) + "\n" for own in labelled.documents)
        )
        command = [sys.executable, "-m", "attentionrank_worker", "extract", str(records), "--json"]
        lines = subprocess.check_output(
            command, cwd=checkout, env=release_environment(checkout)
        ).splitlines()
    return [[own["tag"] for own in json.loads(line)["keyphrases"]] for line in lines]


def figures(extractor: Extractor, labelled: Dataset, checkout: Path | None) -> dict[str, float]:
    clicked = commonest_keys(labelled.gold, STANDARD)
    with Corpus(
        extractor, labelled.documents, TopicRequest("auto"), training_labels(labelled.gold)
    ) as corpus:
        reports = [evaluate_clicks(corpus, labelled, STANDARD)]
        for request in (TopicRequest(clicked), TopicRequest("labels")):
            corpus.stats = replace(
                corpus.stats, topics=extractor.fit_topics(request, corpus.summaries)
            )
            reports.append(evaluate_clicks(corpus, labelled, STANDARD))
    found, given, learnt = reports
    before = {}
    if checkout:
        before["The release's keyphrases"] = click_score(
            released_tags(checkout, labelled), labelled.gold, clicked, STANDARD
        ).f1
    return before | {
        "Keyphrases": found.keyphrases.f1,
        "Plain word match": found.word_match.f1,
        "Topics: auto": found.topics.f1,
        "Topics: the 50 labels alone": given.topics.f1,
        "Topics: two thirds labelled": learnt.topics.f1,
        "auto: % with a topic": found.with_topic,
        "auto: topics a document": found.topics_each,
    }


def main() -> None:
    options = parser(__doc__)
    options.add_argument(
        "--release", type=Path, help="a checkout of the release, to score its tags too"
    )
    arguments, extractor, columns = options.parse_args(), Extractor(), []
    for name, (field, chosen) in SETS.items():
        examples = load_dataset(arguments.data / f"{name}.jsonl.gz", [field]).examples[chosen]
        columns.append(figures(extractor, Dataset(examples), arguments.release))
    print_header(["Click F1", *SETS])
    for row in columns[0]:
        print_row([row, *(column[row] for column in columns)])


if __name__ == "__main__":
    main()
