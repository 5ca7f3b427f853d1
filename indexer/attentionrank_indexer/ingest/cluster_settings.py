"""Let OpenSearch's connectors reach `serve`, and give the owner's settings back afterwards."""

import re
from typing import Any

from attentionrank_indexer.cluster.client import Engine, Json
from attentionrank_indexer.watches.store import State, StateRecord

TRUSTED = "plugins.ml_commons.trusted_connector_endpoints_regex"
PRIVATE = "plugins.ml_commons.connector.private_ip_enabled"
_ACCESS_CONTROL = "plugins.ml_commons.model_access_control_enabled"
_KEY = "ml_commons"
_OURS = "(?<attentionrank"


class OwnersSettings(StateRecord):
    """As they were before the first pipeline was installed."""

    kind = "cluster_settings"
    was_set: dict[str, Any]
    """None for a setting that had its default."""
    trusted: list[str]


class _Settings:
    def __init__(self, engine: Engine) -> None:
        self._layers = engine.request(
            "GET", "/_cluster/settings", flat_settings="true", include_defaults="true"
        )

    def _layer(self, name: str) -> str:
        """A transient value would hide a persistent one of ours."""
        return "transient" if name in self._layers["transient"] else "persistent"

    def as_set(self, name: str) -> Any:
        return self._layers[self._layer(name)].get(name)

    def in_effect(self, name: str) -> Any:
        value = self.as_set(name)
        return self._layers["defaults"].get(name) if value is None else value

    @property
    def trusted(self) -> list[str]:
        patterns = self.in_effect(TRUSTED) or []
        return patterns.split(",") if isinstance(patterns, str) else list(patterns)

    @property
    def has_plugin(self) -> bool:
        return any(TRUSTED in layer for layer in self._layers.values())

    def change(self, values: Json) -> Json:
        """The body of the request that sets them."""
        body: Json = {}
        for name, value in values.items():
            body.setdefault(self._layer(name), {})[name] = value
        return body


def has_plugin(engine: Engine) -> bool:
    return _Settings(engine).has_plugin


def controls_model_access(engine: Engine) -> bool:
    """The setting has no effect on a cluster without users."""
    return engine.has_credentials and _Settings(engine).in_effect(_ACCESS_CONTROL) == "true"


def trusted_pattern(engine: Engine, name: str) -> str | None:
    """That of this installation."""
    return next((p for p in _Settings(engine).trusted if _mark(name) in p), None)


def url_pattern(name: str, url: str) -> str:
    return f"^{_mark(name)}{re.escape(url)}$"


def allowing(engine: Engine, name: str, url: str) -> Json:
    """The change that adds this one URL to those that are trusted."""
    settings = _Settings(engine)
    pattern = url_pattern(name, url)
    trusted = [*(other for other in settings.trusted if other != pattern), pattern]
    return settings.change({TRUSTED: trusted, PRIVATE: True})


def allow(state: State, name: str, url: str) -> None:
    settings = _Settings(state.engine)
    if not any(_OURS in pattern for pattern in settings.trusted):
        was_set = {setting: settings.as_set(setting) for setting in (TRUSTED, PRIVATE)}
        state.put(
            OwnersSettings(key=_KEY, watch_id=_KEY, was_set=was_set, trusted=settings.trusted)
        )
    state.engine.request("PUT", "/_cluster/settings", allowing(state.engine, name, url))


def disallow(state: State, name: str, but: str | None = None) -> None:
    """Stop trusting this installation's URLs, except the pattern `but`."""
    settings = _Settings(state.engine)
    left = [pattern for pattern in settings.trusted if _mark(name) not in pattern or pattern == but]
    if left == settings.trusted:
        return
    values: Json = {TRUSTED: left}
    is_last = not any(_OURS in pattern for pattern in left)
    if before := state.get(OwnersSettings, _KEY) if is_last else None:
        # If the owner has changed the list since, their own connectors may need both settings.
        values = before.was_set if left == before.trusted else values
    state.engine.request("PUT", "/_cluster/settings", settings.change(values))
    if before:
        state.delete(OwnersSettings, [_KEY])


def _mark(name: str) -> str:
    """An empty named group: it matches nothing, and tells our patterns from the owner's."""
    return f"(?<{name.replace('-', '')}>)"
