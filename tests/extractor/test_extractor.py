import itertools
import json
import os
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

from attentionrank import AttentionRankError, Document, Extractor, Passage, Profile
from attentionrank.model.source import locate
from attentionrank.text.prose import cleaned, split
from harness.owner import BREAD, PUMP, SAMPLE

TEXTS = [f"{row['title']}\n\n{row['text']}" for row in SAMPLE]
MINI = "sentence-transformers/all-MiniLM-L6-v2"


def tags(keyphrases):
    return [keyphrase.tag for keyphrase in keyphrases]


def python(code, **env):
    return subprocess.Popen(
        [sys.executable, "-c", code], env=os.environ | env, stdout=subprocess.PIPE, text=True
    )


def test_a_keyphrase_has_its_text_tag_score_and_spans(extractor):
    text = "Heat Pumps save money. A heat pump needs a large radiator."
    best, *rest = extractor.extract(text)
    assert (best.text, best.tag) == ("Heat Pumps", "heat pump") and 0.5 < best.score < 1
    assert [text[start:end] for start, end in best.spans] == ["Heat Pumps", "heat pump"]
    assert [k.score for k in rest] == sorted((k.score for k in rest), reverse=True)
    assert all(0 < k.score < 1 for k in rest)


def test_fewer_tags_are_the_first_of_more(extractor):
    for text in TEXTS[:40]:
        assert extractor.extract(text, top=3) == extractor.extract(text, top=12)[:3]


def test_extract_many_is_lazy_and_independent_of_the_batch(extractor):
    texts = [TEXTS[0], "", " ".join(TEXTS[:20]), TEXTS[1]]
    endless = extractor.extract_many(itertools.cycle(texts))
    assert list(itertools.islice(endless, 4)) == [extractor.extract(text) for text in texts]


def test_a_subject_that_starts_late_in_a_long_text_is_found(extractor):
    late = " ".join(
        f"The glacier survey {verb} the ice core." for verb in ("dated", "scored", "cut") * 8
    )
    assert "glacier survey" in tags(extractor.extract(" ".join(TEXTS[:60]) + "\n\n" + late))


def test_a_sentence_longer_than_a_window_is_read_to_its_end(extractor):
    assert "sourdough starter" in tags(extractor.extract("and so on and " * 400 + BREAD))


def test_no_phrase_crosses_a_passage_and_weights_count(extractor):
    assert set(tags(extractor.extract(Document(["solar panel", "water tank"])))) == {
        "solar panel",
        "water tank",
    }
    for weights, first in (((20, 1), "heat pump"), ((1, 20), "sourdough starter")):
        assert extractor.extract(Document(map(Passage, (PUMP, BREAD), weights)))[0].tag == first


def test_df_removes_boilerplate_but_not_below_100_documents(extractor):
    texts = [f"{text} Subscribe to the Zebra Gazette for crossword puzzles." for text in TEXTS]
    for count, expected in ((99, True), (100, False)):
        found = tags(extractor.extract(texts[0], 30, extractor.corpus_stats(texts[:count])))
        assert any("gazette" in tag for tag in found) == expected


def test_bad_arguments_are_named(extractor, tmp_path):
    (tmp_path / "newer.json").write_text('{"format": 99}')
    (tmp_path / "other.json").write_text('{"format": 1, "colour": "red"}')
    attempts = {
        "must be a str": lambda: extractor.extract(None),
        "list of texts": lambda: extractor.extract_many("one text"),
        "at least 1": lambda: extractor.extract("x", top=0),
        "no profile": lambda: Extractor("quick"),
        "newer attentionrank": lambda: Extractor(tmp_path / "newer.json"),
        "not a profile": lambda: Extractor(tmp_path / "other.json"),
        "lacks config.json": lambda: Extractor(model=tmp_path),
        "Cannot get the model": lambda: Extractor(model="not a/valid/name"),
        "Unknown device": lambda: Extractor(device="tpu"),
    }
    for message, attempt in attempts.items():
        with pytest.raises(AttentionRankError, match=message):
            attempt()


@pytest.mark.parametrize("profile", ["fast", "turbo"])
@pytest.mark.slow
def test_int8_agrees_with_the_torch_reference(profile):
    extractor = Extractor(profile, device="cpu")
    reference = Extractor(profile, backend="torch", device="cpu")
    prose = [split(cleaned(Document([text]))) for text in TEXTS[:40]]
    ours, theirs = (
        extractor.pipeline.read(prose),
        reference.pipeline.read(prose),
    )
    for name in ("attention", "vectors"):
        first, second = (
            np.concatenate([getattr(r, name) for r in side]).ravel() for side in (ours, theirs)
        )
        assert np.corrcoef(first, second)[0, 1] > 0.98
    assert (
        np.mean(
            [
                a == b
                for o, t in zip(ours, theirs, strict=True)
                for a, b in zip(o.pos, t.pos, strict=True)
            ]
        )
        > 0.97
    )
    shared = [
        len({*tags(extractor.extract(t, 5))} & {*tags(reference.extract(t, 5))}) for t in TEXTS[:40]
    ]
    assert np.mean(shared) > 4.3


def test_torch_batches_match_single_windows_and_shrink_when_memory_runs_out(monkeypatch):
    import torch

    reader = Extractor(backend="torch", device="cpu").pipeline.reader
    encoder, sizes = reader.encoder, []
    windows = [
        reader.tokenizer.window(text.split()[: 5 + 3 * n]) for n, text in enumerate(TEXTS[:12])
    ]
    single, run = encoder.encode(windows), encoder._run

    def small_gpu(batch):
        sizes.append(len(batch))
        if len(batch) > 5:
            raise torch.OutOfMemoryError
        return run(batch)

    monkeypatch.setattr(encoder, "_run", small_gpu)
    monkeypatch.setattr(encoder, "token_budget", 10_000)
    for alone, batched in zip(single, encoder.encode(windows), strict=True):
        np.testing.assert_allclose(batched.attention, alone.attention, atol=1e-3)
        np.testing.assert_allclose(batched.vectors, alone.vectors, atol=1e-3)
        assert np.allclose(batched.scores, alone.scores, atol=1e-2)
    assert sizes[:3] == [12, 6, 3]


@pytest.mark.parametrize("kind", ["DistilBert", "Roberta", "Bert"])
def test_other_encoders_borrow_the_tagger(kind, tmp_path):
    import torch
    import transformers

    torch.manual_seed(0)
    sizes = {
        "hidden_size": 32,
        "num_hidden_layers": 2,
        "num_attention_heads": 2,
        "vocab_size": 30522,
    }
    config = getattr(transformers, f"{kind}Config")(
        **sizes, intermediate_size=64, initializer_range=0.2, pad_token_id=0
    )
    transformers.AutoModel.from_config(config).save_pretrained(tmp_path)
    transformers.AutoTokenizer.from_pretrained(locate(MINI).folder).save_pretrained(tmp_path)
    chosen, reference = (
        Extractor(model=tmp_path, device="cpu"),
        Extractor(model=tmp_path, backend="torch", device="cpu"),
    )
    assert "heat pump" in tags(chosen.extract(PUMP))
    assert type(chosen.pipeline.reader.encoder).__name__ == (
        "TorchEncoder" if kind == "DistilBert" else "OnnxEncoder"
    )
    first, second = (
        e.pipeline.read([split(cleaned(Document([PUMP])))])[0].vectors.ravel()
        for e in (chosen, reference)
    )
    assert np.corrcoef(first, second)[0, 1] > 0.98


@pytest.mark.slow
def test_processes_that_start_at_once_share_one_export_offline_and_without_torch(
    extractor, tmp_path
):
    code = (
        "import json, sys; from attentionrank import Extractor;"
        f"print(json.dumps([[k.tag for k in Extractor(device='cpu').extract({PUMP!r})], 'torch' in sys.modules]))"
    )
    processes = [
        python(code, ATTENTIONRANK_CACHE_DIR=str(tmp_path), HF_HUB_OFFLINE="1") for _ in range(3)
    ]
    assert [json.loads(p.communicate()[0]) for p in processes] == [
        [tags(extractor.extract(PUMP)), False]
    ] * 3
    assert len(list(tmp_path.glob("models/*.onnx"))) == 1


def test_the_version_follows_the_model_and_settings_not_the_folder(extractor):
    assert Extractor(model=locate(MINI).folder).version == extractor.version
    assert Extractor(replace(Profile.load("fast"), window=64)).version != extractor.version


def test_help_and_status_import_no_model_library():
    code = (
        "import sys; from attentionrank_worker.cli import make_app; make_app();"
        "print({'torch', 'transformers', 'onnxruntime', 'tokenizers', 'nltk', 'numpy'} & set(sys.modules))"
    )
    assert python(code).communicate()[0].strip() == "set()"
