"""What the broker's URL says: one Redis, or the Sentinels that know which Redis is the master."""

from dataclasses import dataclass, field
from typing import Self
from urllib.parse import parse_qs, unquote, urlsplit

from attentionrank_worker.errors import BrokerError

BAD_URL = (
    "The broker URL is not valid. Write it as redis://host:6379/0, rediss://host:6379/0 or "
    "sentinel://host:26379/0?master_name=NAME, and percent-encode any password in it."
)
_PORTS = {"redis": 6379, "rediss": 6379, "sentinel": 26379}


@dataclass(frozen=True)
class BrokerUrl:
    scheme: str
    hosts: list[tuple[str, int]]
    for_celery: str = field(repr=False)
    database: int
    username: str | None
    password: str | None = field(repr=False)
    master_name: str | None
    sentinel_password: str | None = field(repr=False)
    uses_tls: bool

    @classmethod
    def parse(cls, text: str) -> Self:
        """Parse a broker URL. Several Sentinels are joined by semicolons, as in Celery."""
        try:
            return cls._parse(text.split(";") if text.startswith("sentinel://") else [text])
        except ValueError:
            raise BrokerError(BAD_URL) from None

    @classmethod
    def _parse(cls, texts: list[str]) -> Self:
        urls = [urlsplit(text.strip()) for text in texts]
        first = urls[0]
        for url in urls:
            is_known = url.scheme == first.scheme and url.scheme in _PORTS
            if not is_known or "@" in url.path + url.query + url.fragment:
                raise BrokerError(BAD_URL)
        options = {name: v[-1] for url in urls for name, v in parse_qs(url.query).items()}
        is_sentinel = first.scheme == "sentinel"
        if is_sentinel and "master_name" not in options:
            raise BrokerError(BAD_URL)
        database = int(next((url.path.strip("/") for url in urls if url.path.strip("/")), 0))
        # Celery takes the options apart from the URL, and each Sentinel's URL whole.
        credentials = "".join(first.netloc.rpartition("@")[:2])
        plain = (f"sentinel://{credentials}{u.netloc.rpartition('@')[2]}/{database}" for u in urls)
        return cls(
            scheme=first.scheme,
            hosts=[(url.hostname or "localhost", url.port or _PORTS[url.scheme]) for url in urls],
            for_celery=";".join(plain) if is_sentinel else texts[0],
            database=database,
            username=unquote(first.username) if first.username else None,
            password=unquote(first.password) if first.password else None,
            master_name=options["master_name"] if is_sentinel else None,
            sentinel_password=options.get("sentinel_password"),
            uses_tls=first.scheme == "rediss" or (is_sentinel and options.get("ssl") == "true"),
        )

    @property
    def address(self) -> str:
        """The URL without credentials, fit for a message."""
        return ";".join(f"{self.scheme}://{host}:{port}" for host, port in self.hosts)
