"""The connection to Redis."""

import ssl
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from urllib.parse import urlsplit

import redis
from redis.backoff import NoBackoff
from redis.retry import Retry

from attentionrank_worker.errors import BrokerError
from attentionrank_worker.settings import Settings

SOCKET_SECONDS = 5
_BAD_URL = (
    "The broker URL is not valid. Write it as redis://host:6379/0 or rediss://host:6379/0, "
    "and percent-encode any password in it."
)


def tls_options(settings: Settings) -> dict[str, Any]:
    """Celery would not check the certificate of a `rediss://` server unless it is told to."""
    if not settings.broker_url.get_secret_value().startswith("rediss://"):
        return {}
    ca_file = settings.broker_ca_file and str(settings.broker_ca_file)
    return {"ssl_cert_reqs": ssl.CERT_REQUIRED, "ssl_check_hostname": True, "ssl_ca_certs": ca_file}


class Broker:
    def __init__(self, settings: Settings) -> None:
        url = settings.broker_url.get_secret_value()
        try:
            parts = urlsplit(url)
            if (
                parts.scheme not in ("redis", "rediss")
                or "@" in parts.path + parts.query + parts.fragment
            ):
                raise BrokerError(_BAD_URL)
            self._address = f"{parts.scheme}://{parts.hostname}:{parts.port or 6379}"
            self._client = redis.Redis.from_url(
                url,
                decode_responses=True,
                socket_timeout=SOCKET_SECONDS,
                socket_connect_timeout=SOCKET_SECONDS,
                retry=Retry(NoBackoff(), 1),
                **tls_options(settings),
            )
        except ValueError:
            raise BrokerError(_BAD_URL) from None

    @contextmanager
    def client(self) -> Iterator[Any]:
        try:
            yield self._client
        except redis.AuthenticationError:
            raise BrokerError(
                f"The broker at {self._address} refuses the password. Check ATTENTIONRANK_BROKER_URL."
            ) from None
        except (redis.RedisError, OSError) as error:
            if "CERTIFICATE" in str(error).upper():
                raise BrokerError(
                    f"The certificate of the broker at {self._address} is not trusted. "
                    "Set ATTENTIONRANK_BROKER_CA_FILE."
                ) from None
            raise BrokerError(
                f"Cannot reach the broker at {self._address} ({type(error).__name__}). "
                "Start Redis, or set ATTENTIONRANK_BROKER_URL."
            ) from None
