"""Read what earlier releases stored."""

from base64 import b64decode
from collections.abc import Mapping
from io import BytesIO
from typing import Any

from attentionrank.errors import SettingsError

PROFILE_FORMAT = 2
TOPIC_MODEL_FORMAT = 3


def current_profile(stored: Mapping[str, Any]) -> dict[str, Any]:
    """The fields of a stored profile in today's format.

    Format 1 had no acceptance network, so its scores stay relative to a text's best.
    """
    if stored["format"] > PROFILE_FORMAT:
        raise SettingsError(
            f"The profile has format {stored['format']}, from a newer attentionrank. Upgrade this one."
        )
    fields = {name: value for name, value in stored.items() if name != "format"}
    return fields | {"acceptance": None} if stored["format"] == 1 else fields


def current_topic_model(stored: Mapping[str, Any]) -> Mapping[str, Any]:
    """A stored topic model in today's format.

    Formats 1 and 2 were fitted on other words and vectors. Only their list carries over, and waits
    for a new fit, which scores a tree's phrase leaves as any other topic. A flat found list would
    become half a tree, and so it stops growing.
    """
    if stored["format"] > TOPIC_MODEL_FORMAT:
        raise SettingsError("The topics were stored by a newer attentionrank. Upgrade this one.")
    if stored["format"] == TOPIC_MODEL_FORMAT:
        return stored
    is_found = stored["origin"] == "found" if stored["format"] == 1 else stored["is_found"]
    return {
        "format": TOPIC_MODEL_FORMAT,
        "topics": stored["topics"],
        "is_found": is_found,
        "may_grow": not (is_found and stored["topics"]) or _is_a_tree(stored),
        "languages": {},
    }


def _is_a_tree(stored: Mapping[str, Any]) -> bool:
    """Whether some topic was made of clusters. Format 1 had none, and a refit gave it none."""
    import numpy as np  # `status` reads profiles, and must start without it.

    scorers = stored["languages"].values() if stored["format"] == 2 else ()
    packed = (scorer["homes"]["made_of"] for scorer in scorers if scorer.get("homes"))
    return any(np.load(BytesIO(b64decode(array))).any() for array in packed)
