"""Settings of this machine, from ATTENTIONRANK_* variables and `.env`. What to tag is not here."""

import os
from pathlib import Path
from typing import Any, Literal

from pydantic import Field, SecretStr, ValidationError, model_validator
from pydantic_settings import BaseSettings, SettingsConfigDict

from attentionrank_indexer.cluster.client import Engine
from attentionrank_indexer.cluster.connection import Connection
from attentionrank_indexer.watches.store import DEFAULT_STATE_INDEX, State
from attentionrank_worker.errors import WorkerError

_SECRETS = ("search_url", "broker_url", "password", "api_key", "token", "llm_key")


class Settings(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix="ATTENTIONRANK_", env_ignore_empty=True, extra="ignore"
    )

    search_url: SecretStr = SecretStr("http://127.0.0.1:9200")
    broker_url: SecretStr = SecretStr("redis://127.0.0.1:6379/0")
    username: str | None = None
    password: SecretStr | None = None
    api_key: SecretStr | None = None
    search_url_file: Path | None = None
    broker_url_file: Path | None = None
    password_file: Path | None = None
    api_key_file: Path | None = None
    ca_file: Path | None = None
    client_cert: Path | None = None
    client_key: Path | None = None
    verify_certs: bool = True
    aws_region: str | None = None
    broker_ca_file: Path | None = None
    timeout: float = Field(30, gt=0)
    state_index: str = DEFAULT_STATE_INDEX
    device: str = "auto"
    threads: int | None = Field(None, ge=1)
    task_time_limit: int = Field(120, ge=5)
    log_format: Literal["text", "json"] = "text"
    token: SecretStr | None = None
    token_file: Path | None = None
    llm_key: SecretStr | None = None
    llm_key_file: Path | None = None
    allowed_hosts: str = ""
    metrics_host: str = "127.0.0.1"
    metrics_port: int | None = Field(None, ge=1, le=65535)

    @model_validator(mode="before")
    @classmethod
    def _read_secret_files(cls, values: dict[str, Any]) -> dict[str, Any]:
        for name in _SECRETS:
            if name not in values and (path := values.get(f"{name}_file")):
                try:
                    values[name] = Path(path).read_text("utf-8-sig").strip("\r\n")
                except (OSError, UnicodeError) as error:
                    raise WorkerError(
                        f"Cannot read {path}. Check ATTENTIONRANK_{name.upper()}_FILE."
                    ) from error
        return values

    def state(self) -> State:
        connection = Connection(
            url=self.search_url.get_secret_value(),
            username=self.username,
            password=self.password.get_secret_value() if self.password else None,
            api_key=self.api_key.get_secret_value() if self.api_key else None,
            ca_file=self.ca_file,
            client_cert=self.client_cert,
            client_key=self.client_key,
            verify_certs=self.verify_certs,
            aws_region=self.aws_region,
            timeout=self.timeout,
        )
        return State(Engine(connection), self.state_index)


def load_settings() -> Settings:
    try:
        return Settings(_env_file=os.environ.get("ATTENTIONRANK_ENV_FILE", ".env"))
    except ValidationError as error:
        # pydantic's own message quotes the value, which may be a secret.
        problem = error.errors()[0]
        raise WorkerError(
            f"ATTENTIONRANK_{str(problem['loc'][0]).upper()}: {problem['msg']}."
        ) from None
