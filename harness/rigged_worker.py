"""A real worker with the faults and probes that $RIGS names.

trace      note each text that is tagged in $RIG_FOLDER/model-runs, and each that the
           encoder reads, also for a sample, in $RIG_FOLDER/encoder-runs
poison     die on the word KILLS, hang on HANGS and raise on RAISES, until $RIG_FOLDER/cured exists
broken     raise MemoryError on every text, until $RIG_FOLDER/cured exists
brisk      give up sooner on a dead pool process or a silent dispatcher
slow       take a while over each document
slow-count take a while over each document of the df sample, until $RIG_FOLDER/cured exists
unfit      raise when topics are fitted, until $RIG_FOLDER/cured exists
archive    keep a copy of each df snapshot in $RIG_FOLDER
no-model   tag a text with its longest words, where the tags do not matter
remember   run the model once on each input
unguarded  write without the sequence-number guard
"""

import os
import signal
import time
from collections import Counter
from pathlib import Path

from attentionrank import Extractor
from attentionrank.pipeline import Pipeline
from attentionrank_indexer.corpus.sample import Counted
from attentionrank_indexer.corpus.tables import FrequencyTable
from attentionrank_indexer.documents import writes
from attentionrank_indexer.documents.stamp import DocumentResult
from attentionrank_worker.cli import main
from attentionrank_worker.dispatch import supervisor
from attentionrank_worker.queue import coordination
from attentionrank_worker.tagging.fitter import Fitter
from attentionrank_worker.tagging.loading import WatchExtractors
from attentionrank_worker.tagging.watch_extractor import WatchExtractor
from attentionrank_worker.tasks import runner
from harness.archive import Archive
from harness.model_memo import remembering_model_runs

RIGS, FOLDER = os.environ["RIGS"].split(","), Path(os.environ["RIG_FOLDER"])
real_results, real_analyse = Extractor.outcomes, Extractor.analyse
real_get, real_read = WatchExtractors.get, Pipeline.read


def strike(text):
    if "broken" in RIGS and not (FOLDER / "cured").exists():
        raise MemoryError
    if "poison" in RIGS and not (FOLDER / "cured").exists():
        if "KILLS" in text:
            os.kill(os.getpid(), signal.SIGKILL)
        if "HANGS" in text:
            time.sleep(1000)
        if "RAISES" in text:
            raise KeyError(text)


def observe(text):
    if "trace" in RIGS:
        with (FOLDER / "model-runs").open("a") as file:
            print(repr(text), file=file)
    if "slow" in RIGS:
        time.sleep(0.04)


def results(extractor, documents, top, stats, **named):
    documents = list(documents)
    for document in documents:
        observe(document.text)
        strike(document.text)
    return real_results(extractor, documents, top, stats, **named)


def analyse(extractor, documents, *flags, **named):
    documents = list(documents)
    for document in documents:
        strike(document.text)
    return real_analyse(extractor, documents, *flags, **named)


def note_and_read(pipeline, texts):
    with (FOLDER / "encoder-runs").open("a") as file:
        file.writelines(" ".join(prose.words) + "\n" for prose in texts)
    return real_read(pipeline, texts)


def get_and_archive(extractors, watch):
    Archive(FOLDER).keep(extractors._state, watch)
    return real_get(extractors, watch)


def until_cured(fault, method):
    def rigged(*arguments):
        if not (FOLDER / "cured").exists():
            fault()
        return method(*arguments)

    return rigged


def extract_without_model(_, contents):
    for content in contents:
        observe(content.texts)
    return [DocumentResult("tagged", longest_words(content)) for content in contents]


def longest_words(content):
    return sorted({word for text, _ in content.texts for word in text.lower().split()}, key=len)[
        -10:
    ]


Extractor.outcomes, Extractor.analyse = results, analyse
if "no-model" in RIGS:
    WatchExtractor.extract = extract_without_model
    WatchExtractor.count = lambda _, contents, *purposes: [
        Counted({"en": FrequencyTable(1, Counter(longest_words(text)))}) for text in contents
    ]
if "trace" in RIGS:
    Pipeline.read = note_and_read
if "remember" in RIGS:
    remembering_model_runs().start()
if "archive" in RIGS:
    WatchExtractors.get = get_and_archive
if "slow-count" in RIGS:
    WatchExtractor.batches = lambda _, contents: ([content] for content in contents)
    WatchExtractor.count = until_cured(lambda: time.sleep(0.2), WatchExtractor.count)
if "unfit" in RIGS:
    Fitter.fit = until_cured(lambda: 1 / 0, Fitter.fit)
if "brisk" in RIGS:
    coordination.LEASE_SECONDS, runner._HEARTBEAT_SECONDS = 2, 0.2
    supervisor._SILENCE_SECONDS = 4
if "unguarded" in RIGS:
    writes.guarded_address = writes.address
main()
