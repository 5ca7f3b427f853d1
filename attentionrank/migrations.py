"""Read what earlier releases stored."""

from collections.abc import Mapping
from typing import Any

from attentionrank.errors import SettingsError

TOPIC_MODEL_FORMAT = 3


def current_topic_model(stored: Mapping[str, Any]) -> Mapping[str, Any]:
    """A stored topic model in today's format.

    Formats 1 and 2 were fitted on other words and vectors. Only their list carries over, and waits
    for a new fit.
    """
    if stored["format"] > TOPIC_MODEL_FORMAT:
        raise SettingsError("The topics were stored by a newer attentionrank. Upgrade this one.")
    if stored["format"] == TOPIC_MODEL_FORMAT:
        return stored
    return {
        "format": TOPIC_MODEL_FORMAT,
        "topics": stored["topics"],
        "is_found": stored["origin"] == "found" if stored["format"] == 1 else stored["is_found"],
        "languages": {},
    }
