"""The subject and body of a mail, and the mails of an mbox file."""

import codecs
import email
import email.policy
import io
from collections.abc import Iterator
from typing import IO

from attentionrank.errors import InputError
from attentionrank.files.decoding import as_text
from attentionrank.files.limits import MAX_MAIL_BYTES, MAX_RECORD_LINES


def split_mails(stream: IO[bytes], is_mbox: bool) -> Iterator[tuple[int, bytes]]:
    """Each mail with its first line. `mailbox` would take only a path, and mails of any size."""
    lines: list[bytes] = []
    first_line, size = 1, 0
    for number, line in enumerate(_lines(stream), 1):
        if is_mbox and line.startswith(b"From ") and lines and not lines[-1].strip():
            yield first_line, b"".join(lines)
            lines, first_line, size = [], number, 0
        lines.append(line)
        size += len(line)
        if size > MAX_MAIL_BYTES or len(lines) > MAX_RECORD_LINES:
            raise InputError(
                f"The mail at line {first_line} has over {MAX_MAIL_BYTES:,} bytes or {MAX_RECORD_LINES:,} lines, "
                "and nothing after it was read. Remove its attachments."
            )
    if lines:
        yield first_line, b"".join(lines)


def _lines(stream: IO[bytes]) -> Iterator[bytes]:
    # Only a text stream knows every kind of line end. Latin-1 gives each byte back as it was.
    with io.TextIOWrapper(stream, "latin-1", newline="") as text:
        while line := text.readline(MAX_MAIL_BYTES + 1):
            yield line.encode("latin-1")


def subject_and_body(mail: bytes, name: str, encoding: str | None) -> tuple[str, str]:
    """Attachments are left out. `encoding` is for a body that states none."""
    try:
        message = email.message_from_bytes(_tidy(mail), policy=email.policy.default)
        subject, body = str(message.get("subject", "")), message.get_body(("plain", "html"))
        content = body.get_payload(decode=True) if body else None
        if body is None or not isinstance(content, bytes):
            return subject, ""
        stated = body.get_content_charset()
        # Many programs state ASCII whatever they send.
        charset = encoding if stated in (None, "us-ascii", "unknown-8bit") else stated
        return subject, as_text(io.BytesIO(content), name, charset).read()
    except InputError:
        raise
    except (LookupError, ValueError, RecursionError) as error:
        raise InputError("The mail's headers or charset are not valid. Save it again.") from error


def _tidy(mail: bytes) -> bytes:
    """Spaces after a header or a soft line break stop the decoding. That of "-- " marks a signature."""
    lines = mail.removeprefix(codecs.BOM_UTF8).splitlines()
    return b"".join((line if line == b"-- " else line.rstrip(b" \t")) + b"\n" for line in lines)
