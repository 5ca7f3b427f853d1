"""What changes a watch's version, and which weights a built-in profile loads."""

from dataclasses import dataclass

import pytest

from attentionrank import AttentionRankError, Extractor, Profile, Rules
from attentionrank.model import source


def test_a_rule_added_later_changes_no_version_until_it_is_used(extractor, monkeypatch):
    @dataclass(frozen=True)
    class LaterRules(Rules):
        novelty: int = 0

    monkeypatch.setattr("attentionrank.rules.Rules", LaterRules)
    assert Extractor(rules=LaterRules()).version == extractor.version
    assert Extractor(rules=LaterRules(novelty=1)).version != extractor.version


def test_a_new_lemmatiser_changes_the_version(extractor, monkeypatch):
    before = extractor.version
    monkeypatch.setattr("attentionrank.extractor.installed_version", lambda _: "99")
    assert extractor.version != before


def test_each_built_in_model_is_pinned():
    names = ("fast", "turbo", "unfitted", "paper", "multilingual")
    assert {Profile.load(name).model for name in names} == {*source.PINS, source.STUDENT}


def test_a_cached_model_loads_by_its_fingerprint_and_other_weights_do_not(extractor, monkeypatch):
    name = extractor.pipeline.profile.model
    folder, pin = source.locate(name).folder, source.PINS[name]
    monkeypatch.setattr(
        source, "_from_cache", lambda _, revision=None: None if revision else folder
    )
    monkeypatch.setattr(source, "_download", lambda *_: pytest.fail("It went to the hub."))
    assert source.locate(name).folder == folder
    monkeypatch.setitem(source.PINS, name, pin._replace(fingerprint="other"))
    monkeypatch.setattr(source, "_download", lambda *_: folder)
    with pytest.raises(AttentionRankError, match=pin.revision):
        source.locate(name)
