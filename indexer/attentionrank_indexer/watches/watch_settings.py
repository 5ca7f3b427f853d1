"""The settings of what a watch reads and writes. Each is a flag, with its description as help."""

from typing import Any, Literal

from pydantic import BaseModel, Field


class WatchSettings(BaseModel):
    fields: dict[str, float] = Field(
        default={}, description="The fields to read, such as title^2,body. ^ gives a weight."
    )
    target: str = Field(default="keyphrases", description="The field to write.")
    language_field: str | None = Field(
        default=None, description="The field that states a document's language. '' clears it."
    )
    pin_field: str | None = Field(
        default=None,
        description="Your field whose values are always among a document's tags and topics. '' clears it.",
    )
    exclude_field: str | None = Field(
        default=None, description="Your field whose values never are. '' clears it."
    )
    query: dict[str, Any] | None = Field(
        default=None, description="Tag only what this JSON query matches. '' clears it."
    )
    sample_size: int = Field(default=5000, ge=100, description="Documents in the df sample.")
    allow_external_versions: bool = Field(
        default=False, description="Accept that a tag write raises `_version` by one."
    )
    write_back: Literal["on", "off"] = Field(
        default="on", description="off only keeps df and topics, and never writes a document."
    )
