"""Parse the broker's URL: one Redis, or the Sentinels that know which Redis is the master."""

from urllib.parse import parse_qs, unquote, urlsplit

_PORTS = {"redis": 6379, "rediss": 6379, "sentinel": 26379}


class BrokerUrl:
    def __init__(self, text: str) -> None:
        """Raises `ValueError` for a bad URL. Several Sentinels are joined by semicolons, as in Celery."""
        parts = text.split(";") if text.startswith("sentinel://") else [text]
        urls = [urlsplit(part.strip()) for part in parts]
        first, is_sentinel = urls[0], urls[0].scheme == "sentinel"
        options = {name: v[-1] for url in urls for name, v in parse_qs(url.query).items()}
        is_known = first.scheme in _PORTS and all(url.scheme == first.scheme for url in urls)
        has_loose_password = any("@" in url.path + url.query + url.fragment for url in urls)
        if not is_known or has_loose_password or (is_sentinel and "master_name" not in options):
            raise ValueError
        self.master_name = options["master_name"] if is_sentinel else None
        self.hosts = [(url.hostname or "localhost", url.port or _PORTS[url.scheme]) for url in urls]
        self.address = ";".join(f"{first.scheme}://{host}:{port}" for host, port in self.hosts)
        """The URL without credentials, fit for a message."""
        self.database = int(next((url.path.strip("/") for url in urls if url.path.strip("/")), 0))
        self.username = unquote(first.username) if first.username else None
        self.password = unquote(first.password) if first.password else None
        self.sentinel_password = options.get("sentinel_password")
        self.uses_tls = options.get("ssl") == "true" if is_sentinel else first.scheme == "rediss"
        # Celery takes the options apart from the URL, and each Sentinel's URL whole.
        login = "".join(first.netloc.rpartition("@")[:2])
        plain = (f"sentinel://{login}{u.netloc.rpartition('@')[2]}/{self.database}" for u in urls)
        self.for_celery = ";".join(plain) if is_sentinel else text
