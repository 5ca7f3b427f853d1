"""How to reach a cluster: hosts, credentials and certificates."""

import logging
import ssl
from base64 import b64encode
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from urllib.parse import SplitResult, unquote, urlsplit

from opensearchpy import OpenSearch, Urllib3AWSV4SignerAuth
from opensearchpy.serializer import TextSerializer

from attentionrank_indexer.errors import Refused

# The client logs the bodies of failed requests, and those hold documents.
for _name in ("opensearch", "opensearchpy.trace"):
    logging.getLogger(_name).disabled = True


@dataclass(frozen=True)
class Connection:
    url: str = field(default="http://127.0.0.1:9200", repr=False)
    """One URL, or several with commas between. Each may have credentials and a path prefix."""
    username: str | None = None
    password: str | None = field(default=None, repr=False)
    api_key: str | None = field(default=None, repr=False)
    ca_file: Path | None = None
    client_cert: Path | None = None
    client_key: Path | None = None
    verify_certs: bool = True
    aws_region: str | None = None
    timeout: float = 30.0

    @property
    def address(self) -> str:
        """The URLs without their credentials, fit for a message."""
        return ", ".join(
            f"{url.scheme}://{url.netloc.rpartition('@')[2]}{url.path}" for url in self._urls()
        )

    @property
    def has_credentials(self) -> bool:
        return bool(self._authorization() or self.client_cert or self.aws_region)

    def client(self) -> OpenSearch:
        hosts = [self._host(url) for url in self._urls()]
        return OpenSearch(
            hosts,
            headers=self._authorization(),
            http_auth=self._aws_signer() if self.aws_region else None,
            timeout=self.timeout,
            # Try each host once. Waiting and trying again is the dispatcher's job.
            max_retries=len(hosts),
            retry_on_status=(),
            dead_timeout=5,
            pool_maxsize=16,
            # Replies come as text, since the client's parser would round their numbers.
            serializers={"application/json": TextSerializer()},
        )

    def _urls(self) -> list[SplitResult]:
        try:
            urls = [urlsplit(part.strip()) for part in self.url.split(",")]
            if all(
                u.scheme in ("http", "https")
                and u.hostname
                and u.port != 0
                and "@" not in u.path + u.query + u.fragment
                for u in urls
            ):
                return urls
        except ValueError:
            pass
        raise Refused(
            "The search URL is not valid. Write it as http://host:9200 or https://host:9200, "
            "and percent-encode any password in it."
        )

    def _host(self, url: SplitResult) -> dict[str, Any]:
        secure = url.scheme == "https"
        port = url.port or (443 if secure else 80)
        host = {"host": url.hostname, "port": port, "url_prefix": url.path}
        return host | ({"use_ssl": True, "ssl_context": self._tls()} if secure else {})

    def _authorization(self) -> dict[str, str]:
        # The client accepts `api_key=` and ignores it, so the header is ours to send.
        if self.api_key:
            key = self.api_key.strip()
            return {"authorization": f"ApiKey {_base64(key) if ':' in key else key}"}
        urls = self._urls()
        url = next((url for url in urls if url.username), urls[0])
        if username := self.username or unquote(url.username or ""):
            password = self.password or unquote(url.password or "")
            return {"authorization": f"Basic {_base64(f'{username}:{password}')}"}
        return {}

    def _tls(self) -> ssl.SSLContext:
        try:
            context = ssl.create_default_context(cafile=self.ca_file)
            if self.client_cert:
                context.load_cert_chain(self.client_cert, self.client_key)
        except OSError as error:
            raise Refused(
                f"Cannot read the CA file or the client certificate ({error.strerror}). "
                "Give the paths of PEM files."
            ) from error
        # Python 3.13 turns this on, and it rejects the CA that Elasticsearch 8 generates.
        context.verify_flags &= ~ssl.VERIFY_X509_STRICT
        if not self.verify_certs:
            context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
        return context

    def _aws_signer(self) -> Urllib3AWSV4SignerAuth:
        try:
            from botocore.session import Session
        except ImportError as error:
            raise Refused("AWS signing needs botocore. Install the `aws` extra.") from error
        credentials = Session().get_credentials()
        if credentials is None:
            raise Refused("No AWS credentials were found. Set them as for the AWS command line.")
        return Urllib3AWSV4SignerAuth(credentials, str(self.aws_region), "es")


def _base64(text: str) -> str:
    return b64encode(text.encode()).decode()
