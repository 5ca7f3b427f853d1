"""Keyphrase extraction with AttentionRank (Ding and Luo, EMNLP 2021)."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from attentionrank.corpus_stats import CorpusStats as CorpusStats
    from attentionrank.errors import AttentionRankError as AttentionRankError
    from attentionrank.explanation import Explanation as Explanation
    from attentionrank.extractor import Extractor as Extractor
    from attentionrank.files.topics import read_topics as read_topics
    from attentionrank.profile import Profile as Profile
    from attentionrank.results import Keyphrase as Keyphrase
    from attentionrank.results import Name as Name
    from attentionrank.results import Result as Result
    from attentionrank.results import TopicScore as TopicScore
    from attentionrank.rules import Rules as Rules
    from attentionrank.taxonomy import Topic as Topic
    from attentionrank.text.document import Document as Document
    from attentionrank.text.document import Passage as Passage

_MODULES = {
    "AttentionRankError": "errors",
    "CorpusStats": "corpus_stats",
    "Document": "text.document",
    "Explanation": "explanation",
    "Extractor": "extractor",
    "Keyphrase": "results",
    "Passage": "text.document",
    "Profile": "profile",
    "Result": "results",
    "Rules": "rules",
    "Name": "results",
    "Topic": "taxonomy",
    "TopicScore": "results",
    "read_topics": "files.topics",
}
__all__ = sorted(_MODULES)


def __getattr__(name: str) -> Any:
    """Import on first use, so that commands which run no model load none of its libraries."""
    if name not in _MODULES:
        raise AttributeError(f"module 'attentionrank' has no attribute {name!r}")
    return getattr(import_module(f"attentionrank.{_MODULES[name]}"), name)
