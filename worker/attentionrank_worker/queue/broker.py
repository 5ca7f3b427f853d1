"""The connection to Redis."""

import ssl
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import redis
from redis.backoff import NoBackoff
from redis.exceptions import AskError, ClusterCrossSlotError, ClusterError
from redis.retry import Retry
from redis.sentinel import MasterNotFoundError, Sentinel

from attentionrank_worker.errors import BrokerError
from attentionrank_worker.queue.broker_url import BrokerUrl
from attentionrank_worker.settings import Settings

_SOCKET_SECONDS = 5
_TIMEOUTS = {"socket_timeout": _SOCKET_SECONDS, "socket_connect_timeout": _SOCKET_SECONDS}


class Broker:
    """A client of Redis, and the same connection in Celery's terms. It connects on first use."""

    def __init__(self, settings: Settings) -> None:
        self._text, self._ca_file = settings.broker_url.get_secret_value(), settings.broker_ca_file
        try:
            self.url = BrokerUrl(self._text)
            self._client = self._make_client()
        except ValueError:
            raise BrokerError(
                "The broker URL is not valid. Write it as redis://host:6379/0, rediss://host:6379/0 or "
                "sentinel://host:26379/0?master_name=NAME, and percent-encode any password in it."
            ) from None

    @contextmanager
    def client(self) -> Iterator[Any]:
        try:
            yield self._client
        except (redis.RedisError, OSError) as error:
            raise BrokerError(_cause_and_cure(error, self.url.address)) from None

    @property
    def tls_options(self) -> dict[str, Any]:
        """The TLS options. Celery checks the certificate of a `rediss://` server only if told to."""
        if not self.url.uses_tls:
            return {}
        ca_file = self._ca_file and str(self._ca_file)
        return {
            "ssl_cert_reqs": ssl.CERT_REQUIRED,
            "ssl_check_hostname": True,
            "ssl_ca_certs": ca_file,
        }

    @property
    def transport_options(self) -> dict[str, Any]:
        """Celery's options for the connection."""
        options = _TIMEOUTS | {"socket_timeout": 6 * _SOCKET_SECONDS, "socket_keepalive": True}
        sentinel = {"master_name": self.url.master_name, "sentinel_kwargs": self._sentinel_options}
        return options | sentinel if self.url.master_name else options

    @property
    def _sentinel_options(self) -> dict[str, Any]:
        """The options for connecting to the Sentinels themselves. A dead one is passed over at once."""
        login = {"password": self.url.sentinel_password, "ssl": self.url.uses_tls}
        return {"retry": Retry(NoBackoff(), 0), **login, **_TIMEOUTS, **self.tls_options}

    def _make_client(self) -> Any:
        url, retry = self.url, Retry(NoBackoff(), 1)
        options: dict[str, Any] = {"decode_responses": True, "retry": retry} | _TIMEOUTS
        options |= self.tls_options
        if url.master_name is None:
            return redis.Redis.from_url(self._text, **options)
        options |= {"username": url.username, "password": url.password, "ssl": url.uses_tls}
        sentinels = Sentinel(url.hosts, sentinel_kwargs=self._sentinel_options)
        return sentinels.master_for(url.master_name, db=url.database, **options)


def _cause_and_cure(error: Exception, address: str) -> str:
    if isinstance(error, redis.AuthenticationError):
        return f"The broker at {address} refuses the password. Check ATTENTIONRANK_BROKER_URL."
    if isinstance(error, MasterNotFoundError):
        return (
            f"No Sentinel at {address} names a master. Check that they run, and "
            "master_name and sentinel_password in ATTENTIONRANK_BROKER_URL."
        )
    if isinstance(error, AskError | ClusterError | ClusterCrossSlotError):
        return (
            f"The broker at {address} is a Redis Cluster, which Celery cannot use. "
            "Use a single Redis, or Sentinel."
        )
    if "CERTIFICATE" in str(error).upper():
        return f"The certificate of the broker at {address} is not trusted. Set ATTENTIONRANK_BROKER_CA_FILE."
    return (
        f"Cannot reach the broker at {address} ({type(error).__name__}). "
        "Start Redis, or set ATTENTIONRANK_BROKER_URL."
    )
