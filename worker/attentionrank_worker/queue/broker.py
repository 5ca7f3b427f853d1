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
from attentionrank_worker.queue.broker_url import BAD_URL, BrokerUrl
from attentionrank_worker.settings import Settings

SOCKET_SECONDS = 5
_CLUSTER_ERRORS = (AskError, ClusterError, ClusterCrossSlotError)
_TIMEOUTS = {"socket_timeout": SOCKET_SECONDS, "socket_connect_timeout": SOCKET_SECONDS}


def broker_url(settings: Settings) -> BrokerUrl:
    return BrokerUrl.parse(settings.broker_url.get_secret_value())


def tls_options(settings: Settings) -> dict[str, Any]:
    """The TLS options. Celery checks the certificate of a `rediss://` server only if told to."""
    if not broker_url(settings).uses_tls:
        return {}
    ca_file = settings.broker_ca_file and str(settings.broker_ca_file)
    return {"ssl_cert_reqs": ssl.CERT_REQUIRED, "ssl_check_hostname": True, "ssl_ca_certs": ca_file}


def sentinel_options(settings: Settings) -> dict[str, Any]:
    """The options for connecting to the Sentinels themselves. A dead one is passed over at once."""
    url = broker_url(settings)
    options = {
        "password": url.sentinel_password,
        "ssl": url.uses_tls,
        "retry": Retry(NoBackoff(), 0),
    }
    return options | _TIMEOUTS | tls_options(settings)


def _connect(settings: Settings) -> Any:
    url = broker_url(settings)
    options: dict[str, Any] = {"decode_responses": True, "retry": Retry(NoBackoff(), 1)} | _TIMEOUTS
    options |= tls_options(settings)
    if url.master_name is None:
        return redis.Redis.from_url(settings.broker_url.get_secret_value(), **options)
    sentinels = Sentinel(url.hosts, sentinel_kwargs=sentinel_options(settings))
    login: dict[str, Any] = {"username": url.username, "password": url.password}
    return sentinels.master_for(
        url.master_name, db=url.database, ssl=url.uses_tls, **login, **options
    )


class Broker:
    def __init__(self, settings: Settings) -> None:
        self._address = broker_url(settings).address
        try:
            self._client = _connect(settings)
        except ValueError:
            raise BrokerError(BAD_URL) from None

    @contextmanager
    def client(self) -> Iterator[Any]:
        try:
            yield self._client
        except redis.AuthenticationError:
            raise BrokerError(
                f"The broker at {self._address} refuses the password. Check ATTENTIONRANK_BROKER_URL."
            ) from None
        except MasterNotFoundError:
            raise BrokerError(
                f"No Sentinel at {self._address} names a master. Check that they run, and "
                "master_name and sentinel_password in ATTENTIONRANK_BROKER_URL."
            ) from None
        except (redis.RedisError, OSError) as error:
            if isinstance(error, _CLUSTER_ERRORS):
                raise BrokerError(
                    f"The broker at {self._address} is a Redis Cluster, which Celery cannot use. "
                    "Use a single Redis, or Sentinel."
                ) from None
            if "CERTIFICATE" in str(error).upper():
                raise BrokerError(
                    f"The certificate of the broker at {self._address} is not trusted. "
                    "Set ATTENTIONRANK_BROKER_CA_FILE."
                ) from None
            raise BrokerError(
                f"Cannot reach the broker at {self._address} ({type(error).__name__}). "
                "Start Redis, or set ATTENTIONRANK_BROKER_URL."
            ) from None
