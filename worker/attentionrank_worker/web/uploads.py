"""Read an uploaded topics file, as `--topics` reads one from disk."""

import logging
import re
from logging.handlers import BufferingHandler
from pathlib import Path
from tempfile import TemporaryDirectory

from fastapi import UploadFile

from attentionrank.errors import InputError
from attentionrank.files.topics import read_topics
from attentionrank.taxonomy import Topic

_MOST_WARNINGS = 1000


def read_upload(file: UploadFile | None) -> tuple[str, list[Topic], list[str]]:
    """The file's name, its topics, and the reader's doubts about its shape."""
    if file is None or not file.filename:
        raise InputError("No file was chosen. Choose a topics file.")
    # The name's ending tells the format. Nothing in it may lead out of the folder.
    name = re.sub(r"[^\w.-]|^\.", "_", file.filename[-60:])
    logger, warnings = logging.getLogger("attentionrank.files"), BufferingHandler(_MOST_WARNINGS)
    with TemporaryDirectory() as folder:
        path = Path(folder, name)
        path.write_bytes(file.file.read())
        warnings.addFilter(lambda record: str(path) in record.getMessage())
        logger.addHandler(warnings)
        try:
            topics = read_topics(path)
        except InputError as error:
            raise InputError(str(error).replace(str(path), name)) from None
        finally:
            logger.removeHandler(warnings)
    return name, topics, [w.getMessage().replace(str(path), name) for w in warnings.buffer]
