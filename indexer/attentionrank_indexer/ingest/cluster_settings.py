"""Let OpenSearch's connectors reach `serve`, and give the owner's settings back afterwards."""

import re
from typing import Any

from attentionrank_indexer.cluster.client import Engine, Json
from attentionrank_indexer.watches.store import State, StateRecord

TRUSTED = "plugins.ml_commons.trusted_connector_endpoints_regex"
TRUSTED_PRIVATE = "plugins.ml_commons.trusted_connector_private_endpoints_regex"
"""The setting that lists the trusted private URLs, from ML Commons 3.7.

Unless this list is empty, a URL with a private address must be in it too.
"""
PRIVATE = "plugins.ml_commons.connector.private_ip_enabled"
_ACCESS_CONTROL = "plugins.ml_commons.model_access_control_enabled"
_KEYS = {TRUSTED: "ml_commons", TRUSTED_PRIVATE: "ml_commons_private"}
"""The key of the record that holds the owner's settings, for each list of patterns."""
_OURS = "(?<attentionrank"


class OwnersSettings(StateRecord):
    """A list of patterns and the settings that go with it, as they were before our first pattern."""

    kind = "cluster_settings"
    was_set: dict[str, Any]
    """The owner's value of each setting, or None for one that had its default."""
    trusted: list[str]


class ClusterSettings:
    """The cluster's settings, read once."""

    def __init__(self, engine: Engine) -> None:
        self._has_users = engine.has_credentials
        self._layers = engine.request(
            "GET", "/_cluster/settings", flat_settings="true", include_defaults="true"
        )

    def _layer(self, name: str) -> str:
        """The layer to write a setting to. A transient value would hide our persistent one."""
        return "transient" if name in self._layers["transient"] else "persistent"

    def as_set(self, name: str) -> Any:
        return self._layers[self._layer(name)].get(name)

    def in_effect(self, name: str) -> Any:
        value = self.as_set(name)
        return self._layers["defaults"].get(name) if value is None else value

    def patterns(self, name: str) -> list[str]:
        patterns = self.in_effect(name) or []
        return patterns.split(",") if isinstance(patterns, str) else list(patterns)

    @property
    def has_plugin(self) -> bool:
        return any(TRUSTED in layer for layer in self._layers.values())

    @property
    def controls_model_access(self) -> bool:
        """Whether model access control is on. It has no effect on a cluster without users."""
        return self._has_users and self.in_effect(_ACCESS_CONTROL) == "true"

    @property
    def lists_to_join(self) -> list[str]:
        """The lists of trusted patterns that ours must be added to.

        An empty private list allows every URL, and ours alone in it would shut the owner's out.
        """
        return [TRUSTED, TRUSTED_PRIVATE] if self.patterns(TRUSTED_PRIVATE) else [TRUSTED]

    def trusted_pattern(self, name: str) -> str | None:
        """The pattern for the URL of this installation."""
        return next((pattern for pattern in self.patterns(TRUSTED) if _mark(name) in pattern), None)

    def allowing(self, name: str, url: str) -> Json:
        """The change that adds this one URL to those that are trusted."""
        pattern = url_pattern(name, url)
        values: Json = {
            setting: [*(other for other in self.patterns(setting) if other != pattern), pattern]
            for setting in self.lists_to_join
        }
        return self.change(values | {PRIVATE: True})

    def change(self, values: Json) -> Json:
        """The body of the request that sets these values."""
        body: Json = {}
        for name, value in values.items():
            body.setdefault(self._layer(name), {})[name] = value
        return body


def url_pattern(name: str, url: str) -> str:
    return f"^{_mark(name)}{re.escape(url)}$"


def allow(state: State, name: str, url: str) -> None:
    settings = ClusterSettings(state.engine)
    for setting in settings.lists_to_join:
        key, patterns = _KEYS[setting], settings.patterns(setting)
        if not any(_OURS in pattern for pattern in patterns):
            changed = (TRUSTED, PRIVATE) if setting == TRUSTED else (setting,)
            was_set = {one: settings.as_set(one) for one in changed}
            state.put(OwnersSettings(key=key, watch_id=key, was_set=was_set, trusted=patterns))
    state.engine.request("PUT", "/_cluster/settings", settings.allowing(name, url))


def disallow(state: State, name: str, but: str | None = None) -> None:
    """Stop trusting this installation's URLs, except the pattern `but`."""
    settings = ClusterSettings(state.engine)
    for setting, key in _KEYS.items():
        patterns = settings.patterns(setting)
        left = [pattern for pattern in patterns if _mark(name) not in pattern or pattern == but]
        if left == patterns:
            continue
        values: Json = {setting: left}
        is_last = not any(_OURS in pattern for pattern in left)
        if before := state.get(OwnersSettings, key) if is_last else None:
            # If the owner has changed the list since, their own connectors may need all as it is.
            values = before.was_set if left == before.trusted else values
        state.engine.request("PUT", "/_cluster/settings", settings.change(values))
        if before:
            state.delete(OwnersSettings, [key])


def _mark(name: str) -> str:
    """An empty named group: it matches nothing, and tells our patterns from the owner's."""
    return f"(?<{name.replace('-', '')}>)"
