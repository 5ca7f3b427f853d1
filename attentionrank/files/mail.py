"""The subject and body of a mail, and the mails of an mbox file."""

import codecs
import email
import email.policy
import io
import re
from collections.abc import Iterator
from email.message import EmailMessage
from typing import IO

import webencodings

from attentionrank.errors import InputError
from attentionrank.files.decoding import as_text
from attentionrank.files.limits import MAX_MAIL_BYTES, MAX_RECORD_LINES

_ENCODED_WORD = re.compile(r"(?<==\?)[\w-]+(?=\?[BbQq]\?)")
"""The charset of an encoded word, as in =?x-gbk?B?yMix0w==?="""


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
    """A mail's subject and body, without attachments. `encoding` is for a body that states none."""
    try:
        message = email.message_from_bytes(_tidy(mail), policy=email.policy.default)
        subject, body = _subject(message), message.get_body(("plain", "html"))
        content = body.get_payload(decode=True) if body else None
        if body is None or not isinstance(content, bytes):
            return subject, ""
        stated = body.get_content_charset()
        # Many programs state ASCII whatever they send.
        is_stated = stated and stated not in ("us-ascii", "unknown-8bit")
        charset = _codec(str(stated)) if is_stated else encoding
        return subject, as_text(io.BytesIO(content), name, charset).read()
    except (LookupError, ValueError, RecursionError) as error:
        raise InputError("The mail's headers or charset are not valid. Save it again.") from error


def _subject(message: EmailMessage) -> str:
    written = next((text for name, text in message.raw_items() if name.lower() == "subject"), "")
    renamed = _ENCODED_WORD.sub(lambda charset: _codec(charset[0]), written)
    return str(message.policy.header_fetch_parse("subject", renamed))


def _codec(charset: str) -> str:
    """Python's codec for a charset. Mailers, like browsers, use other names and mean wider sets."""
    known = webencodings.lookup(charset)
    # The standard bars a few that Python reads, and overlooks the byte-order mark of UTF-16.
    if known is None or known.name in ("replacement", "utf-16le"):
        return charset
    # It decodes GBK as GB18030, which the library leaves out.
    return "gb18030" if known.name == "gbk" else str(known.codec_info.name)


def _tidy(mail: bytes) -> bytes:
    """Strip the spaces at line ends, which stop the decoding after a header or soft line break.

    The space of "-- " stays, since it marks a signature.
    """
    lines = mail.removeprefix(codecs.BOM_UTF8).splitlines()
    return b"".join((line if line == b"-- " else line.rstrip(b" \t")) + b"\n" for line in lines)
